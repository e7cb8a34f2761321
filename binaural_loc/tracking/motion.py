"""What the head's motion does to hearing."""

import math

import numpy as np

from binaural_loc.arrays import Array

LAG_S = 0.06
"""The age of the sound behind a peak that has just appeared."""
BLUR = 1.5
"""The error of allowing for that lag, as a share of the allowance."""
STEADY = math.radians(0.75)
QUICK = math.radians(35)
"""Radians a second. Nobody walks round the head faster, so a peak that keeps up with such a turn is no talker."""
RINGING_S = 0.3
"""How long after a quick turn a model may still be hearing the servos."""
FADE = math.radians(12)
"""A model's memory of directions falls to 1/e in this much of a quick turn."""


class Motion:
    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._last: tuple[Array, list[float]] | None = None
        self.heard_from: list[list[float]] = []
        """The orientation that the newest evidence belongs to."""
        self.blur = 0.0
        """The error in that, in radians."""
        self.outrun = 0.0
        """How much further than `QUICK` allows the ears turned in the last step."""
        self.turned_s = -math.inf
        self.is_rested = True

    @property
    def is_steady(self) -> bool:
        return self.blur < STEADY

    @property
    def still_true(self) -> float:
        """The share of a model's memory of directions that is worth keeping after the last step."""
        return math.exp(-self.outrun / FADE)

    def step(self, time_s: float, orientation: Array) -> None:
        ear_axis = orientation[:, 1].tolist()
        heard_from, last_axis = self._last or (orientation, ear_axis)
        lag = (orientation - heard_from) * (LAG_S / (LAG_S + self._period_s))
        self._last = orientation - lag, ear_axis
        self.heard_from, self.blur = self._last[0].tolist(), BLUR * math.sqrt(np.vdot(lag, lag) / 2)
        self.outrun = max(math.dist(ear_axis, last_axis) - QUICK * self._period_s, 0.0)
        if self.outrun:
            self.turned_s = time_s
        self.is_rested = time_s - self.turned_s > RINGING_S - 1e-3
