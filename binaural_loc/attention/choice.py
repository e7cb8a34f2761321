"""Choose whom to face."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import mirrored, to_azimuth_elevation, wrap
from binaural_loc.settings import TurnSettings
from binaural_loc.updates import Source

PAUSE_S = 0.25
"""A talker who goes unreported for this long has stopped."""
SMOOTHING_S = 0.2
SAME_PLACE = math.radians(25)
"""Reports further apart than this are not averaged: the talker has been moved to the other side of the ears."""
TURNING = math.radians(1.5)
VAGUE_DEG = 20
WORTH_A_LOOK = 0.1
"""From this probability up, the head goes for the direction in front first. It lies on the way to the one behind."""


@dataclass
class Talker:
    """Someone heard lately. Angles are radians in the fixed frame."""

    id: int
    started_s: float
    heard_s: float
    azimuth: float
    azimuth_std: float
    elevation: float | None
    doubt: float
    """The probability of being on the other side of the ears."""


class Chooser:
    def __init__(self, settings: TurnSettings) -> None:
        self._settings = settings
        self._talking: dict[int, Talker] = {}
        self._chosen_s, self._orientation = -math.inf, np.eye(3)
        self.chosen: Talker | None = None
        """Who is being faced. They stay chosen through silence, until someone else talks."""

    def hear(self, time_s: float, sources: Iterable[Source], orientation: Array) -> None:
        self._talking = {key: one for key, one in self._talking.items() if time_s - one.heard_s <= PAUSE_S}
        is_turning, self._orientation = np.vdot(orientation, self._orientation) < 1 + 2 * math.cos(TURNING), orientation
        for source in sources:
            if source.confidence >= self._settings.min_confidence and np.isfinite(source.direction).all():
                # Half-way through a turn, the rival to a doubtful direction is not its mirror image any more.
                is_vague = (
                    abs(source.front_probability - 0.5) < 0.5 - WORTH_A_LOOK or source.azimuth_std_deg > VAGUE_DEG
                )
                if is_turning and is_vague and source.id in self._talking:
                    self._talking[source.id].heard_s = time_s
                else:
                    self._talking[source.id] = self._placed(time_s, source, orientation)
        if self.chosen:
            self.chosen = self._talking.get(self.chosen.id, self.chosen)
        if rival := self._rival(time_s):
            self.chosen, self._chosen_s = rival, time_s

    def _placed(self, time_s: float, source: Source, orientation: Array) -> Talker:
        direction, doubt = source.direction, source.front_probability
        if source.front_probability >= WORTH_A_LOOK:
            direction, doubt = mirrored(direction) if direction[0] < 0 else direction, 1 - doubt
        azimuth, elevation = map(float, to_azimuth_elevation(orientation @ direction))
        known = self._talking.get(source.id)
        if known and abs(gap := float(wrap(known.azimuth - azimuth))) < SAME_PLACE:
            kept = math.exp(-max(time_s - known.heard_s, 0) / SMOOTHING_S)
            azimuth += kept * gap
            elevation += 0 if known.elevation is None else kept**0.25 * (known.elevation - elevation)
        return Talker(
            id=source.id,
            started_s=known.started_s if known else time_s,
            heard_s=time_s,
            azimuth=azimuth,
            azimuth_std=math.radians(source.azimuth_std_deg),
            elevation=None if source.elevation_deg is None else elevation,
            doubt=doubt,
        )

    def _rival(self, time_s: float) -> Talker | None:
        """Who takes over now, if anyone."""
        settings, held_s = self._settings, time_s - self._chosen_s
        needed_s = settings.onset_s
        if self.chosen and self.chosen.id in self._talking:
            needed_s = max(needed_s, settings.interrupt_s)
        if held_s < max(settings.dwell_s, needed_s):
            return None
        rivals = [
            one
            for one in self._talking.values()
            if one is not self.chosen and one.heard_s == time_s and time_s - one.started_s >= needed_s - 1e-3
        ]
        return min(rivals, key=lambda one: one.started_s, default=None)
