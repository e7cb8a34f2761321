"""The topics that say where the head points."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Header
from tf2_msgs.msg import TFMessage

from binaural_loc.ros.topics.qos import ANY_PUBLISHER, LATCHED
from binaural_loc.settings import PoseSettings
from binaural_loc.tracking.rotations import pan_tilt_quaternion


def subscribe_to_pose(node: Node, settings: PoseSettings, receive: Callable[[str, Any], None]) -> None:
    """`receive` gets each transform and joint state, as `HeadPose.receive` does."""
    node.create_subscription(TFMessage, "/tf", partial(receive, "tf"), ANY_PUBLISHER)
    node.create_subscription(TFMessage, "/tf_static", partial(receive, "tf_static"), LATCHED)
    if settings.pan_joint or settings.tilt_joint:
        node.create_subscription(JointState, "joint_states", partial(receive, "joint_states"), ANY_PUBLISHER)


def subscribe_to_robot(node: Node, settings: PoseSettings, receive: Callable[[str, Any], None]) -> None:
    """The same, and what the robot is told to do and says, as `StampedLocalizer.receive` takes them."""
    subscribe_to_pose(node, settings, receive)
    node.create_subscription(JointState, "commanded_angles", partial(receive, "commanded_angles"), ANY_PUBLISHER)
    node.create_subscription(Bool, "robot_speaking", partial(receive, "robot_speaking"), 10)


def transform(header: Header, child: str, position: Iterable[float], pan: float, tilt: float) -> TransformStamped:
    """A frame at `position` in the header's frame, turned left by `pan` and then down by `tilt`."""
    stamped = TransformStamped(header=header, child_frame_id=child)
    x, y, z = map(float, position)
    stamped.transform.translation = Vector3(x=x, y=y, z=z)
    x, y, z, w = pan_tilt_quaternion(pan, tilt)
    stamped.transform.rotation = Quaternion(x=x, y=y, z=z, w=w)
    return stamped
