"""What the head's motion does to hearing."""

import math

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.tracking.rotations import angle_apart

LAG_S = 0.06
"""The age of the sound behind a detection."""
BLUR = 1.5
"""The error of allowing for that lag, as a share of the allowance."""
STEADY = math.radians(0.75)
"""With less blur than this, a detection is reported as it is."""
QUICK = math.radians(35)
"""Radians a second. A faster turn is loud, and outpaces the model."""
RINGING_S = 0.3
"""How long after a quick turn a model may still be hearing the servos."""
FADE = math.radians(12)
"""A model's memory of directions falls to 1/e in this much of a quick turn."""


class Motion:
    """Where the head points, and how it has just moved."""

    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self.orientation: Array = np.eye(3)
        """The rotation from the head's frame to the fixed one."""
        self.restart()

    def restart(self) -> None:
        """The next orientation has nothing to do with the last."""
        self._lagged: Array | None = None
        self.heard_from: list[list[float]] = []
        """The orientation that the newest detections belong to."""
        self.blur = 0.0
        """The error in that, in radians."""
        self.quick_turn = 0.0
        """How much further than `QUICK` allows the ears turned in the last step."""
        self.turned_s = -math.inf
        """The time of the last quick turn."""
        self.is_rested = True

    @property
    def is_steady(self) -> bool:
        return self.blur < STEADY

    @property
    def retention(self) -> float:
        """The share of a model's memory of directions that still holds after the last step."""
        return math.exp(-self.quick_turn / FADE)

    def step(self, time_s: float, orientation: Array | None) -> None:
        """Without an orientation, the last one stands."""
        before = self.orientation
        self.orientation = now = before if orientation is None else np.array(orientation, float)
        if self._lagged is None:
            before = self._lagged = now
        self._lagged = now + (self._lagged - now) * (LAG_S / (LAG_S + self._period_s))
        self.heard_from, self.blur = self._lagged.tolist(), BLUR * angle_apart(now, self._lagged)
        self.quick_turn = max(math.dist(now[:, 1].tolist(), before[:, 1].tolist()) - QUICK * self._period_s, 0.0)
        if self.quick_turn:
            self.turned_s = time_s
        self.is_rested = time_s - self.turned_s > RINGING_S - 1e-3
