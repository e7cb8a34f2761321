"""A robot's own launch file, with arguments that have the names of ours, before and after it includes our files."""

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, LogInfo
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushRosNamespace, SetRemap

LATER = {"params_file": "nav2.yaml", "use_sim_time": "true", "rviz": "robot.rviz", "head": "pan_tilt"}


def ours(name, **arguments):
    path = f"{get_package_share_directory('binaural_loc')}/launch/{name}.launch.py"
    return IncludeLaunchDescription(path, launch_arguments=arguments.items())


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("namespace"),
            DeclareLaunchArgument("model", default_value="robot.urdf.xacro"),
            PushRosNamespace(LaunchConfiguration("namespace")),
            SetRemap("doa", "heard"),
            GroupAction(
                [PushRosNamespace("simulated"), ours("head_turn", simulate="1", use_sim_time="0", rviz="true")]
            ),
            ours("localize", device="six", channels="[4,1]"),
            *(DeclareLaunchArgument(name, default_value=value) for name, value in LATER.items()),
            *(LogInfo(msg=[f"the parent's {name} is ", LaunchConfiguration(name)]) for name in ("model", *LATER)),
        ]
    )
