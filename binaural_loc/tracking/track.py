"""One talker, followed through time."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.tracking.belief import CELL, CELLS, COMPASS, Belief
from binaural_loc.tracking.measurement import INDEPENDENCE_S, OUTLIERS, Measurement
from binaural_loc.tracking.motion import Motion
from binaural_loc.updates import Detection, Source, Talker, TrackState

SHARPENING, LONGEST_LOG_ODDS = 2.0, 6.5
"""A belief allows for outliers, so its odds of front against back are too modest. These calibrate them."""
TOSS_UP = 0.05
"""Odds this near to even are reported as even, and as in front, so that the azimuth does not flicker."""
PREDICTION_STEP_S = 0.25
LONGEST_PREDICTION_S = 12.0
"""Someone who is silent for longer is expected where they were by then. Spreading further, they would match anyone."""
ACTIVE_S = 0.8
"""A talker unheard for longer than this has paused."""
LEAST_TO_COAST_S = 0.15
"""A talker who has been heard for less, since their last pause, may have been the start of the servos."""
FRESH = 0.55
"""A detection this fresh is a sound of the present, and no memory of the servos."""
FIXED_IN_ROOM = math.radians(15)
"""Nothing on the robot stays with one track through this much of a quick turn."""
JUMP = 1e-4
"""The probability, at each hearing, that the talker is somewhere else altogether. It lets a mistake heal."""
JUMP_AFTER_PAUSE = 0.3
"""The same after a pause, when it may be someone else who speaks."""
_OFFSETS = np.arange(CELLS) - CELLS // 2


class Track:
    """It is tentative until it is known to be no noise of the robot's, confirmed while it is heard, and then silent."""

    def __init__(self, identity: int, measurement: Measurement, time_s: float) -> None:
        self.id = identity
        self.heard_s = self._time_s = self._began_s = time_s
        self.voiced_s = 0.0
        """How long the voice has sounded, all told."""
        self.peak: Detection | None = None
        """Its detection in the last step, if it had one."""
        self._belief, self._measurement = Belief(measurement.fit + OUTLIERS**2), measurement
        self._standing = self._belief.standing
        self._is_confirmed, self._turned = False, 0.0
        self._front_by_motion: float | None = None
        self._talker: Talker | None = None

    def predicted(self, time_s: float) -> Array:
        """The probability of each azimuth. It moves on in coarse steps, which saves time."""
        while min(time_s, self.heard_s + LONGEST_PREDICTION_S) - self._time_s > PREDICTION_STEP_S:
            self._belief.advance(PREDICTION_STEP_S)
            self._time_s += PREDICTION_STEP_S
        return self._belief.azimuths

    def is_active(self, time_s: float) -> bool:
        return time_s - self.heard_s < ACTIVE_S

    def stays_put(self, time_s: float) -> float:
        """From 0 to 1: how surely a voice elsewhere is another's, since this talker stood still or paused long ago."""
        if self.is_active(time_s):
            return 0.0
        return max(self._standing**4, min((time_s - self.heard_s) / LONGEST_PREDICTION_S, 1.0) ** 2)

    def update(self, time_s: float, measurement: Measurement, seconds: float | None) -> None:
        """`seconds` is the time since the same peak was last counted, or None for a new peak."""
        seconds, is_active = INDEPENDENCE_S if seconds is None else seconds, self.is_active(time_s)
        if self._talker and self._talker.state is TrackState.SILENT:
            self._is_confirmed, self._turned, self._began_s = False, 0.0, time_s
        self._belief.advance(min(time_s - self._time_s, PREDICTION_STEP_S))
        self._belief.weigh(measurement.likelihood(seconds), JUMP if is_active else JUMP_AFTER_PAUSE)
        self.heard_s = self._time_s = time_s
        self._standing = self._belief.standing
        self._measurement, self._front_by_motion = measurement, None
        self.voiced_s += seconds * measurement.detection.freshness

    def report(self, time_s: float, measurement: Measurement | None, motion: Motion, confirms_all: bool) -> Talker:
        """The talker after this step, in which they were heard or not."""
        was_heard, self.peak = self.peak is not None, measurement.detection if measurement else None
        if self.peak:
            self._turned = 0.0 if motion.is_rested else self._turned + motion.quick_turn
            is_new_sound = self.peak.freshness > FRESH or not was_heard
            self._is_confirmed |= confirms_all or (motion.is_rested and is_new_sound) or self._turned > FIXED_IN_ROOM
            state = TrackState.CONFIRMED if self._is_confirmed else TrackState.TENTATIVE
        else:  # Models lose their talkers in a quick turn, so those coast for a moment.
            is_lost = self._began_s + LEAST_TO_COAST_S <= self.heard_s <= motion.turned_s and self.is_active(time_s)
            coasts = is_lost and not confirms_all and self._talker and self._talker.is_speaking
            state = TrackState.CONFIRMED if coasts else TrackState.SILENT
        if self._talker is None or state is not TrackState.SILENT:
            self._talker = Talker(state, self._source(time_s, measurement, motion), motion.orientation, self.peak)
        elif self._talker.state is not state:
            self._talker = replace(self._talker, state=state, detection=None)
        return self._talker

    def _source(self, time_s: float, measurement: Measurement | None, motion: Motion) -> Source:
        is_direct, orientation = motion.is_steady and measurement is not None, motion.orientation
        measurement = measurement or self._measurement
        detection, in_front = measurement.detection, _in_front(*orientation[:2, 0].tolist())
        # Motion and the head's cues are weighed only here: the cues' error is the same each step, and must not add up.
        cue = min(max(measurement.front_probability, 1e-6), 1 - 1e-6)
        if is_direct:
            if self._front_by_motion is None:
                self._front_by_motion = _calibrated(float(self._belief.azimuths @ in_front))
            moved = self._front_by_motion
            front_probability = _even_if_close(moved * cue / (moved * cue + (1 - moved) * (1 - cue)))
            side = measurement.side(front_probability >= 0.5)
            (x, y, z), azimuth_std = side.direction, side.azimuth_std
        else:  # The detection lags behind the turn, but the belief does not.
            was_in_front = _in_front(*measurement.forward)
            azimuths = self.predicted(time_s) * (1 - cue + (2 * cue - 1) * was_in_front)
            front_probability = _even_if_close(float(azimuths @ in_front / azimuths.sum()))
            azimuths *= in_front if front_probability >= 0.5 else 1 - in_front
            peak = int((azimuths * (1 + TOSS_UP * 4 * was_in_front)).argmax())
            azimuth, spread = _moments(azimuths, peak)
            side = measurement.side(bool(was_in_front[peak] >= 0.5))
            x, y, z = (from_azimuth_elevation(azimuth, side.elevation) @ orientation).tolist()
            azimuth_std, self._front_by_motion = max(side.azimuth_std, spread), None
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
    log_odds = math.log(max(probability, 1e-6) / max(1 - probability, 1e-6))
    return 1 / (1 + math.exp(-LONGEST_LOG_ODDS * math.tanh(SHARPENING * log_odds / LONGEST_LOG_ODDS)))


def _even_if_close(front_probability: float) -> float:
    return 0.5 if abs(front_probability - 0.5) < TOSS_UP else min(max(front_probability, 0.0), 1.0)


def _moments(probabilities: Array, peak: int) -> tuple[float, float]:
    """The mean azimuth near a peak, and the spread of all azimuths round it. A rival peak makes that large."""
    around = probabilities.take(peak + _OFFSETS, mode="wrap") + 1e-20
    near = around * (abs(_OFFSETS) <= 12)
    mean = float(near @ _OFFSETS / near.sum())
    return (peak + mean) * CELL, math.sqrt(around @ (_OFFSETS - mean) ** 2 / around.sum()) * CELL
