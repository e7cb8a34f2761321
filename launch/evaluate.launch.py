"""Replays a bag through localizer_node and scores it. Without a bag, scores the system that is running."""

import os

from launch import LaunchContext, LaunchDescription
from launch.actions import GroupAction, OpaqueFunction, RegisterEventHandler, SetLaunchConfiguration, Shutdown
from launch.event_handlers import OnProcessExit
from launch_ros.actions import SetRemap

from binaural_loc.ros.launch.actions import describe, start


def nodes(context: LaunchContext) -> list[object]:
    actions = [SetLaunchConfiguration("respawn", "false")]
    names = ["evaluation_node"]
    if context.launch_configurations["bag"]:
        # Everything stays in a namespace of its own, so that a robot on the same network hears none of the replay.
        own = f"/evaluation_{os.getpid()}"
        actions += [SetLaunchConfiguration("namespace", own), SetLaunchConfiguration("use_sim_time", "true")]
        actions += [SetLaunchConfiguration("audio_topic", "audio_stamped")]
        actions += [SetRemap(topic, own + topic) for topic in ("/tf", "/tf_static", "/clock", "/diagnostics")]
        names.append("localizer_node")
    statuses = []

    def on_exit(event: object, _context: LaunchContext) -> list[object]:
        if event.process_name.rpartition("-")[0] not in names:
            return []
        statuses.append(event.returncode)
        if len(statuses) == len(names) and any(statuses):  # Only an exception makes `ros2 launch` fail.
            raise RuntimeError("the evaluation failed: the reason is above")
        return [Shutdown(reason="the evaluation is over")]

    return [RegisterEventHandler(OnProcessExit(on_exit=on_exit)), GroupAction([*actions, *map(start, names)])]


def generate_launch_description() -> LaunchDescription:
    return describe([], ["evaluation_node", "localizer_node"], OpaqueFunction(function=nodes))
