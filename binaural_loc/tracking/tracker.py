"""Give detections an identity and a place in the fixed frame."""

import math
from dataclasses import dataclass
from itertools import count

from binaural_loc.arrays import Array
from binaural_loc.models.base import Detection
from binaural_loc.tracking.bearing import INDEPENDENCE_S, Bearing
from binaural_loc.tracking.motion import Motion
from binaural_loc.tracking.track import Track
from binaural_loc.updates import Source

MOST_TRACKS = 8
SAME_PEAK = math.radians(6)
LEFT_BEHIND = math.radians(1)
"""A peak that stays put while a quick turn outruns it by this much is a memory, or the robot's own noise."""
FRESH = 0.55
"""Such a peak counts again when it is this fresh after the head has rested."""
PROOFS = 2
"""A voice that starts during a turn may be the servos. It is reported once this many more peaks agree with it."""
NEWCOMER = 0.15
"""How readily a detection starts a new track rather than continue one that fits no better than chance."""
KNOWN_S = 0.4
"""A voice that has sounded this long is remembered for the whole of `memory_s`."""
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


class Tracker:
    def __init__(self, period_s: float, memory_s: float, reports_all: bool = False) -> None:
        self._period_s, self.memory_s, self._reports_all = period_s, memory_s, reports_all
        self._ids = count(1)
        self.forget()

    def forget(self) -> None:
        self._tracks: list[Track] = []
        self._peaks: list[_Peak] = []
        self.motion = Motion(self._period_s)
        self._reported: list[Track] = []
        self._matched_s = -math.inf

    def step(self, time_s: float, detections: list[Detection], orientation: Array) -> list[Source]:
        """`orientation` turns the head's frame into the fixed frame."""
        motion = self.motion
        motion.step(time_s, orientation)

        # Set aside the peaks that a turn has left behind, and give each of the others a track.
        self._peaks = self._follow(detections)
        live = {
            peak: Bearing(peak.detection, motion.heard_from, motion.blur) for peak in self._peaks if not peak.is_memory
        }
        is_due = not motion.is_steady or time_s - self._matched_s > EVERY_S - 1e-3
        if live and (is_due or not all(peak.track for peak in live)):
            self._match(live, time_s)
        heard = {peak.track: bearing for peak, bearing in live.items() if peak.track and not peak.is_memory}

        # Models lose their talkers in a quick turn. Those are reported from their tracks for a moment more.
        held = [track for track in self._reported if track not in heard and track.heard_s <= motion.turned_s]
        self._reported = list(heard)
        if not self._reports_all:
            self._reported = [track for track in heard if track.proofs_due <= 0]
            self._reported += [track for track in held if track.is_active(time_s)]
        return [track.source(time_s, heard.get(track), orientation, motion.is_steady) for track in self._reported]

    def _follow(self, detections: list[Detection]) -> list[_Peak]:
        old, peaks = self._peaks, []
        for detection in detections:
            gaps = [abs(peak.detection.lateral - detection.lateral) for peak in old]
            if min(gaps, default=math.inf) > SAME_PEAK:
                peaks.append(_Peak(detection, detection.lateral))
                continue
            peak = old.pop(gaps.index(min(gaps)))
            peak.detection = detection
            peak.turned += self.motion.outrun
            if abs(detection.lateral - peak.lateral) > SAME_PEAK or self._is_surely_live(detection):
                peak.lateral, peak.turned = detection.lateral, 0.0
                if peak.is_memory:
                    peak.is_memory, peak.track = False, None
            elif peak.turned > LEFT_BEHIND and not self._reports_all:
                peak.is_memory = True
            peaks.append(peak)
        return peaks

    def _is_surely_live(self, detection: Detection) -> bool:
        return self.motion.is_rested and detection.freshness > FRESH

    def _match(self, live: dict[_Peak, Bearing], time_s: float) -> None:
        """Continue tracks, best fits first, and start new ones for the peaks left over."""
        seconds, self._matched_s = min(time_s - self._matched_s, EVERY_S), time_s
        self._tracks = [track for track in self._tracks if time_s <= self._expiry_s(track)]
        pairs = []
        for peak, bearing in live.items():
            chance = NEWCOMER * float(bearing.fit.sum()) / len(bearing.fit)
            for track in self._tracks:
                score = float(track.expected(time_s) @ bearing.fit) / chance
                if score > 1 or (track is peak.track and not self.motion.outrun):
                    weight = min(0.1 + track.voiced_s, 1.0) * (0.1 + peak.detection.freshness)
                    pairs.append((score * weight, peak, track))
        matches: dict[_Peak, Track] = {}
        for _, peak, track in sorted(pairs, key=lambda pair: -pair[0]):
            if peak not in matches and track not in matches.values():
                matches[peak] = track

        for peak, bearing in live.items():
            if peak in matches:
                self._continue(matches[peak], peak, bearing, time_s, seconds)
            elif peak.track in matches.values() and peak.detection.freshness < FRESH and not self._reports_all:
                peak.is_memory = True  # Its talker has moved on to a fresher peak.
            else:
                peak.track = self._start(bearing, time_s)

    def _continue(self, track: Track, peak: _Peak, bearing: Bearing, time_s: float, seconds: float) -> None:
        is_new, peak.track = peak.track is None, track
        if not track.is_active(time_s):
            track.proofs_due = self._proofs_due
        elif self._is_surely_live(peak.detection):
            track.proofs_due = 0
        else:
            track.proofs_due -= is_new
        track.hear(bearing, time_s, INDEPENDENCE_S if is_new else seconds)

    @property
    def _proofs_due(self) -> int:
        return 0 if self.motion.is_rested else PROOFS

    def _expiry_s(self, track: Track) -> float:
        """A brief sound is forgotten sooner."""
        return track.heard_s + 2 * EVERY_S + self.memory_s * min(track.voiced_s / KNOWN_S, 1.0) ** 2

    def _start(self, bearing: Bearing, time_s: float) -> Track:
        if len(self._tracks) == MOST_TRACKS:
            self._tracks.remove(min(self._tracks, key=self._expiry_s))
        self._tracks.append(Track(next(self._ids), bearing, time_s, self._proofs_due))
        return self._tracks[-1]
