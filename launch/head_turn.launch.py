"""Everything in localize.launch.py, and a head that turns to whoever talks."""

from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription, SetLaunchConfiguration
from launch.launch_description_sources import PythonLaunchDescriptionSource

from binaural_loc.ros.launch.actions import SHARE, describe, start, when


def generate_launch_description() -> LaunchDescription:
    simulation = [
        SetLaunchConfiguration("capture", "false"),
        SetLaunchConfiguration("params_file", str(SHARE / "config" / "simulated_robot.yaml")),
        SetLaunchConfiguration("rviz_frame", "odom"),
    ]
    localize = PythonLaunchDescriptionSource(str(SHARE / "launch" / "localize.launch.py"))
    return describe(
        ["simulate", "localize"],
        ["head_turn_node", "localizer_node", "simulated_robot_node"],
        GroupAction(simulation, scoped=False, condition=when("simulate")),
        IncludeLaunchDescription(localize, condition=when("localize")),
        start("simulated_robot_node", when("simulate")),
        start("head_turn_node"),
    )
