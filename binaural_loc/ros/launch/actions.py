"""Launch actions for the nodes."""

import sys
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, LogInfo, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from binaural_loc.errors import InputError
from binaural_loc.ros.launch.arguments import (
    FLAGS,
    LAUNCH_ONLY,
    as_text,
    foreign_arguments,
    given_parameters,
    refuse_misspelt,
    typed,
    unpushed,
)
from binaural_loc.ros.settings import NODES, FrameSettings, parameters

SHARE = Path(get_package_share_directory("binaural_loc"))


def describe(flags: list[str], nodes: list[str], *actions: Action) -> LaunchDescription:
    """A launch file with these of `FLAGS`, and an argument for each parameter of these nodes.

    It has a scope of its own, so that a file that includes it keeps its own defaults. The arguments are checked before
    any node starts, because a launch that fails later can leave nodes running.
    """
    declared = {name: FLAGS[name] for name in ("use_sim_time", "respawn", *flags)} | parameters(*nodes)
    descriptions = {
        "namespace": "The namespace of the nodes and topics.",
        "params_file": "A parameter file, which arguments override. [config/nodes.yaml]",
        **{name: f"{one.description} [{as_text(one.default)}]" for name, one in declared.items()},
    }
    arguments = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in descriptions.items()]
    return LaunchDescription(
        [GroupAction([*arguments, OpaqueFunction(function=_settle, args=[flags, nodes]), *actions])]
    )


def when(flag: str) -> IfCondition:
    return IfCondition(LaunchConfiguration(flag))


def start(node: str, condition: IfCondition | None = None) -> Action:
    def actions(context: LaunchContext) -> list[Action]:
        return [_node(context, "binaural_loc", node, _values(context, node), [])]

    return OpaqueFunction(function=actions, condition=condition)


def rviz(condition: IfCondition) -> Action:
    def actions(context: LaunchContext) -> list[Action]:
        try:
            get_package_share_directory("rviz2")
        except PackageNotFoundError:
            return [
                LogInfo(msg="going on without RViz, as rviz2 is not installed: sudo apt install ros-$ROS_DISTRO-rviz2")
            ]
        given = context.launch_configurations
        frame = given["rviz_frame"] or given["frame_id"] or FrameSettings.frame_id
        options = ["-d", str(SHARE / "config" / "binaural_loc.rviz"), "-f", frame]
        return [_node(context, "rviz2", "rviz2", [], options)]

    rviz_frame = DeclareLaunchArgument(
        "rviz_frame", default_value="", description="RViz's fixed frame, if not frame_id."
    )
    return GroupAction([rviz_frame, OpaqueFunction(function=actions, condition=condition)])


def _settle(context: LaunchContext, flags: list[str], nodes: list[str]) -> list[Action]:
    """Check the arguments, and leave each flag as true or false."""
    given, remarks = context.launch_configurations, []
    if _is_included():
        for name in foreign_arguments(given):
            remarks.append(
                LogInfo(msg=f"binaural_loc takes {name}:={given[name]} for the including file's, and ignores it")
            )
            given[name] = ""
    else:
        refuse_misspelt([argument.partition(":=")[0] for argument in context.argv], [*LAUNCH_ONLY, *parameters(*NODES)])
    given["namespace"] = unpushed(given["namespace"], given.get("ros_namespace", ""))
    for name in ("respawn", *flags):
        given[name] = as_text(typed(FLAGS[name], given[name] or FLAGS[name].default))
    if given["use_sim_time"]:
        given["use_sim_time"] = as_text(typed(FLAGS["use_sim_time"], given["use_sim_time"]))
    for node in nodes:
        _values(context, node)
    return remarks


def _is_included() -> bool:
    """Whether the command names another launch file than one of ours, whose arguments are then on it too."""
    ours = {file.name for file in (SHARE / "launch").glob("*.launch.py")}
    return not any(Path(word).name in ours and "binaural_loc" in (*sys.argv, *Path(word).parts) for word in sys.argv)


def _values(context: LaunchContext, node: str) -> list[object]:
    file = Path(context.launch_configurations["params_file"] or SHARE / "config" / "nodes.yaml").expanduser()
    if not file.is_file():
        raise InputError(f"params_file {file} does not exist: check the path")
    return [str(file), given_parameters(node, context.launch_configurations)]


def _node(context: LaunchContext, package: str, executable: str, values: list[object], options: list[str]) -> Node:
    given = context.launch_configurations
    if given["use_sim_time"]:
        values = [*values, {"use_sim_time": given["use_sim_time"] == "true"}]
    return Node(
        package=package,
        executable=executable,
        name=executable,  # Without a name, rcl merges the arguments into the file's values, and 5 outlives 7.0.
        namespace=given["namespace"],
        parameters=values,
        arguments=options,
        output="screen",
        respawn=package == "binaural_loc" and given["respawn"] == "true",
        respawn_delay=1.0,
    )
