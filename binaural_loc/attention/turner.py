"""The head-turn policy: directions in, joint and base commands out."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from binaural_loc.arrays import Array
from binaural_loc.attention.aim import Aim
from binaural_loc.attention.choice import Candidate, Chooser
from binaural_loc.attention.guard import LEAST_MOVE, USUAL_STEP_S, Goal, MotionGuard, Request, clamp
from binaural_loc.attention.on_board import SETTLED_S, OnBoardVoices, Posture, Report
from binaural_loc.geometry import from_azimuth_elevation, to_azimuth_elevation
from binaural_loc.settings import TurnSettings
from binaural_loc.tracking.pose import HEADS_FRAME, STOPPED_S, HeadPose
from binaural_loc.tracking.rotations import heading
from binaural_loc.tracking.timeline import JUMP_BACK_S
from binaural_loc.updates import Source

NECK_SHARE = 0.8
"""Once the base must turn, it tries to leave the neck within this share of its limit, free to follow the talker."""
OTHER_WAY_GAIN = math.radians(60)
"""How much nearer its other limit must bring the neck, so that a talker behind does not swing it to and fro."""
FORGET_S = 5.0
"""A talker silent for this long is no longer a target."""


@dataclass(frozen=True)
class Command:
    """Radians, signed by REP-103: positive pan looks left, positive tilt looks down."""

    pan: float
    tilt: float
    """Where the joints should be now. Send these to servos that take positions, while `moves_neck`."""
    base_speed: float
    """Radians a second, to the left, until the next command."""
    base_heading: float
    """How far the base has been told to turn so far."""
    moves_neck: bool
    goal: Goal | None
    """Send this to a trajectory controller. None while the last one stands."""
    target: Array | None
    """A unit vector to the chosen talker, in the head's frame."""

    @property
    def is_moving(self) -> bool:
        return self.moves_neck or self.base_speed != 0


class HeadTurner:
    """Call `hear` with every update and `step` at a steady rate. `pose` is told of every command.

    A neck that `takes_goals` has a trajectory controller. If `pose` names no joint, no joint state can ever come, so
    the commands are trusted as with `open_loop`. `base_frame` is the frame that the neck stands on, in the transforms.
    """

    def __init__(
        self,
        settings: TurnSettings,
        pose: HeadPose,
        *,
        can_pan: bool,
        can_tilt: bool,
        can_turn_base: bool,
        takes_goals: bool = False,
        base_frame: str = "base_link",
    ) -> None:
        self.settings, self._pose, self._base_frame = settings, pose, base_frame
        self.can_turn_base, self.neck_is_connected = can_turn_base, True
        """Either may change between steps, as controllers come and go."""
        self.guard, self.on_board = MotionGuard(pose, can_pan, can_tilt, takes_goals), OnBoardVoices()
        self._heard_s = self._moved_s = -math.inf
        self._frame, self._fixed_frame = "", HEADS_FRAME
        self._last_posture = self._posture
        self._aim: Aim | None = None
        self._forget()

    def change(self, settings: TurnSettings) -> None:
        """Take new settings, and choose afresh whom to face."""
        self.settings = settings
        self._forget()

    def hear(self, time_s: float, frame: str, sources: Iterable[Source]) -> None:
        """Take the talkers at `time_s`, in the ears' frame."""
        fixed_frame = self._pose.fixed_frame(frame, time_s)
        if time_s < self._heard_s - JUMP_BACK_S or fixed_frame != self._fixed_frame:
            self._forget()
        self._heard_s, self._frame, self._fixed_frame = time_s, frame, fixed_frame
        posture = Posture(*self._pose.angles_at(time_s)[::2])
        sound = (
            one for one in sources if math.isfinite(one.azimuth_deg + (one.elevation_deg or 0) + one.azimuth_std_deg)
        )
        wanted = [one for one in sound if not self.on_board.is_on_board(time_s, one.lateral, posture)]
        self._chooser.hear(time_s, wanted, fixed_frame.orientation_at(time_s))
        talker = self._chooser.chosen
        if talker and talker.spoke_s == time_s and not talker.is_coasting:
            remaining = self._aim.remaining if self._aim and self._aim.id == talker.id else 0.0
            report = Report(talker.lateral, posture, remaining, is_settled=abs(time_s - self._moved_s) > SETTLED_S)
            if self.on_board.gives_up(time_s, report):
                self._forget()

    def step(self, time_s: float, is_enabled: bool = True) -> Command:
        guard = self.guard
        self._observe(time_s)
        talker, target, request = self._chooser.chosen, None, None
        if talker and time_s - talker.heard_s < FORGET_S:
            orientation = self._pose.fixed_frame(self._frame, time_s).orientation_at(time_s)
            target = from_azimuth_elevation(talker.azimuth, talker.elevation or 0.0) @ orientation
            request = self._request(time_s, talker) if is_enabled else None
        moves_neck, goal = guard.obey(request, self.settings)
        command = Command(
            guard.pan.angle, guard.tilt.angle, guard.base_speed, guard.base_heading, moves_neck, goal, target
        )

        if request is None:
            self._aim = None
        elif self._aim and not command.is_moving:
            self._aim.elevation = None
        self._moved_s = time_s if command.is_moving else self._moved_s
        self._pose.add_command(time_s, command.pan, command.tilt, command.base_heading)
        return command

    @property
    def _posture(self) -> Posture:
        return Posture(self.guard.pan.angle, self.guard.base_heading)

    def _forget(self) -> None:
        self._chooser = Chooser(self.settings)
        self._aim = None
        self._base_is_needed = False

    def _observe(self, time_s: float) -> None:
        names = self._pose.settings
        self.guard.observe(time_s, self.settings.open_loop or not (names.pan_joint or names.tilt_joint))
        self._guess_neck(time_s)
        self.on_board.expire(time_s)
        if abs(time_s - self._heard_s) > self.settings.stale_s:
            self._forget()
        if self._aim and self._aim.remaining:
            self._aim.remaining -= sum(self._posture) - sum(self._last_posture)
        self._last_posture = self._posture

    def _guess_neck(self, time_s: float) -> None:
        """Transforms show roughly where an unmeasured neck is: they do not say which joint turned, nor its sign."""
        joints = self.guard.pan, self.guard.tilt
        if not any(joint.may_be_guessed for joint in joints):
            return
        chain = self._pose.transforms.chain(self._frame, self._base_frame)
        if chain.fixed_frame == self._base_frame and abs(chain.newest_s - time_s) < STOPPED_S:
            pan, elevation = to_azimuth_elevation(chain.at(time_s)[:, 0])
            for joint, angle in zip(joints, (float(pan), -float(elevation)), strict=True):
                joint.guess(angle)

    def _request(self, time_s: float, talker: Candidate) -> Request:
        if self._aim is None or self._aim.id != talker.id:
            self._aim = Aim(self.settings, talker.id)
        aim, guard = self._aim, self.guard
        aim.update(talker, self._facing(time_s), -guard.tilt.angle)
        if abs(aim.remaining) < LEAST_MOVE / 2:
            aim.remaining = 0.0
        has_neck = self.neck_is_connected and guard.can_move_neck
        turn = self.on_board.allowed(aim.remaining, self._posture)
        pan, base_speed = self._share(turn, has_neck and guard.pan.exists)
        return Request(pan, -aim.elevation if has_neck and aim.elevation is not None else guard.tilt.angle, base_speed)

    def _facing(self, time_s: float) -> float:
        """Where the head will point once it has caught up: where it was last seen, plus what was commanded since."""
        fixed_frame = self._pose.fixed_frame(self._frame, time_s)
        seen_s = min(self._pose.measured_until(time_s), fixed_frame.newest_s)
        pan, _, base_heading = self._pose.angles_at(seen_s)
        return heading(fixed_frame.orientation_at(seen_s)) + sum(self._posture) - pan - base_heading

    def _share(self, turn: float, can_pan: bool) -> tuple[float, float]:
        """Divide a turn between the neck and the base: the pan angle to go to, and the base's speed."""
        pan = self.guard.pan.angle
        if abs(turn) < LEAST_MOVE / 2:
            self._base_is_needed = False
            return pan, 0.0
        low, high = map(math.radians, (self.settings.min_pan_deg, self.settings.max_pan_deg))
        low, high, goal = *((low, high) if can_pan else (pan, pan)), pan + turn
        if not self.can_turn_base:
            other = goal - math.copysign(2 * math.pi, goal)
            miss, other_miss = (abs(one - clamp(one, low, high)) for one in (goal, other))
            is_better = miss and (not other_miss or other_miss < miss - OTHER_WAY_GAIN)
            return clamp(other if is_better else goal, low, high), 0.0
        self._base_is_needed |= not low <= goal <= high
        share = NECK_SHARE if can_pan else 1
        least, most = (goal - clamp(goal, part * low, part * high) for part in (1, share))
        # Between those, the two are quickest when they arrive together.
        together = turn * self.settings.max_base_speed_deg_s / self.settings.max_speed_deg_s
        by_base = sorted((least, together, most))[1] * self._base_is_needed
        by_base = clamp(by_base, min(turn, 0), max(turn, 0))
        return clamp(goal - by_base, low, high), by_base / max(self.guard.step_s, USUAL_STEP_S)
