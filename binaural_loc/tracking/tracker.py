"""Give detections an identity and a place in the fixed frame."""

import math
from itertools import count

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.models.base import Detection
from binaural_loc.tracking.bearing import Bearing
from binaural_loc.tracking.track import Track
from binaural_loc.updates import Source

MOST_TRACKS = 8
LAG_S = 0.15
"""How long a model holds on to a direction: the age of the evidence in its detections."""
BLUR = 0.6
"""The error of allowing for that lag, as a share of the allowance."""
STEADY = math.radians(1.0)
NEWCOMER = 0.25
"""How readily a detection starts a new track rather than continue one that fits no better than chance."""
COAST_S = 0.25
"""Silent tracks are moved on only this often, which saves time."""


class Tracker:
    def __init__(self, period_s: float, memory_s: float) -> None:
        self._period_s, self._memory_s = period_s, memory_s
        self._ids = count(1)
        self.forget()

    def forget(self) -> None:
        self._tracks: list[Track] = []
        self._heard_from: Array = np.eye(3)
        self._evidence = 0.0

    def step(self, time_s: float, detections: list[Detection], orientation: Array) -> list[Source]:
        """One source for each detection. `orientation` turns the head's frame into the fixed frame."""
        self._coast(time_s)
        # Place the evidence by where the head pointed while the voices sounded, not where it points now.
        fresh = max((detection.freshness for detection in detections), default=0.0) + 1e-3
        self._evidence = self._evidence * math.exp(-self._period_s / LAG_S) + fresh
        lag = (orientation - self._heard_from) * (1 - fresh / self._evidence)
        self._heard_from = orientation - lag
        if not detections:
            return []
        blur = BLUR * math.sqrt(np.vdot(lag, lag) / 2)
        bearings = [Bearing(detection, self._heard_from, blur) for detection in detections]

        sources = []
        for bearing, known in zip(bearings, self._match(bearings), strict=True):
            if known:
                known.hear(bearing, time_s, self._period_s)
            track = known or self._start(bearing, time_s)
            sources.append(track.source(orientation, blur, blur < STEADY))
        return sources

    def _coast(self, time_s: float) -> None:
        keep_s = self._memory_s + 1.5 * self._period_s
        self._tracks = [track for track in self._tracks if time_s - track.heard_s <= keep_s]
        for track in self._tracks:
            while time_s - track.time_s > COAST_S + 1e-3:
                track.advance(track.time_s + COAST_S)

    def _match(self, bearings: list[Bearing]) -> list[Track | None]:
        """The track that each bearing continues, best fits first."""
        pairs = []
        for index, bearing in enumerate(bearings):
            chance = NEWCOMER * float(bearing.fit.sum()) / len(bearing.fit)
            for track in self._tracks:
                score = float(track.belief.azimuths @ bearing.fit) / chance
                if score > 1:
                    pairs.append((score * min(0.1 + track.voiced_s, 1.0), index, track))
        matches: list[Track | None] = [None] * len(bearings)
        for _, index, track in sorted(pairs, key=lambda pair: -pair[0]):
            if matches[index] is None and track not in matches:
                matches[index] = track
        return matches

    def _start(self, bearing: Bearing, time_s: float) -> Track:
        track = Track(next(self._ids), bearing, time_s)
        self._tracks.append(track)
        if len(self._tracks) > MOST_TRACKS:
            self._tracks.remove(
                min(self._tracks, key=lambda old: old.heard_s + min(old.voiced_s, 1.0) * self._memory_s)
            )
        return track
