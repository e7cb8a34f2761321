"""Give detections an identity and a place in the fixed frame."""

import math
from itertools import count

from binaural_loc.tracking.measurement import Measurement
from binaural_loc.tracking.motion import Motion
from binaural_loc.tracking.track import Track
from binaural_loc.updates import Detection, Talker

MOST_TRACKS = 8
SAME_PEAK = math.radians(6)
"""A detection this near to the last step's is the same peak of the model's."""
NEW_TALKER, NEW_IF_ELSEWHERE = 0.15, 0.45
"""The odds against chance that a track needs to claim a detection, and how much more if its talker stays put."""
KNOWN_S = 0.4
"""A voice that has sounded this long is remembered for the whole of `memory_s`."""
EVERY_S = 0.1
"""While nothing changes, beliefs are updated only this often. Successive detections share their evidence anyway."""


class Tracker:
    def __init__(self, memory_s: float, confirms_all: bool = False) -> None:
        """With `confirms_all`, every detection is a talker, and nobody else is."""
        self.memory_s, self._confirms_all = memory_s, confirms_all
        self._ids = count(1)
        self.forget()

    def forget(self) -> None:
        self._tracks: list[Track] = []
        self._matched_s = -math.inf

    def track(self, time_s: float, detections: list[Detection], motion: Motion) -> tuple[Talker, ...]:
        """Every live talker. Those who were detected come first, in the order of their detections."""
        self._tracks = [track for track in self._tracks if time_s <= self._expiry_s(track)]
        measurements = [Measurement(detection, motion.heard_from, motion.blur) for detection in detections]
        owners = self._follow_peaks(measurements)
        if measurements and (len(owners) < len(measurements) or self._is_due(time_s, motion)):
            owners = self._associate(time_s, measurements, owners, motion)
        heard = {owners[one]: one for one in measurements}
        tracks = [*heard, *(track for track in self._tracks if track not in heard)]
        return tuple(track.report(time_s, heard.get(track), motion, self._confirms_all) for track in tracks)

    def _is_due(self, time_s: float, motion: Motion) -> bool:
        return not motion.is_steady or time_s - self._matched_s > EVERY_S - 1e-3

    def _follow_peaks(self, measurements: list[Measurement]) -> dict[Measurement, Track]:
        """The track that had each peak a step ago, if it was there then."""
        last = {track: track.peak.lateral for track in self._tracks if track.peak}
        owners = {}
        for one in measurements:
            gaps = {track: abs(lateral - one.detection.lateral) for track, lateral in last.items()}
            if min(gaps.values(), default=math.inf) <= SAME_PEAK:
                owners[one] = min(gaps, key=gaps.__getitem__)
                del last[owners[one]]
        return owners

    def _associate(
        self, time_s: float, measurements: list[Measurement], before: dict[Measurement, Track], motion: Motion
    ) -> dict[Measurement, Track]:
        """Continue tracks, best fits first, and start new ones for the detections left over."""
        seconds, self._matched_s = min(time_s - self._matched_s, EVERY_S), time_s
        pairs = []
        for one in measurements:
            chance = float(one.fit.sum()) / len(one.fit)
            for track in self._tracks:
                odds = float(track.predicted(time_s) @ one.fit) / chance
                needed = NEW_TALKER + NEW_IF_ELSEWHERE * track.stays_put(time_s)
                if odds > needed or (track is before.get(one) and not motion.quick_turn):
                    weight = min(0.1 + track.voiced_s, 1.0) * (0.1 + one.detection.freshness)
                    pairs.append((odds * weight, one, track))
        owners: dict[Measurement, Track] = {}
        for _, one, track in sorted(pairs, key=lambda pair: -pair[0]):
            if one not in owners and track not in owners.values():
                owners[one] = track
                track.update(time_s, one, seconds if one in before else None)
        for one in measurements:
            if one not in owners:
                owners[one] = self._start(time_s, one, owners)
        return owners

    def _expiry_s(self, track: Track) -> float:
        """A brief sound is forgotten sooner."""
        return track.heard_s + 2 * EVERY_S + self.memory_s * min(track.voiced_s / KNOWN_S, 1.0) ** 2

    def _start(self, time_s: float, measurement: Measurement, owners: dict[Measurement, Track]) -> Track:
        if len(self._tracks) == MOST_TRACKS:
            self._tracks.remove(min((one for one in self._tracks if one not in owners.values()), key=self._expiry_s))
        self._tracks.append(Track(next(self._ids), measurement, time_s))
        return self._tracks[-1]
