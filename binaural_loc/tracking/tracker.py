"""Give detections an identity and a place in the fixed frame."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.models.base import Detection
from binaural_loc.tracking.bearing import Bearing
from binaural_loc.tracking.track import Track
from binaural_loc.updates import Source

MOST_TRACKS = 8
LAG_S = 0.06
"""The age of the sound behind a peak that has just appeared."""
BLUR = 1.5
"""The error of allowing for that lag, as a share of the allowance."""
STEADY = math.radians(0.75)
SAME_PEAK = math.radians(6)
WALKING = math.radians(35)
LEFT_BEHIND = math.radians(4)
"""A peak that stays put while the head turns this much further than anyone walks is a memory, or the robot's noise."""
FADE = math.radians(12)
FRESH = 0.55
RENEWED_S = 0.15
"""Such a peak counts again once it has been fresh for this long after the turn."""
NEWCOMER = 0.15
"""How readily a detection starts a new track rather than continue one that fits no better than chance."""
KNOWN_S = 0.4
EVERY_S = 0.1
"""While nothing changes, beliefs are updated only this often. Successive detections share their evidence anyway."""


@dataclass(eq=False)
class _Peak:
    """One detection, followed from step to step in the head's frame."""

    detection: Detection
    lateral: float
    """Where it last moved to."""
    turned: float = 0.0
    """How far the head has outrun it since."""
    track: Track | None = None
    is_memory: bool = False
    fresh_s: float = 0.0


class Tracker:
    def __init__(self, period_s: float, memory_s: float, reports_all: bool = False) -> None:
        self._period_s, self._memory_s, self._reports_all = period_s, memory_s, reports_all
        self._ids = count(1)
        self.still_true = 1.0
        """The share of a model's memory of directions that is worth keeping after the last step's turn."""
        self.forget()

    def forget(self) -> None:
        self._tracks: list[Track] = []
        self._peaks: list[_Peak] = []
        self._heard_from: Array | None = None
        self._reported: list[Track] = []
        self._matched_s = self._turned_s = -math.inf

    def step(self, time_s: float, detections: list[Detection], orientation: Array) -> list[Source]:
        """`orientation` turns the head's frame into the fixed frame."""
        # Place the evidence by where the head pointed when it was heard.
        before = orientation if self._heard_from is None else self._heard_from
        move = (orientation - before) * (self._period_s / (LAG_S + self._period_s))
        self._heard_from = before + move
        rows, blur = self._heard_from.tolist(), BLUR * math.sqrt(np.vdot(move, move) / 2) * LAG_S / self._period_s
        is_steady = blur < STEADY
        outrun = math.hypot(*move[:, 1].tolist()) - WALKING * self._period_s
        self.still_true = math.exp(-max(outrun, 0.0) / FADE)

        # Set aside the peaks that a turn has left behind, and give each of the others a track.
        self._peaks = self._follow(detections, outrun)
        live = {peak: Bearing(peak.detection, rows, blur) for peak in self._peaks if not peak.is_memory}
        is_due = not is_steady or time_s - self._matched_s > EVERY_S - 1e-3
        if live and (is_due or not all(peak.track for peak in live)):
            self._match(live, time_s, outrun < 0)
        heard = {peak.track: bearing for peak, bearing in live.items() if peak.track and not peak.is_memory}

        # Models lose their talkers in a quick turn. Those are reported from their tracks for a moment more.
        if outrun > 0 and not self._reports_all:
            self._turned_s = time_s
        held = [track for track in self._reported if track not in heard and track.heard_s <= self._turned_s]
        self._reported = [track for track in heard if track.is_proven or self._reports_all]
        self._reported += [track for track in held if track.is_active(time_s)]
        return [track.source(time_s, heard.get(track), orientation, is_steady) for track in self._reported]

    def _follow(self, detections: list[Detection], outrun: float) -> list[_Peak]:
        old, peaks = self._peaks, []
        for detection in detections:
            gaps = [abs(peak.detection.lateral - detection.lateral) for peak in old]
            if min(gaps, default=math.inf) > SAME_PEAK:
                peaks.append(_Peak(detection, detection.lateral))
                continue
            peak = old.pop(gaps.index(min(gaps)))
            peak.detection = detection
            peak.turned = max(peak.turned + outrun, 0.0)
            peak.fresh_s = (peak.fresh_s + self._period_s) * (outrun < 0 and detection.freshness > FRESH)
            if abs(detection.lateral - peak.lateral) > SAME_PEAK or peak.fresh_s > RENEWED_S - 1e-3:
                peak.lateral, peak.turned = detection.lateral, 0.0
                if peak.is_memory:
                    peak.is_memory, peak.track = False, None
            elif peak.turned > LEFT_BEHIND and not self._reports_all:
                peak.is_memory = True
            peaks.append(peak)
        return peaks

    def _match(self, live: dict[_Peak, Bearing], time_s: float, is_calm: bool) -> None:
        """Continue tracks, best fits first, and start new ones for the peaks left over."""
        seconds, self._matched_s = min(time_s - self._matched_s, EVERY_S), time_s
        self._tracks = [track for track in self._tracks if time_s <= self._expiry_s(track)]
        pairs = []
        for peak, bearing in live.items():
            chance = NEWCOMER * float(bearing.fit.sum()) / len(bearing.fit)
            for track in self._tracks:
                score = float(track.expected(time_s) @ bearing.fit) / chance
                if score > 1 or (track is peak.track and is_calm):
                    weight = min(0.1 + track.voiced_s, 1.0) * (0.1 + peak.detection.freshness)
                    pairs.append((score * weight, peak, track))
        matches: dict[_Peak, Track] = {}
        for _, peak, track in sorted(pairs, key=lambda pair: -pair[0]):
            if peak not in matches and track not in matches.values():
                matches[peak] = track

        for peak, bearing in live.items():
            if peak in matches:
                is_new, peak.track = peak.track is None, matches[peak]
                peak.track.hear(bearing, time_s, EVERY_S if is_new else seconds, is_calm)
            elif peak.track in matches.values() and peak.detection.freshness < FRESH and not self._reports_all:
                peak.is_memory = True  # Its talker has moved on to a fresher peak.
            else:
                peak.track = self._start(bearing, time_s, is_calm)

    def _expiry_s(self, track: Track) -> float:
        """A brief sound is forgotten sooner."""
        return track.heard_s + 2 * EVERY_S + self._memory_s * min(track.voiced_s / KNOWN_S, 1.0) ** 2

    def _start(self, bearing: Bearing, time_s: float, is_calm: bool) -> Track:
        if len(self._tracks) == MOST_TRACKS:
            self._tracks.remove(min(self._tracks, key=self._expiry_s))
        self._tracks.append(Track(next(self._ids), bearing, time_s, is_calm))
        return self._tracks[-1]
