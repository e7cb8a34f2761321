"""Commands for a neck and a base, in the messages that their controllers take."""

from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from binaural_loc.ros.settings import DriveSettings
from binaural_loc.ros.times import header_at, now_s
from binaural_loc.tracking.pose import HeadPose

MESSAGES: dict[str, Any] = {kind.__name__: kind for kind in (JointTrajectory, Float64MultiArray, TwistStamped, Twist)}

_REACH = Duration(nanosec=100_000_000)
"""Two commands' time, so that a trajectory controller is still moving when the next one comes."""


def named_joints(pose: HeadPose, pan: float, tilt: float) -> dict[str, float]:
    """The joints that the user named, pan first, at these angles in the robot's own signs."""
    names = pose.settings.pan_joint, pose.settings.tilt_joint
    return {name: float(angle) for name, angle in zip(names, pose.joint_positions(pan, tilt), strict=True) if name}


class Neck:
    def __init__(self, node: Node, settings: DriveSettings) -> None:
        self._kind = MESSAGES[settings.head_message]
        self._publisher = node.create_publisher(self._kind, settings.head_topic, 10)

    def move(self, joints: dict[str, float]) -> None:
        positions = list(joints.values())
        if self._kind is Float64MultiArray:
            self._publisher.publish(Float64MultiArray(data=positions))
        else:  # A trajectory without a stamp starts on arrival.
            point = JointTrajectoryPoint(positions=positions, time_from_start=_REACH)
            self._publisher.publish(JointTrajectory(joint_names=list(joints), points=[point]))


class Base:
    def __init__(self, node: Node, settings: DriveSettings) -> None:
        self._node, self._frame, self._kind = node, settings.base_frame, MESSAGES[settings.base_message]
        self._publisher = node.create_publisher(self._kind, settings.base_topic, 10)
        self._speed = 0.0

    def turn(self, speed: float) -> None:
        """A stop is sent once. After that the topic is left to whatever else drives the base."""
        if speed or self._speed:
            twist = Twist()
            twist.angular.z = self._speed = float(speed)
            header = header_at(now_s(self._node), self._frame)
            self._publisher.publish(twist if self._kind is Twist else TwistStamped(header=header, twist=twist))
