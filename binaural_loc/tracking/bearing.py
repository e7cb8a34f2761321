"""One detection, carried into the fixed frame: a direction in front of the ears, and one behind."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import POLARS
from binaural_loc.models.base import FRONT, Detection
from binaural_loc.tracking.belief import COMPASS

_RING = np.stack([np.ones_like(POLARS), np.cos(POLARS), np.sin(POLARS)])
_SIDE_MOMENTS = np.concatenate([_RING * FRONT, _RING * ~FRONT])

HEIGHT_SPREAD = 0.45
"""Most mouths are near the horizon: this is the sine of a typical elevation."""
AHEAD_STD = math.radians(2.0)
SIDE_STD = math.radians(8.0)
"""What a model cannot know about its own error: a wrong head costs little ahead, and much at the sides."""
OUTLIERS = 0.02
"""The likelihood of a talker far from both directions, against 1 at them."""
INDEPENDENCE_S = 0.1
"""Successive detections share their evidence. Only those this far apart count in full."""


@dataclass(frozen=True)
class Side:
    """The best direction on one side of the ears, in the fixed frame."""

    azimuth: float
    elevation: float
    azimuth_std: float
    elevation_std: float


class Bearing:
    def __init__(self, detection: Detection, orientation: Array, blur: float) -> None:
        """`orientation` is where the head pointed while the evidence was heard, give or take `blur` radians."""
        self.detection = detection
        across, around = math.sin(detection.lateral), math.cos(detection.lateral)
        forward_z, left_z, up_z = orientation[2].tolist()
        heights = np.dot((across * left_z, around * forward_z, around * up_z), _RING)
        weights = (detection.polar_probability + 1e-9) / (HEIGHT_SPREAD**2 + heights * heights) ** 3
        moments = (_SIDE_MOMENTS @ weights).tolist()
        self.front, self.back = (_side(detection, orientation, *moments[at : at + 3]) for at in (0, 3))
        self._variance = blur**2 + AHEAD_STD**2 + (SIDE_STD * across**2) ** 2

    @cached_property
    def fit(self) -> Array:
        """How well a talker at each of `belief.AZIMUTHS` explains the detection: a von Mises bump on each side."""
        bumps = [(1 / (side.azimuth_std**2 + self._variance), side.azimuth) for side in (self.front, self.back)]
        rows = np.array([(k * math.cos(at), k * math.sin(at), k) for k, at in bumps], np.float32)
        front, back = np.exp(np.maximum(rows[:, :2] @ COMPASS - rows[:, 2:], -30))
        return np.asarray(np.maximum(front, back))

    def likelihood(self, seconds: float) -> Array:
        """What this step adds to what earlier ones said."""
        return (self.fit + OUTLIERS) ** min(self.detection.freshness * seconds / INDEPENDENCE_S, 1.0)


def _side(detection: Detection, orientation: Array, mass: float, ahead: float, above: float) -> Side:
    across, around, length = math.sin(detection.lateral), math.cos(detection.lateral), math.hypot(ahead, above)
    x, y, z = np.dot(orientation, (around * ahead / length, across, around * above / length)).tolist()
    elevation = math.atan2(z, math.hypot(x, y))
    polar_std = math.sqrt(max(2 - 2 * length / mass, 1e-3))
    # Along the cone, an error in the polar angle moves the azimuth too: most at mid lateral angles, and high up.
    slide = abs(across) * around * polar_std * math.hypot(above / length, 0.7 * polar_std)
    azimuth_std = math.hypot(detection.lateral_std, slide) / max(math.cos(elevation), 0.3)
    return Side(
        math.atan2(y, x), elevation, azimuth_std, math.hypot(around * polar_std, detection.lateral_std * above / length)
    )
