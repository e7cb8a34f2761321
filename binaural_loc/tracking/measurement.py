"""A detection as a measurement in the fixed frame: a direction in front of the ears, and one behind."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import FRONT, POLARS
from binaural_loc.tracking.belief import COMPASS
from binaural_loc.updates import Detection

HEIGHT_SPREAD = 0.45
"""Most mouths are near the horizon: this is the sine of a typical elevation."""
AHEAD_STD = math.radians(3.0)
SIDE_STD = math.radians(12.0)
"""What a model cannot know about its own error: a wrong head costs little ahead, and much at the sides."""
OUTLIERS = 0.05
"""The likelihood of a talker far from both directions, against 1 at them."""
INDEPENDENCE_S = 0.15
"""Successive detections share their evidence. Only those this far apart count in full."""


class Side(NamedTuple):
    """The best direction on one side of the ears."""

    direction: tuple[float, float, float]
    """In the head's frame."""
    azimuth: float
    elevation: float
    """These two are in the fixed frame."""
    azimuth_std: float
    elevation_std: float


class Measurement:
    """It is made for every detection, so it works in plain floats and computes only what is asked for."""

    def __init__(self, detection: Detection, orientation: list[list[float]], blur: float) -> None:
        """`orientation` is where the head pointed while the evidence was heard, give or take `blur` radians."""
        self.detection, self._orientation, self._blur = detection, orientation, blur
        self._across, self._around = across, around = math.sin(detection.lateral), math.cos(detection.lateral)
        forward, left, up = orientation[2]
        rows = _ring_weights(round(20 * across * left), round(20 * around * forward), round(20 * around * up))
        self._moments: list[float] = rows.dot(detection.polar_probability).tolist()
        self.front_probability = self._moments[6]
        self.forward = orientation[0][0], orientation[1][0]
        self._fit: Array | None = None

    def side(self, is_front: bool) -> Side:
        mass, ahead, above = self._moments[:3] if is_front else self._moments[3:6]
        ahead += 1e-9 if is_front else -1e-9  # A side with no probability still has a direction: level.
        length, across, around = math.hypot(ahead, above), self._across, self._around
        ahead, above, lateral_std = ahead / length, above / length, self.detection.lateral_std
        x, y, z = [(a * ahead + c * above) * around + b * across for a, b, c in self._orientation]
        level, polar_std = math.hypot(x, y), math.sqrt(max(2 - 2 * length / (mass + 1e-9), 1e-3))
        # Along the cone, an error in the polar angle moves the azimuth too: most at mid lateral angles, and high up.
        slide = across * around * polar_std * math.hypot(above, 0.7 * polar_std)
        return Side(
            (around * ahead, across, around * above),
            math.atan2(y, x),
            math.atan2(z, level),
            math.hypot(lateral_std, slide) / max(level, 0.3),
            math.hypot(around * polar_std, lateral_std * above),
        )

    @property
    def fit(self) -> Array:
        """How well a talker at each of `belief.AZIMUTHS` explains the detection: a von Mises bump on each side."""
        if self._fit is None:
            variance = self._blur**2 + AHEAD_STD**2 + (SIDE_STD * self._across**2) ** 2
            bumps = [(1 / (side.azimuth_std**2 + variance), side.azimuth) for side in map(self.side, (True, False))]
            front, back = np.array([(k * math.cos(at), k * math.sin(at), -k) for k, at in bumps]).dot(_COMPASS)
            self._fit = np.exp(np.maximum(np.maximum(front, back), -30), dtype=np.float32)
        return self._fit

    def likelihood(self, seconds: float) -> Array:
        """What this step adds to what earlier ones said."""
        return (self.fit + OUTLIERS) ** min(self.detection.freshness * seconds / INDEPENDENCE_S, 1.0)


_COMPASS = np.vstack([COMPASS, np.ones(COMPASS.shape[1])])
_RING = np.stack([np.ones_like(POLARS), np.cos(POLARS), np.sin(POLARS)])


@lru_cache(maxsize=256)
def _ring_weights(*twentieths: int) -> Array:
    """Rows that take a cone's probabilities to each side's mass and mean, favouring the horizon, and to `FRONT`'s sum.

    The arguments give the height of the cone's points: a constant, and the shares of the polar cosine and sine.
    """
    weighted = _RING / (1 + (np.dot(twentieths, _RING) / 20 / HEIGHT_SPREAD) ** 2) ** 3
    return np.vstack([weighted * FRONT, weighted * ~FRONT, FRONT])
