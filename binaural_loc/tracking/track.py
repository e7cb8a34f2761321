"""One talker, followed through time."""

import math

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.tracking.bearing import OUTLIERS, Bearing
from binaural_loc.tracking.belief import AZIMUTHS, CELL, COMPASS, Belief
from binaural_loc.updates import Source

SUREST_CUE = 0.98
"""The most that the head's own cues can say about front and back, so that motion can overrule them."""
TOSS_UP = 0.05
"""Odds this near to even are reported as even, and as in front, so that the azimuth does not flicker."""
_NEAR_PEAK = np.arange(-12, 13)


class Track:
    def __init__(self, identity: int, bearing: Bearing, time_s: float) -> None:
        self.id = identity
        self.heard_s = self.time_s = time_s
        self.voiced_s = 0.0
        """How long the voice has sounded, all told."""
        self.belief = Belief(bearing.fit + OUTLIERS**2)
        self._bearing = bearing

    def advance(self, time_s: float) -> None:
        if time_s > self.time_s:
            self.belief.advance(time_s - self.time_s)
            self.time_s = time_s

    def hear(self, bearing: Bearing, time_s: float, seconds: float) -> None:
        self.advance(time_s)
        self.belief.weigh(bearing.likelihood(seconds))
        self.heard_s, self._bearing = time_s, bearing
        self.voiced_s += seconds * bearing.detection.freshness

    def source(self, orientation: Array, blur: float, is_steady: bool) -> Source:
        """The talker as seen from a head that points this way."""
        detection = self._bearing.detection
        # Motion and the head's cues are weighed only here: the cues' error is the same each step, and must not add up.
        in_front = 0.5 + 0.5 * np.tanh(np.dot(orientation[:2, 0] * (2 / CELL), COMPASS))
        moved = min(max(float(self.belief.azimuths @ in_front), 1e-6), 1 - 1e-6)
        cue = min(max(detection.front_probability, 1 - SUREST_CUE), SUREST_CUE)
        front_probability = moved * cue / (moved * cue + (1 - moved) * (1 - cue))
        if abs(front_probability - 0.5) < TOSS_UP:
            front_probability = 0.5
        is_front = front_probability >= 0.5
        side = self._bearing.front if is_front else self._bearing.back

        azimuth, azimuth_std = side.azimuth, side.azimuth_std
        if not is_steady:  # The detection lags behind the turn, but the belief does not.
            azimuth, spread = _peak(self.belief.azimuths * (in_front if is_front else 1 - in_front))
            azimuth_std = math.hypot(azimuth_std, min(spread, blur))
        level = math.cos(side.elevation)
        fixed = (level * math.cos(azimuth), level * math.sin(azimuth), math.sin(side.elevation))
        x, y, z = np.dot(fixed, orientation).tolist()
        if not detection.knows_elevation:
            x, z = math.hypot(x, z), 0.0
        return Source(
            id=self.id,
            azimuth_deg=math.degrees(math.atan2(y, abs(x) if is_front else -abs(x))),
            elevation_deg=math.degrees(math.atan2(z, math.hypot(x, y))) if detection.knows_elevation else None,
            confidence=float(detection.confidence),
            front_probability=front_probability,
            azimuth_std_deg=math.degrees(azimuth_std),
            elevation_std_deg=math.degrees(side.elevation_std) if detection.knows_elevation else None,
        )


def _peak(probabilities: Array) -> tuple[float, float]:
    """The mean azimuth round the likeliest one, and its standard deviation."""
    peak = int(probabilities.argmax())
    near = probabilities.take(peak + _NEAR_PEAK, mode="wrap") + 1e-20
    total = float(near.sum())
    mean, square = float(near @ _NEAR_PEAK) / total, float(near @ _NEAR_PEAK**2) / total
    return float(AZIMUTHS[peak] + mean * CELL), math.sqrt(max(square - mean**2, 0)) * CELL
