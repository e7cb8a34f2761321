"""A microphone, a file or an audio topic in; the directions of talkers out."""

from launch import LaunchDescription

from binaural_loc.ros.launch.actions import describe, rviz, start, when


def generate_launch_description() -> LaunchDescription:
    return describe(
        ["capture", "print", "rviz"],
        ["localizer_node", "capture_node"],
        start("localizer_node"),
        start("capture_node", when("capture")),
        start("print_node", when("print")),
        rviz(when("rviz")),
    )
