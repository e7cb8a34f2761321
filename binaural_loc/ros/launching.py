"""What the launch files share. `ros2 launch` runs on the system's Python, so nothing from pip is imported here."""

import sys
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import Action, LaunchContext
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from binaural_loc.errors import InputError
from binaural_loc.ros.launch_arguments import LAUNCH_ONLY, as_text, given_parameters, refuse_misspelt
from binaural_loc.ros.settings import NODES, FrameSettings, parameters

SHARE = Path(get_package_share_directory("binaural_loc"))


def flag(name: str, default: bool, description: str) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(name, default_value=as_text(default), description=description)


def when(name: str) -> IfCondition:
    return IfCondition(LaunchConfiguration(name))


def arguments(*nodes: str) -> list[Action]:
    """An argument for each parameter of these nodes, and those that `start` reads.

    They are checked before any node starts, because a launch that fails later can leave nodes running.
    """

    def check(context: LaunchContext) -> None:
        if "binaural_loc" in sys.argv:  # Otherwise the command's arguments belong to a launch file that includes this.
            given = [argument.partition(":=")[0] for argument in context.argv]
            refuse_misspelt(given, [*LAUNCH_ONLY, *parameters(*NODES)])
        for node in nodes:
            _values(context, node)

    return [
        DeclareLaunchArgument("namespace", default_value="", description="The namespace of the nodes and topics."),
        DeclareLaunchArgument(
            "params_file", default_value=str(SHARE / "config" / "nodes.yaml"), description="Arguments override it."
        ),
        DeclareLaunchArgument("use_sim_time", default_value="", description="Whether time comes from /clock. [false]"),
        flag("respawn", False, "Whether a node that ends is started again."),
        *(
            DeclareLaunchArgument(name, default_value="", description=f"{one.description} [{as_text(one.default)}]")
            for name, one in parameters(*nodes).items()
        ),
        OpaqueFunction(function=check),
    ]


def start(node: str, condition: IfCondition | None = None) -> Action:
    def actions(context: LaunchContext) -> list[Action]:
        return [_node(context, "binaural_loc", node, _values(context, node), [])]

    return OpaqueFunction(function=actions, condition=condition)


def rviz(condition: IfCondition) -> Action:
    def actions(context: LaunchContext) -> list[Action]:
        given = context.launch_configurations
        frame = given["rviz_frame"] or given["frame_id"] or FrameSettings.frame_id
        options = ["-d", str(SHARE / "config" / "binaural_loc.rviz"), "-f", frame]
        return [_node(context, "rviz2", "rviz2", [], options)]

    return OpaqueFunction(function=actions, condition=condition)


def _values(context: LaunchContext, node: str) -> list[object]:
    file = Path(context.launch_configurations["params_file"]).expanduser()
    if not file.is_file():
        raise InputError(f"params_file {file} does not exist: check the path")
    return [str(file), given_parameters(node, context.launch_configurations)]


def _node(context: LaunchContext, package: str, executable: str, values: list[object], options: list[str]) -> Node:
    if use_sim_time := context.launch_configurations["use_sim_time"]:
        values = [*values, {"use_sim_time": use_sim_time.lower() == "true"}]
    return Node(
        package=package,
        executable=executable,
        name=executable,  # Without a name, rcl merges the arguments into the file's values, and 5 outlives 7.0.
        namespace=LaunchConfiguration("namespace"),
        parameters=values,
        arguments=options,
        output="screen",
        respawn=package == "binaural_loc" and when("respawn").evaluate(context),
        respawn_delay=1.0,
    )
