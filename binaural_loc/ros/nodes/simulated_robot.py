"""Stands in for a robot among talkers: commands in; what its ears hear, and how it has moved, out."""

from typing import Any

from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from binaural_loc.arrays import RATE
from binaural_loc.attention.guard import Goal
from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.io.devices import CHUNK_S
from binaural_loc.ros.parameters import ConfiguredNode, declare
from binaural_loc.ros.runner import Runner, run
from binaural_loc.ros.settings import AudioTopicSettings, DriveSettings, FrameSettings, SimulationSettings
from binaural_loc.ros.times import header_at, now_s
from binaural_loc.ros.topics.audio import AudioPublisher
from binaural_loc.ros.topics.drive import MESSAGES, named_joints
from binaural_loc.ros.topics.markers import scene_markers
from binaural_loc.ros.topics.pose import transform
from binaural_loc.settings import PoseSettings
from binaural_loc.simulation.robot_demo import demo_robot
from binaural_loc.tracking.pose import HeadPose

_EAR_HEIGHT_M = 1.2
_LONGEST_LAG_S = 0.3
_BASE_TIMEOUT_S = 0.5
"""Like a real base, it stops when its commands do."""


class SimulatedRobotNode:
    def __init__(self, node: ConfiguredNode) -> None:
        settings, self._drive = declare(node, SimulationSettings), declare(node, DriveSettings)
        self._feedback, self._frame_id = settings.feedback, declare(node, FrameSettings).frame_id
        self._pose = HeadPose(declare(node, PoseSettings))
        self._robot = demo_robot("human" if settings.head == "auto" else settings.head)
        self._joints = list(named_joints(self._pose, 0.0, 0.0))
        self._base_speed = self._base_command_s = 0.0

        self._audio = AudioPublisher(node, declare(node, AudioTopicSettings).audio_topic)
        self._transforms = node.create_publisher(TFMessage, "/tf", 10)
        self._joint_states = node.create_publisher(JointState, "joint_states", 10)
        self._scene = node.create_publisher(MarkerArray, "simulated_scene", 10)
        node.create_subscription(MESSAGES[self._drive.head_message], self._drive.head_topic, self._move_neck, 10)
        if self._drive.base_topic:
            node.create_subscription(MESSAGES[self._drive.base_message], self._drive.base_topic, self._turn_base, 10)

    def step(self, end_s: float) -> None:
        """Live through the chunk that ends at `end_s`."""
        robot, names = self._robot, self._pose.settings
        is_driven = robot.time_s - self._base_command_s < _BASE_TIMEOUT_S
        robot.drive(self._base_speed * is_driven)
        samples = robot.listen(CHUNK_S)

        fixed, ears = header_at(end_s, names.fixed_frame), header_at(end_s, self._frame_id)
        if self._feedback == "transforms":
            base = header_at(end_s, self._drive.base_frame)
            frames = [
                transform(fixed, base.frame_id, (0, 0, 0), robot.base_heading, 0),
                transform(base, ears.frame_id, (0, 0, _EAR_HEIGHT_M), robot.pan, robot.tilt),
            ]
            self._transforms.publish(TFMessage(transforms=frames))
        if self._feedback != "nothing":
            joints = named_joints(self._pose, robot.pan, robot.tilt)
            self._joint_states.publish(JointState(header=ears, name=list(joints), position=list(joints.values())))
        self._audio.publish(header_at(end_s - CHUNK_S, self._frame_id), samples, RATE)
        if self._scene.get_subscription_count():
            places = [one.distance_m * one.direction(robot.time_s) @ robot.orientation for one in robot.emitters]
            self._scene.publish(scene_markers(ears.frame_id, places))

    def _move_neck(self, message: Any) -> None:
        """Like the real controllers, it refuses a command that does not have exactly its joints."""
        if self._drive.head_message == "Float64MultiArray":
            joints, positions, duration_s = self._joints, message.data, 0.0
        elif message.points:
            point = message.points[-1]
            joints, positions, duration_s = message.joint_names, point.positions, stamp_seconds(point.time_from_start)
        else:
            return
        if sorted(joints) == sorted(self._joints) and len(positions) == len(joints):
            given, names = dict(zip(joints, positions, strict=True)), self._pose.settings
            pan, tilt = self._pose.joint_positions(given.get(names.pan_joint, 0.0), given.get(names.tilt_joint, 0.0))
            self._robot.follow(Goal(pan, tilt, duration_s))

    def _turn_base(self, message: Any) -> None:
        twist = message if self._drive.base_message == "Twist" else message.twist
        self._base_speed, self._base_command_s = twist.angular.z, self._robot.time_s


def _serve(runner: Runner) -> None:
    robot = SimulatedRobotNode(runner.node)
    end_s = now_s(runner.node)
    while True:
        end_s = max(end_s + CHUNK_S, now_s(runner.node) - _LONGEST_LAG_S)
        runner.spin_until(end_s)
        robot.step(end_s)


def main() -> int:
    return run("simulated_robot_node", _serve)
