"""One talker, followed through time."""

import math
from functools import lru_cache

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.tracking.bearing import OUTLIERS, Bearing
from binaural_loc.tracking.belief import CELL, CELLS, COMPASS, Belief
from binaural_loc.updates import Source

SUREST_CUE = 0.98
"""The most that the head's own cues can say about front and back, so that motion can overrule them."""
SHARPER, LONGEST_LOG_ODDS = 2.0, 6.5
TOSS_UP = 0.05
"""Odds this near to even are reported as even, and as in front, so that the azimuth does not flicker."""
COAST_S = 0.25
ACTIVE_S = 0.8
"""A talker unheard for longer than this has paused."""
JUMP = 1e-4
"""The probability, at each hearing, that the talker is somewhere else altogether. It lets a mistake heal."""
STAND_IN = 0.3
"""The same after a pause, when it may be someone else who speaks."""
_OFFSETS = np.arange(CELLS) - CELLS // 2


class Track:
    def __init__(self, identity: int, bearing: Bearing, time_s: float, proofs_due: int) -> None:
        self.id, self.proofs_due = identity, proofs_due
        self.heard_s = self._time_s = time_s
        self.voiced_s = 0.0
        """How long the voice has sounded, all told."""
        self._belief = Belief(bearing.fit + OUTLIERS**2)
        self._bearing = bearing
        self._moved: float | None = None

    def expected(self, time_s: float) -> Array:
        """The probability of each azimuth. It moves on in steps of `COAST_S`, which saves time."""
        while time_s - self._time_s > COAST_S:
            self._belief.advance(COAST_S)
            self._time_s += COAST_S
        return self._belief.azimuths

    def is_active(self, time_s: float) -> bool:
        return time_s - self.heard_s < ACTIVE_S

    def hear(self, bearing: Bearing, time_s: float, seconds: float) -> None:
        self._belief.advance(time_s - self._time_s)
        self._belief.weigh(bearing.likelihood(seconds), JUMP if self.is_active(time_s) else STAND_IN)
        self.heard_s = self._time_s = time_s
        self._bearing, self._moved = bearing, None
        self.voiced_s += seconds * bearing.detection.freshness

    def source(self, time_s: float, bearing: Bearing | None, orientation: Array, is_steady: bool) -> Source:
        """The talker as seen from a head that points this way. Without a `bearing`, they are not heard just now."""
        is_direct = is_steady and bearing is not None
        bearing = bearing or self._bearing
        detection, in_front = bearing.detection, _in_front(*orientation[:2, 0].tolist())
        # Motion and the head's cues are weighed only here: the cues' error is the same each step, and must not add up.
        cue = min(max(bearing.front_probability, 1 - SUREST_CUE), SUREST_CUE)
        if is_direct:
            if self._moved is None:
                self._moved = _calibrated(float(self._belief.azimuths @ in_front))
            front_probability = _settled(self._moved * cue / (self._moved * cue + (1 - self._moved) * (1 - cue)))
            side = bearing.side(front_probability >= 0.5)
            (x, y, z), azimuth_std = side.direction, side.azimuth_std
        else:  # The detection lags behind the turn, but the belief does not.
            was_in_front = _in_front(*bearing.forward)
            azimuths = self.expected(time_s) * (1 - cue + (2 * cue - 1) * was_in_front)
            front_probability = _settled(float(azimuths @ in_front / azimuths.sum()))
            azimuths *= in_front if front_probability >= 0.5 else 1 - in_front
            peak = int((azimuths * (1 + TOSS_UP * 4 * was_in_front)).argmax())
            azimuth, spread = _moments(azimuths, peak)
            side = bearing.side(bool(was_in_front[peak] >= 0.5))
            x, y, z = (from_azimuth_elevation(azimuth, side.elevation) @ orientation).tolist()
            azimuth_std, self._moved = max(side.azimuth_std, spread), None
        if not detection.knows_elevation:
            x, z = math.hypot(x, z), 0.0
        return Source(
            id=self.id,
            azimuth_deg=math.degrees(math.atan2(y, abs(x) if front_probability >= 0.5 else -abs(x))),
            elevation_deg=math.degrees(math.atan2(z, math.hypot(x, y))) if detection.knows_elevation else None,
            confidence=float(detection.confidence),
            front_probability=front_probability,
            azimuth_std_deg=math.degrees(azimuth_std),
            elevation_std_deg=math.degrees(side.elevation_std) if detection.knows_elevation else None,
        )


@lru_cache(maxsize=4)
def _in_front(x: float, y: float) -> Array:
    """How much of each azimuth's cell lies in front of a head that faces this way."""
    return np.asarray(0.5 + 0.5 * np.tanh(np.dot((x, y), COMPASS) * (2 / CELL)), np.float32)


def _calibrated(probability: float) -> float:
    """The belief hedges, to be safe from outliers. Measured, its modest odds are surer than that, and its long less."""
    log_odds = math.log(max(probability, 1e-6) / max(1 - probability, 1e-6))
    return 1 / (1 + math.exp(-LONGEST_LOG_ODDS * math.tanh(SHARPER * log_odds / LONGEST_LOG_ODDS)))


def _settled(front_probability: float) -> float:
    return 0.5 if abs(front_probability - 0.5) < TOSS_UP else min(max(front_probability, 0.0), 1.0)


def _moments(probabilities: Array, peak: int) -> tuple[float, float]:
    """The mean azimuth near a peak, and the spread of all azimuths round it. A rival peak makes that large."""
    around = probabilities.take(peak + _OFFSETS, mode="wrap") + 1e-20
    near = around * (abs(_OFFSETS) <= 12)
    mean = float(near @ _OFFSETS / near.sum())
    return (peak + mean) * CELL, math.sqrt(around @ (_OFFSETS - mean) ** 2 / around.sum()) * CELL
