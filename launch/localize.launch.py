"""A microphone, a file or an audio topic in; the directions of talkers out."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument

from binaural_loc.ros.launching import arguments, flag, rviz, start, when


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            flag("capture", True, "Whether to start capture_node. Without it, publish audio_stamped yourself."),
            flag("print", False, "Whether to print the directions."),
            flag("rviz", False, "Whether to start RViz."),
            DeclareLaunchArgument("rviz_frame", default_value="", description="RViz's fixed frame, if not frame_id."),
            *arguments("localizer_node", "capture_node"),
            rviz(when("rviz")),  # First, so that nothing has started if it is not installed.
            start("localizer_node"),
            start("capture_node", when("capture")),
            start("print_node", when("print")),
        ]
    )
