"""The head-turn policy: directions in, joint and base commands out."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from binaural_loc.arrays import Array
from binaural_loc.attention.aim import Aim
from binaural_loc.attention.choice import Chooser
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.settings import TurnSettings
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.tracking.rotations import heading
from binaural_loc.tracking.timeline import JUMP_BACK_S
from binaural_loc.updates import Source

LONGEST_STEP_S = 0.2
"""After a stall, no command moves further than it would have in this time."""
NECK_SHARE = 0.8
"""Once the base must turn, it leaves the neck at this share of its limit, free to follow the talker."""
OTHER_WAY_GAIN = math.radians(60)
"""How much nearer its other limit must bring the neck, so that a talker behind does not swing it to and fro."""
REST_S = 1.0
"""After this long at rest, commands start afresh from the measured joints: something else may have moved them."""
FORGET_S = 5.0
"""A talker silent for this long is no longer a target."""


@dataclass(frozen=True)
class Command:
    """Radians, signed by REP-103: positive pan looks left, positive tilt looks down."""

    pan: float
    tilt: float
    base_speed: float
    """Radians a second, to the left, until the next command."""
    base_heading: float
    """How far the base has been told to turn so far."""
    is_moving: bool
    target: Array | None
    """A unit vector to the chosen talker, in the head's frame."""


class HeadTurner:
    """Call `hear` with every update and `step` at a steady rate. `pose` is told of every command."""

    def __init__(
        self, settings: TurnSettings, pose: HeadPose, *, can_pan: bool, can_tilt: bool, can_turn_base: bool
    ) -> None:
        self.settings, self._pose = settings, pose
        self._can_pan, self._can_tilt, self._can_turn_base = can_pan, can_tilt, can_turn_base
        self._pan = self._tilt = self._base_heading = self._base_speed = 0.0
        self._time_s = self._heard_s = self._moved_s = -math.inf
        self._frame = self._description = ""
        self._aim: Aim | None = None
        self._forget()

    def change(self, settings: TurnSettings) -> None:
        """Take new settings, and choose afresh whom to face."""
        self.settings = settings
        self._forget()

    def hear(self, time_s: float, frame: str, sources: Iterable[Source]) -> None:
        """Take the talkers at `time_s`, in the ears' frame."""
        reference = self._pose.reference(frame)
        if time_s < self._heard_s - JUMP_BACK_S or reference.description != self._description:
            self._forget()
        self._heard_s, self._frame, self._description = time_s, frame, reference.description
        self._chooser.hear(time_s, sources, reference.orientation_at(time_s))

    def step(self, time_s: float, is_enabled: bool = True) -> Command:
        seconds = min(max(time_s - self._time_s, 0.0), LONGEST_STEP_S)
        if time_s < self._time_s:  # The pose's history belongs to the old clock, so go on from the last command.
            self._moved_s = time_s
        self._time_s = time_s
        self._base_heading += self._base_speed * seconds
        if time_s - self._moved_s > REST_S + self._pose.settings.command_delay_s:
            self._pan, self._tilt, _ = self._pose.angles_at(time_s)
        orientation = self._pose.reference(self._frame).orientation_at(time_s)
        if abs(time_s - self._heard_s) > self.settings.stale_s:
            self._forget()

        before, self._base_speed = (self._pan, self._tilt), 0.0
        talker, target = self._chooser.chosen, None
        if talker and time_s - talker.heard_s < FORGET_S:
            target = from_azimuth_elevation(talker.azimuth, talker.elevation or 0.0) @ orientation
        if talker and target is not None and is_enabled and seconds:
            if self._aim is None or self._aim.id != talker.id:
                self._aim = Aim(self.settings, talker.id, -self._tilt)
            self._aim.update(talker, self._facing(time_s))
            self._aim.remaining -= self._turn(self._aim.remaining, seconds)
            self._nod(-self._aim.elevation, seconds)
        else:
            self._aim = None

        is_moving = before != (self._pan, self._tilt) or self._base_speed != 0
        if is_moving:
            self._moved_s = time_s
        self._pose.add_command(time_s, self._pan, self._tilt, self._base_heading)
        return Command(self._pan, self._tilt, self._base_speed, self._base_heading, is_moving, target)

    def _forget(self) -> None:
        self._chooser = Chooser(self.settings)
        self._aim = None
        self._base_is_needed = False

    def _facing(self, time_s: float) -> float:
        """Where the head will point once it has caught up: where it was last seen, plus what was commanded since."""
        reference = self._pose.reference(self._frame)
        seen_s = min(time_s, reference.newest_s, self._pose.joints_newest_s)
        pan, _, base_heading = self._pose.angles_at(seen_s)
        return heading(reference.orientation_at(seen_s)) + self._pan - pan + self._base_heading - base_heading

    def _turn(self, angle: float, seconds: float) -> float:
        """Command one step's worth of this turn. Returns how far that is."""
        settings = self.settings
        low, high = math.radians(settings.min_pan_deg), math.radians(settings.max_pan_deg)
        low, high = (low, high) if self._can_pan else (self._pan, self._pan)
        goal, most = self._pan + angle, math.radians(settings.max_speed_deg_s) * seconds
        by_base = 0.0
        if self._can_turn_base:
            self._base_is_needed = abs(angle) > 1e-6 and (self._base_is_needed or not low <= goal <= high)
            share = NECK_SHARE if self._can_pan else 1
            beyond = (goal - _clamp(goal, share * low, share * high)) * self._base_is_needed
            base_most = min(math.radians(settings.max_base_speed_deg_s) * seconds, most, abs(angle))
            by_base = _clamp(beyond, -base_most, base_most) if beyond * angle > 0 else 0.0
        elif not low <= goal <= high:
            other = goal - math.copysign(2 * math.pi, goal)
            miss, other_miss = (abs(one - _clamp(one, low, high)) for one in (goal, other))
            if not other_miss or other_miss < miss - OTHER_WAY_GAIN:
                goal = other
        neck_most = most - abs(by_base)
        by_neck = (
            _clamp(_clamp(goal - by_base, low, high) - self._pan, -neck_most, neck_most) if abs(angle) > 1e-6 else 0.0
        )
        self._pan += by_neck
        self._base_speed = by_base / seconds
        return by_neck + by_base

    def _nod(self, goal: float, seconds: float) -> None:
        if self._can_tilt and goal != self._tilt:
            up, down = math.radians(self.settings.max_look_up_deg), math.radians(self.settings.max_look_down_deg)
            most = math.radians(self.settings.max_speed_deg_s) * seconds
            self._tilt = _clamp(_clamp(goal, -up, down), self._tilt - most, self._tilt + most)


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
