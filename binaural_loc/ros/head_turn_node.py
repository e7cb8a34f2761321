"""Directions in; a target, and commands for the neck and the base, out."""

from geometry_msgs.msg import Point, PointStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState

from binaural_loc.attention.turner import HeadTurner
from binaural_loc.msg import DoaArray
from binaural_loc.ros.doa_messages import to_sources
from binaural_loc.ros.drive_topics import Base, Neck, named_joints
from binaural_loc.ros.parameters import Tunable
from binaural_loc.ros.pose_topics import follow_pose
from binaural_loc.ros.runner import Runner, run
from binaural_loc.ros.settings import DistanceSettings, DriveSettings, EnableSettings
from binaural_loc.ros.status import Status
from binaural_loc.ros.switch import Switch
from binaural_loc.ros.times import header_at, now_s
from binaural_loc.settings import PoseSettings, Settings, TurnSettings
from binaural_loc.tracking.pose import COMMANDED
from binaural_loc.tracking.transforms import stamp_seconds

_LONGEST_PAUSE_S = 0.06
"""Each `doa` brings a step at once. Where they come less often than this, a timer fills in."""


class HeadTurnNode:
    def __init__(self, node: Node) -> None:
        self._settings = Tunable(node, "head_turn_node", self._retune)
        self._node, self._pose = node, follow_pose(node, self._settings[PoseSettings])
        drive = self._settings[DriveSettings]
        can_pan, can_tilt = bool(self._pose.settings.pan_joint), bool(self._pose.settings.tilt_joint)
        self._turner = HeadTurner(
            self._settings[TurnSettings],
            self._pose,
            can_pan=can_pan,
            can_tilt=can_tilt,
            can_turn_base=bool(drive.base_topic),
        )
        self._frame = ""

        self._neck = Neck(node, drive) if can_pan or can_tilt else None
        self._base = Base(node, drive) if drive.base_topic else None
        self._target = node.create_publisher(PointStamped, "head_target", 10)
        self._commanded = node.create_publisher(JointState, "commanded_angles", 10)
        self._status = Status(node, self._explain_silence)
        self._timer = node.create_timer(_LONGEST_PAUSE_S, self._step)
        self._switch = Switch(node, self._settings[EnableSettings].start_enabled, self._step)
        self._doa = node.create_subscription(DoaArray, "doa", self._hear, 10)
        if not self._neck and not self._base:
            node.get_logger().info("only publishing head_target: name pan_joint, tilt_joint or base_topic to move")

    def stop_base(self) -> None:
        if self._base:
            self._base.turn(0.0)

    def _retune(self, settings: Settings) -> None:
        if isinstance(settings, PoseSettings):
            self._pose.settings = settings
        elif isinstance(settings, TurnSettings):
            self._turner.change(settings)

    def _hear(self, message: DoaArray) -> None:
        stamp_s, self._frame = stamp_seconds(message.header.stamp), message.header.frame_id
        if abs(now_s(self._node) - stamp_s) <= self._turner.settings.stale_s:
            self._status.report(None)
        self._turner.hear(stamp_s, self._frame, to_sources(message))
        self._timer.reset()
        self._step()

    def _step(self) -> None:
        time_s = now_s(self._node)
        command = self._turner.step(time_s, self._switch.is_on)
        if self._neck and command.is_moving:
            self._neck.move(named_joints(self._pose, command.pan, command.tilt))
        if self._base:
            self._base.turn(command.base_speed)
        header = header_at(time_s, self._frame)
        if command.target is not None:
            x, y, z = (self._settings[DistanceSettings].talker_distance_m * command.target).tolist()
            self._target.publish(PointStamped(header=header, point=Point(x=x, y=y, z=z)))
        if self._neck or self._base:
            angles = [float(command.pan), float(command.tilt), float(command.base_heading)]
            self._commanded.publish(JointState(header=header, name=COMMANDED, position=angles))

    def _explain_silence(self) -> str:
        return (
            f"holding still, because nothing fresh arrives on {self._doa.topic_name}: check that localizer_node has "
            "audio, and that the audio is stamped by this node's clock (use_sim_time, or clocks out of step)"
        )


def _serve(runner: Runner) -> None:
    turning = HeadTurnNode(runner.node)
    try:
        runner.spin()
    finally:
        turning.stop_base()


def main() -> int:
    return run("head_turn_node", _serve)
