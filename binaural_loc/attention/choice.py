"""Choose whom to face."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from binaural_loc.arrays import Array
from binaural_loc.geometry import mirrored, to_azimuth_elevation, wrap
from binaural_loc.settings import TurnSettings
from binaural_loc.tracking.track import ACTIVE_S
from binaural_loc.updates import Source

PAUSE_S = 0.5
"""A talker who is not reported with confidence for this long has stopped."""
LONGEST_REPORT_S = 0.1
"""The most time that one report stands for."""
SMOOTHING_S = 0.2
FLIPPED = math.radians(25)
"""Reports further apart than this are not averaged: the talker has been moved to the other side of the ears."""
FRONT_FIRST = 0.3
"""From this probability up, the head goes for the direction in front first. It lies on the way to the one behind."""


@dataclass
class Candidate:
    """Someone reported lately. Angles are radians in the fixed frame."""

    id: int
    heard_s: float = -math.inf
    spoke_s: float = -math.inf
    """The last report, and the last confident one. Any report steers the head, but only confident ones draw it."""
    talked_s: float = 0.0
    azimuth: float = 0.0
    azimuth_std: float = 0.0
    elevation: float | None = None
    lateral: float = 0.0
    """That of the last report, in the head's frame."""
    confidence: float = 0.0
    detected_s: float = -math.inf
    """When the confidence last changed."""
    mirror_probability: float = 0.0
    """The probability of being on the other side of the ears."""

    @property
    def is_coasting(self) -> bool:
        """Whether the last report came from the track alone. Such reports keep the confidence of the last detection."""
        return 0 < self.heard_s - self.detected_s < ACTIVE_S

    def place(self, time_s: float, source: Source, orientation: Array) -> None:
        direction, self.mirror_probability = source.direction, source.front_probability
        if source.front_probability >= FRONT_FIRST:
            direction, self.mirror_probability = (
                mirrored(direction) if direction[0] < 0 else direction,
                1 - self.mirror_probability,
            )
        azimuth, elevation = map(float, to_azimuth_elevation(orientation @ direction))
        if abs(gap := float(wrap(self.azimuth - azimuth))) < FLIPPED:
            kept = math.exp(-max(time_s - self.heard_s, 0) / SMOOTHING_S)
            azimuth += kept * gap
            elevation += 0 if self.elevation is None else kept**0.25 * (self.elevation - elevation)
        self.azimuth, self.azimuth_std = azimuth, math.radians(source.azimuth_std_deg)
        self.elevation = None if source.elevation_deg is None else elevation


class Chooser:
    def __init__(self, settings: TurnSettings) -> None:
        self._settings = settings
        self._talkers: dict[int, Candidate] = {}
        self._time_s = self._chosen_s = -math.inf
        self.chosen: Candidate | None = None
        """Who is being faced. They stay chosen through silence, until someone else talks."""

    def hear(self, time_s: float, sources: Iterable[Source], orientation: Array) -> None:
        seconds = min(max(time_s - self._time_s, 0.0), LONGEST_REPORT_S)
        self._time_s = time_s
        self._talkers = {
            identity: talker
            for identity, talker in self._talkers.items()
            if talker is self.chosen or time_s - talker.heard_s <= PAUSE_S
        }
        for source in sources:
            talker = self._talkers.setdefault(source.id, Candidate(source.id))
            talker.place(time_s, source, orientation)
            talker.heard_s, talker.lateral = time_s, source.lateral
            if source.confidence != talker.confidence:
                talker.confidence, talker.detected_s = source.confidence, time_s
            if source.confidence >= self._settings.min_confidence:
                talker.talked_s = talker.talked_s + seconds if time_s - talker.spoke_s <= PAUSE_S else seconds
                talker.spoke_s = time_s
        if rival := self._rival(time_s):
            self.chosen, self._chosen_s = rival, time_s

    def _rival(self, time_s: float) -> Candidate | None:
        """Who takes over now, if anyone."""
        needed_s = self._settings.onset_s
        if self.chosen and time_s - self.chosen.spoke_s <= PAUSE_S / 2:
            needed_s = max(needed_s, self._settings.interrupt_s)
        if time_s - self._chosen_s < max(self._settings.dwell_s, needed_s):
            return None
        rivals = [
            one
            for one in self._talkers.values()
            if one is not self.chosen and one.spoke_s == time_s and one.talked_s >= needed_s - 1e-3
        ]
        return max(rivals, key=lambda one: one.talked_s, default=None)
