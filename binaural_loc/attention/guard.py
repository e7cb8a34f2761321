"""The guard between the policy and the motors. Whatever is asked of it, no command exceeds a limit."""

import math
from collections import deque
from dataclasses import dataclass

from binaural_loc.settings import TurnSettings
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.tracking.timeline import Timeline

USUAL_STEP_S, LONGEST_STEP_S = 0.06, 0.2
"""Time lost in a stall is not made up: a step is no longer than the usual one, or than the one before."""
BASE_TIMEOUT_S = 0.5
"""A base is taken to stop by itself, when its commands do for this long."""
FRESH_S = 0.5
"""An older joint state does not say where the joint is."""
SLACK_S = 0.1
"""How much longer than `command_delay_s` a joint may take to follow."""
LEAST_MOVE = math.radians(1)
"""A trajectory controller starts afresh with each goal, and so loses speed. It is sent none for less than this."""
SHORTEST_GOAL_S = 0.1


@dataclass(frozen=True)
class Request:
    """What the policy wants. Radians, signed by REP-103: positive pan looks left, positive tilt looks down."""

    pan: float
    tilt: float
    base_speed: float


@dataclass(frozen=True)
class Goal:
    """For a trajectory controller: go there in a straight line from wherever the neck is, taking this long."""

    pan: float
    tilt: float
    duration_s: float


class Joint:
    """What is known of one joint: where it has been told to be, and where it may really be."""

    def __init__(self, measured: Timeline, exists: bool) -> None:
        self.exists, self._measured = exists, measured
        self.angle = self.goal = 0.0
        self.is_known = self._has_history = False
        self._known = (0.0, 0.0)
        """The last time at which the angle was certain, and that angle."""
        self._steps: deque[tuple[float, float, float]] = deque()
        """The time, the length and the goal of each step that the joint may not have finished by then."""

    def observe(self, time_s: float, lag_s: float, open_loop: bool) -> None:
        measured = self._measured
        is_measured = bool(measured) and abs(time_s - measured.newest_s) <= FRESH_S
        self.is_known = is_measured or open_loop or not self.exists
        if is_measured:
            self._known, self._has_history = (measured.newest_s, measured.newest[0]), True
        elif not self._steps or self._steps[-1][0] < time_s - 2 * lag_s:
            self._known, self._steps = (time_s, self.angle), deque()
        while self._steps and self._steps[0][0] < self._known[0] - lag_s:
            self._steps.popleft()
        if is_measured:
            # The command may lead the joint only by its newest steps. At rest, it is wherever the joint is.
            lead = sum(length for _, length, _ in self._steps)
            self.angle = clamp(self.angle, self._known[1] - lead, self._known[1] + lead)

    def set_clock(self, time_s: float) -> None:
        """The clock was set back to this time."""
        self._known = time_s, self._known[1]
        self._steps = deque((time_s, length, goal) for _, length, goal in self._steps)

    @property
    def may_be_guessed(self) -> bool:
        """Whether it rests at an unknown angle, or at one that is only trusted and that it has never left."""
        return self.exists and not self._steps and not (self.is_known and self._has_history)

    def guess(self, angle: float) -> None:
        if self.may_be_guessed:
            self.angle, self._known = angle, (self._known[0], angle)

    def move(self, time_s: float, step: float) -> None:
        self.angle, self._has_history = self.angle + step, True
        self._steps.append((time_s, abs(step), self.goal))
        if len(self._steps) > 1000:  # Only without joint states, in a turn that does not end.
            self._steps.popleft()

    def farthest_from(
        self, goal: float, limits: tuple[float, float], time_s: float, speed: float, lag_s: float
    ) -> float:
        """The longest way that the joint may have to this goal, by the time that a command reaches it."""
        if not self.is_known:
            return max(goal - min(limits[0], -math.pi / 2), max(limits[1], math.pi / 2) - goal)
        known_s, angle = self._known
        reach = speed * (max(time_s - known_s, 0) + lag_s)
        places = [angle, *(clamp(old, angle - reach, angle + reach) for *_, old in self._steps)]
        return max(abs(goal - place) for place in places)


class MotionGuard:
    """Call `observe` and then `obey` at a steady rate.

    A neck that `takes_goals` has a trajectory controller. Any other jumps to each angle that it is sent, so it is sent
    small steps, and none unless its position is known.
    """

    def __init__(self, pose: HeadPose, can_pan: bool, can_tilt: bool, takes_goals: bool) -> None:
        self._pose, self._takes_goals = pose, takes_goals
        self.pan, self.tilt = self._joints = Joint(pose.pans, can_pan), Joint(pose.tilts, can_tilt)
        self.base_heading = self.base_speed = 0.0
        """How far the base has been told to turn so far, and how fast it turns now."""
        self.step_s = self._elapsed_s = 0.0
        """The time since the last step."""
        self._time_s, self._to_go_s, self._pan_speed = -math.inf, 0.0, 0.0

    @property
    def knows_neck(self) -> bool:
        return self.pan.is_known and self.tilt.is_known

    @property
    def can_move_neck(self) -> bool:
        return self._takes_goals or self.knows_neck

    @property
    def _lag_s(self) -> float:
        return self._pose.settings.command_delay_s + SLACK_S

    def observe(self, time_s: float, open_loop: bool) -> None:
        """Move on to this time, and take account of the joint states."""
        elapsed_s = max(time_s - self._time_s, 0.0) if math.isfinite(self._time_s) else 0.0
        self.step_s = min(elapsed_s, max(self._elapsed_s, USUAL_STEP_S), LONGEST_STEP_S)
        self._elapsed_s = elapsed_s
        self.base_heading += self.base_speed * min(elapsed_s, BASE_TIMEOUT_S)
        for joint in self._joints:
            if time_s < self._time_s:
                joint.set_clock(time_s)
            if self._to_go_s:
                joint.move(time_s, (joint.goal - joint.angle) * min(elapsed_s / self._to_go_s, 1))
            joint.observe(time_s, self._lag_s, open_loop)
        self._time_s, self._to_go_s = time_s, max(self._to_go_s - elapsed_s, 0.0)

    def obey(self, request: Request | None, settings: TurnSettings) -> tuple[bool, Goal | None]:
        """Without a request, everything stops. Returns whether the neck moves, and any new goal to send it."""
        limits = (
            (math.radians(settings.min_pan_deg), math.radians(settings.max_pan_deg)),
            (-math.radians(settings.max_look_up_deg), math.radians(settings.max_look_down_deg)),
        )
        if request is None or not math.isfinite(request.pan + request.tilt + request.base_speed):
            request = Request(self.pan.angle, self.tilt.angle, 0.0)
        speed = math.radians(settings.max_speed_deg_s)
        most = min(math.radians(settings.max_base_speed_deg_s), speed - self._pan_speed * bool(self._to_go_s))
        self.base_speed = clamp(request.base_speed, -max(most, 0), max(most, 0))

        wanted = [
            one if joint.exists else 0.0 for one, joint in zip((request.pan, request.tilt), self._joints, strict=True)
        ]
        is_asked = wanted != [self.pan.angle, self.tilt.angle]
        goals = [clamp(one, *limit) for one, limit in zip(wanted, limits, strict=True)]
        speeds = speed - abs(self.base_speed), speed
        if not self._takes_goals:
            return is_asked and self.knows_neck and self._step(goals, speeds), None
        goal = self._plan(goals, limits, speeds) if is_asked or self._to_go_s else None
        return bool(self._to_go_s), goal

    def _step(self, goals: list[float], speeds: tuple[float, float]) -> bool:
        has_moved = False
        for joint, goal, speed in zip(self._joints, goals, speeds, strict=True):
            if step := clamp(goal - joint.angle, -speed * self.step_s, speed * self.step_s):
                joint.goal, has_moved = goal, True
                joint.move(self._time_s, step)
        return has_moved

    def _plan(
        self, goals: list[float], limits: tuple[tuple[float, float], ...], speeds: tuple[float, float]
    ) -> Goal | None:
        """A goal that takes long enough from anywhere that the neck may be, unless the running one still serves."""
        if not any(map(self._needs_new_goal, self._joints, goals)):
            return None
        if speeds[0] < speeds[1] / 2:  # The base leaves the neck at least half of the speed.
            speeds = speeds[1] / 2, speeds[1]
            self.base_speed = math.copysign(speeds[0], self.base_speed)
        ways = [
            joint.farthest_from(goal, limit, self._time_s, speeds[1], self._lag_s)
            for joint, goal, limit in zip(self._joints, goals, limits, strict=True)
        ]
        self._to_go_s = max(SHORTEST_GOAL_S, ways[0] / speeds[0], ways[1] / speeds[1])
        self._pan_speed = ways[0] / self._to_go_s
        for joint, goal in zip(self._joints, goals, strict=True):
            joint.goal = goal
            joint.move(self._time_s, 0.0)
        return Goal(goals[0], goals[1], self._to_go_s)

    def _needs_new_goal(self, joint: Joint, goal: float) -> bool:
        if not self._to_go_s:
            return abs(goal - joint.angle) > LEAST_MOVE
        way = joint.goal - joint.angle
        shared = min((goal - joint.angle) * math.copysign(1, way), abs(way))
        return abs(goal - joint.goal) > LEAST_MOVE and shared <= abs(way) * SHORTEST_GOAL_S / self._to_go_s


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
