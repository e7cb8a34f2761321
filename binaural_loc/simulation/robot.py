"""A robot in a room. Its ears hear from wherever its head points, and its servos lag and whine."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import fft

from binaural_loc.arrays import RATE, Array
from binaural_loc.attention.guard import Goal
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.simulation.ears import TAPS, Ears
from binaural_loc.simulation.filters import BLOCK, convolve, mix_long, power, unit_power
from binaural_loc.simulation.rooms import Room
from binaural_loc.simulation.synthetic import Rng, motor
from binaural_loc.tracking.rotations import from_pan_tilt

STEP_S = BLOCK / RATE
COMMAND_DELAY_S = 0.075
SERVO_LAG_S = 0.03
"""The time constant with which a joint closes on its command."""
LOUD_SPEED = math.radians(120)
HEADROOM = 0.03


@dataclass(frozen=True)
class Emitter:
    """A talker or a machine. Angles are radians, in the frame that the robot starts in."""

    sound: Array
    """Dry, at `arrays.RATE`, as loud as it is to be at the ears at the start. It repeats."""
    azimuth: float
    elevation: float = 0.0
    distance_m: float = 1.5
    """As far as the walls allow."""
    speed: float = 0.0
    """Radians a second round the robot."""
    carrier: Literal["", "base", "head"] = ""
    """The part of the robot that it rides on, if any."""

    def direction(self, time_s: float) -> Array:
        return from_azimuth_elevation(self.azimuth + self.speed * time_s, self.elevation)


class Robot:
    """A pan-tilt head on a base that turns. Angles are radians, signed by REP-103."""

    def __init__(
        self, ears: Ears, room: Room, emitters: Sequence[Emitter], ambience: Array, rng: Rng, servo_db: float = -10
    ) -> None:
        """`ambience` is (ears, samples), and repeats. `servo_db` is against unit power, at `LOUD_SPEED`."""
        self.emitters = emitters
        self.pan = self.tilt = self.base_heading = 0.0
        self._paths = [_Path(ears, room, emitter, int(rng.integers(2**32))) for emitter in emitters]
        self._ambience = ambience
        below = ears.responses[ears.nearest(from_azimuth_elevation(rng.uniform(0, 2 * np.pi), -1.0))]
        self._whine = 10 ** (servo_db / 20) * unit_power(convolve(motor(rng, 2 * RATE), below[:, None]))
        self._goals, self._base_speeds = deque[tuple[float, Goal]](), deque[tuple[float, float]]()
        self._goal, self._from, self._goal_s, self._base_speed = Goal(0.0, 0.0, 0.0), (0.0, 0.0), 0.0, 0.0
        self._steps, self._loudness = 0, 0.0

    @property
    def time_s(self) -> float:
        return self._steps * STEP_S

    @property
    def orientation(self) -> Array:
        """The rotation from the head's frame to the one that the robot started in."""
        return from_pan_tilt(self.base_heading + self.pan, self.tilt)

    def command(self, pan: float, tilt: float, base_speed: float) -> None:
        """As to servos that take positions, which go there as fast as they can."""
        self.follow(Goal(pan, tilt, 0.0))
        self.drive(base_speed)

    def follow(self, goal: Goal) -> None:
        """As to a `JointTrajectoryController` with its defaults, which starts each goal from the measured position."""
        self._goals.append((self.time_s + COMMAND_DELAY_S, goal))

    def drive(self, base_speed: float) -> None:
        self._base_speeds.append((self.time_s + COMMAND_DELAY_S, base_speed))

    def listen(self, seconds: float) -> Array:
        """Let time pass, in whole `STEP_S`. Returns what the ears hear: float32, (frames, 2), at `arrays.RATE`."""
        blocks = [self._step() for _ in range(max(round(seconds / STEP_S), 1))]
        return np.ascontiguousarray(HEADROOM * np.concatenate(blocks, 1).T, np.float32)

    def move(self) -> tuple[float, float, float]:
        """Let one `STEP_S` pass in silence. Returns how far pan, tilt and the base have turned."""
        while self._goals and self._goals[0][0] <= self.time_s + STEP_S / 2:
            self._goal, self._from, self._goal_s = self._goals.popleft()[1], (self.pan, self.tilt), 0.0
        while self._base_speeds and self._base_speeds[0][0] <= self.time_s + STEP_S / 2:
            self._base_speed = self._base_speeds.popleft()[1]
        self._goal_s += STEP_S
        done, goal = self._goal_s / max(self._goal.duration_s, self._goal_s), self._goal
        pan, tilt = (old + done * (new - old) for old, new in zip(self._from, (goal.pan, goal.tilt), strict=True))
        share = 1 - math.exp(-STEP_S / SERVO_LAG_S)
        moves = share * (pan - self.pan), share * (tilt - self.tilt), self._base_speed * STEP_S
        self.pan, self.tilt, self.base_heading = self.pan + moves[0], self.tilt + moves[1], self.base_heading + moves[2]
        self._steps += 1
        return moves

    def _step(self) -> Array:
        samples, moves = self._steps * BLOCK + np.arange(BLOCK), self.move()
        # The sound of this step is heard from half-way through its motion.
        midway = from_pan_tilt(self.base_heading + self.pan - (moves[0] + moves[2]) / 2, self.tilt - moves[1] / 2)
        loudness = math.sqrt(sum(map(abs, moves)) / STEP_S / LOUD_SPEED)
        heard = self._whine.take(samples % self._whine.shape[1], 1) * np.linspace(self._loudness, loudness, BLOCK)
        heard += self._ambience.take(samples % self._ambience.shape[1], 1)
        for path in self._paths:
            heard += path.hear(samples, midway, from_pan_tilt(self.base_heading - moves[2] / 2))
        self._loudness = loudness
        return np.asarray(heard)


class _Path:
    """The way from one emitter to the ears, remade whenever either has moved."""

    def __init__(self, ears: Ears, room: Room, emitter: Emitter, seed: int) -> None:
        self._ears, self._room, self._emitter, self._seed = ears, room, emitter, seed
        response = self._response(emitter.direction(0), np.eye(3))
        # Heads and rooms colour a sound, so its level at the ears is set by listening to it once.
        self._gain = math.sqrt(power(emitter.sound) / (power(mix_long(emitter.sound[None], response[None])) + 1e-20))
        self._size = fft.next_fast_len(response.shape[1] + BLOCK, real=True)
        self._ringing = np.zeros((2, self._size), np.float32)
        self._made_for = np.zeros((4, 3))

    def hear(self, samples: Array, orientation: Array, base: Array) -> Array:
        dry = (self._gain * self._emitter.sound[samples % len(self._emitter.sound)]).astype(np.float32)
        if dry.any():
            carrier = {"": np.eye(3), "base": base, "head": orientation}[self._emitter.carrier]
            direction = carrier @ self._emitter.direction(samples.mean() / RATE)
            placing = np.vstack([direction, orientation])
            if abs(placing - self._made_for).max() > math.radians(0.5):
                self._made_for, self._spectrum = placing, fft.rfft(self._response(direction, orientation), self._size)
            self._ringing += fft.irfft(fft.rfft(dry, self._size) * self._spectrum, self._size)
        heard = self._ringing[:, :BLOCK]
        self._ringing = np.concatenate([self._ringing[:, BLOCK:], np.zeros_like(heard)], 1)
        return heard

    def _response(self, direction: Array, orientation: Array) -> Array:
        ears, room = self._ears, replace(self._room, facing=self._room.facing @ orientation)
        towards = self._room.facing @ direction
        source = towards * min(self._emitter.distance_m, 0.9 * room.reach(towards))
        # One seed gives one tail, so that only what has a direction changes as the head turns.
        response = room.reverberation(ears, source, np.random.default_rng(self._seed))
        response[:, :TAPS] += ears.responses[ears.nearest(direction @ orientation)]
        return response
