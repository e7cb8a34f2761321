"""Directions in; a target, and commands for the neck and the base, out."""

import os
import signal

from geometry_msgs.msg import Point, PointStamped
from sensor_msgs.msg import JointState

from binaural_loc.attention.turner import HeadTurner
from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.msg import DoaArray
from binaural_loc.ros.parameters import ConfiguredNode, Tunable
from binaural_loc.ros.runner import Runner, run
from binaural_loc.ros.settings import DistanceSettings, DriveSettings, EnableSettings
from binaural_loc.ros.status import STEADY, Status
from binaural_loc.ros.switch import Switch
from binaural_loc.ros.times import header_at, now_s
from binaural_loc.ros.topics.doa import to_sources
from binaural_loc.ros.topics.drive import Base, Neck
from binaural_loc.ros.topics.pose import subscribe_to_pose
from binaural_loc.settings import PoseSettings, Settings, TurnSettings
from binaural_loc.tracking.pose import COMMANDED, HeadPose

_LONGEST_PAUSE_S = 0.06
"""Each `doa` brings a step at once. Where they come less often than this, a timer fills in."""
_LONGEST_STALL_S = 0.5
"""The base is stopped when a simulated clock has stood still for this long."""
_ON_BOARD = (
    "a voice turns with the robot, so it is left alone: if it is the robot's own, publish robot_speaking or set "
    "ignore_azimuths_deg; if the head turned the wrong way, check pan_is_reversed and channels"
)
_NECK_UNKNOWN = (
    "the neck {}, because no fresh joint_states say where it is: publish them, with this node's clock and the names "
    "in pan_joint and tilt_joint; or, if it has no feedback and starts at 0, set open_loop:=true"
)


class HeadTurnNode:
    def __init__(self, node: ConfiguredNode) -> None:
        self._settings = Tunable(node, "head_turn_node", self._retune)
        names, drive = self._settings[PoseSettings], self._settings[DriveSettings]
        self._node, self._pose = node, HeadPose(names)
        self._neck = Neck(node, drive, self._pose) if names.pan_joint or names.tilt_joint else None
        self._base = Base(node, drive) if drive.base_topic else None
        self._drives = [one for one in (self._neck, self._base) if one]
        self._turner = HeadTurner(
            self._settings[TurnSettings],
            self._pose,
            can_pan=bool(names.pan_joint),
            can_tilt=bool(names.tilt_joint),
            can_turn_base=False,
            takes_goals=bool(self._neck and self._neck.takes_goals),
            base_frame=drive.base_frame,
        )
        self._frame, self._stepped_s, self._stalled_s = "", 0.0, 0.0

        self._target = node.create_publisher(PointStamped, "head_target", 10)
        self._commanded = node.create_publisher(JointState, "commanded_angles", 10)
        self._status = Status(node, self._explain_silence, dict, self._find_problems, self._find_warnings)
        self._timer = node.create_timer(_LONGEST_PAUSE_S, self._fill_in, clock=STEADY)
        self._switch = Switch(node, self._settings[EnableSettings].start_enabled, self._step)
        subscribe_to_pose(node, names, lambda topic, message: self._pose.receive(topic, message, now_s(node)))
        self._doa = node.create_subscription(DoaArray, "doa", self._hear, 10)
        if not self._drives:
            node.get_logger().info("only publishing head_target: name pan_joint, tilt_joint or base_topic to move")

    def stop_base(self) -> None:
        if self._base:
            self._base.turn(0.0)
            self._base.flush()

    def stop_neck(self) -> None:
        if self._neck:
            self._neck.send(self._turner.step(now_s(self._node), is_enabled=False))
            self._neck.flush()

    def _fill_in(self) -> None:
        self._stalled_s += _LONGEST_PAUSE_S
        if now_s(self._node) != self._stepped_s:
            self._step()
        elif self._base and self._stalled_s > _LONGEST_STALL_S:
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
        self._stepped_s = time_s = now_s(self._node)
        self._stalled_s = 0.0
        self._turner.can_turn_base = bool(self._base and self._base.is_connected)
        self._turner.neck_is_connected = bool(self._neck and self._neck.is_connected)
        command = self._turner.step(time_s, self._switch.is_on)
        for drive in self._drives:
            drive.send(command)
        header = header_at(time_s, self._frame)
        if command.target is not None:
            x, y, z = (self._settings[DistanceSettings].talker_distance_m * command.target).tolist()
            self._target.publish(PointStamped(header=header, point=Point(x=x, y=y, z=z)))
        if self._drives:
            angles = [float(command.pan), float(command.tilt), float(command.base_heading)]
            self._commanded.publish(JointState(header=header, name=COMMANDED, position=angles))

    def _find_problems(self) -> list[str | None]:
        is_held = not self._turner.guard.can_move_neck
        return [*(drive.find_problem() for drive in self._drives), _NECK_UNKNOWN.format("holds still") * is_held]

    def _find_warnings(self) -> list[str | None]:
        is_slow = self._turner.guard.can_move_neck and not self._turner.guard.knows_neck
        return [_NECK_UNKNOWN.format("moves slowly") * is_slow, _ON_BOARD * bool(self._turner.on_board)]

    def _explain_silence(self) -> str:
        return (
            f"holding still, because nothing fresh arrives on {self._doa.topic_name}: check that localizer_node has "
            "audio, and that the audio is stamped by this node's clock (use_sim_time, or clocks out of step)"
        )


def _serve(runner: Runner) -> None:
    turning = HeadTurnNode(runner.node)

    def suspend(_number: int, _frame: object) -> None:
        turning.stop_base()
        os.kill(os.getpid(), signal.SIGSTOP)

    signal.signal(signal.SIGTSTP, suspend)  # Ctrl-Z
    try:
        runner.spin()
    finally:
        turning.stop_base()
        turning.stop_neck()


def main() -> int:
    return run("head_turn_node", _serve)
