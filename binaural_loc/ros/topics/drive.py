"""Commands for a neck and a base, in the messages that their controllers take."""

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from binaural_loc.attention.turner import Command
from binaural_loc.ros.settings import DriveSettings
from binaural_loc.ros.times import header_at, now_s
from binaural_loc.ros.topics.graph import node_names
from binaural_loc.tracking.pose import HeadPose

MESSAGES: dict[str, Any] = {kind.__name__: kind for kind in (JointTrajectory, Float64MultiArray, TwistStamped, Twist)}

_DELIVERY = Duration(seconds=0.2)


def named_joints(pose: HeadPose, pan: float, tilt: float) -> dict[str, float]:
    """The joints that the user named, pan first, at these angles in the robot's own signs."""
    names = pose.settings.pan_joint, pose.settings.tilt_joint
    return {name: float(angle) for name, angle in zip(names, pose.joint_positions(pan, tilt), strict=True) if name}


class _Drive:
    def __init__(self, node: Node, topic: str, kind: str, setting: str) -> None:
        """`setting` is the parameter that chooses the `kind` of message."""
        self._node, self._kind, self._setting = node, MESSAGES[kind], setting
        self._publisher = node.create_publisher(self._kind, topic, 10)

    @property
    def is_connected(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def find_problem(self) -> str | None:
        """A recorder may subscribe with our type, so the controller's other type counts even while connected."""
        topic, ours = self._publisher.topic_name, self._kind.__name__
        for other in self._node.get_subscriptions_info_by_topic(topic):
            if (theirs := other.topic_type.rpartition("/")[2]) != ours:
                cure = f"set {self._setting}:={theirs}" if theirs in MESSAGES else "name another topic"
                return f"{node_names([other])[0]} takes {theirs} on {topic}, but this node sends {ours}: {cure}"
        return None if self.is_connected else f"nothing subscribes to {topic}: start its controller, or name its topic"

    def flush(self) -> None:
        """Wait for the last command to arrive, before the process ends."""
        self._publisher.wait_for_all_acked(_DELIVERY)


class Neck(_Drive):
    def __init__(self, node: Node, settings: DriveSettings, pose: HeadPose) -> None:
        super().__init__(node, settings.head_topic, settings.head_message, "head_message")
        self._pose, self.takes_goals = pose, self._kind is JointTrajectory

    def send(self, command: Command) -> None:
        if goal := command.goal:  # A trajectory without a stamp starts on arrival.
            joints = named_joints(self._pose, goal.pan, goal.tilt)
            duration = Duration(seconds=goal.duration_s).to_msg()
            point = JointTrajectoryPoint(positions=list(joints.values()), time_from_start=duration)
            self._publisher.publish(JointTrajectory(joint_names=list(joints), points=[point]))
        elif command.moves_neck and not self.takes_goals:
            positions = named_joints(self._pose, command.pan, command.tilt).values()
            self._publisher.publish(Float64MultiArray(data=list(positions)))


class Base(_Drive):
    def __init__(self, node: Node, settings: DriveSettings) -> None:
        super().__init__(node, settings.base_topic, settings.base_message, "base_message")
        self._frame, self._speed = settings.base_frame, 0.0

    def send(self, command: Command) -> None:
        self.turn(command.base_speed)

    def turn(self, speed: float) -> None:
        """A stop is sent once. After that the topic is left to whatever else drives the base."""
        if speed or self._speed:
            twist = Twist()
            twist.angular.z = self._speed = float(speed)
            header = header_at(now_s(self._node), self._frame)
            self._publisher.publish(twist if self._kind is Twist else TwistStamped(header=header, twist=twist))
