"""The topics that say where the head points."""

from collections.abc import Iterable
from functools import partial

from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from binaural_loc.ros.parameters import declare
from binaural_loc.ros.qos import ANY_PUBLISHER, LATCHED
from binaural_loc.settings import PoseSettings
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.tracking.rotations import pan_tilt_quaternion


def follow_pose(node: Node, settings: PoseSettings | None = None) -> HeadPose:
    """A pose that is kept told of transforms and joint states. Without `settings`, they are declared here."""
    pose = HeadPose(settings or declare(node, PoseSettings))
    node.create_subscription(TFMessage, "/tf", partial(pose.receive, "tf"), ANY_PUBLISHER)
    node.create_subscription(TFMessage, "/tf_static", partial(pose.receive, "tf_static"), LATCHED)
    if pose.settings.pan_joint or pose.settings.tilt_joint:
        node.create_subscription(JointState, "joint_states", partial(pose.receive, "joint_states"), ANY_PUBLISHER)
    return pose


def transform(header: Header, child: str, position: Iterable[float], pan: float, tilt: float) -> TransformStamped:
    """A frame at `position` in the header's frame, turned left by `pan` and then down by `tilt`."""
    stamped = TransformStamped(header=header, child_frame_id=child)
    x, y, z = map(float, position)
    stamped.transform.translation = Vector3(x=x, y=y, z=z)
    x, y, z, w = pan_tilt_quaternion(pan, tilt)
    stamped.transform.rotation = Quaternion(x=x, y=y, z=z, w=w)
    return stamped
