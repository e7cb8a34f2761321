"""Scores each update against the truth of its moment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.evaluation.history import on_tick
from binaural_loc.evaluation.matching import great_circle_gaps, hits, lateral_gaps, sector_errors
from binaural_loc.evaluation.scores import Point, RobotState, Scores
from binaural_loc.evaluation.settings import EvaluationSettings
from binaural_loc.evaluation.truth import TrueTalker
from binaural_loc.geometry import from_azimuth_elevation, to_azimuth_elevation
from binaural_loc.updates import Source

PAUSE_S = 0.3
"""A longer silence ends a turn."""
CLEARLY_ONE_SIDE = math.sin(math.radians(15))
"""Nearer to the plane between front and back, a talker is on neither side."""
AZIMUTH_STEP_DEG, SNR_STEP_DB = 30, 5


@dataclass
class _Turn:
    talker: TrueTalker
    start_s: float
    last_s: float
    id: int | None
    """Of the track that was last on this talker, in this turn or before."""
    is_found: bool = False


class Scorer:
    """For one recording."""

    def __init__(self, settings: EvaluationSettings) -> None:
        self._settings, self._scores = settings, Scores()
        self._turns: dict[str, _Turn] = {}
        self._was_right: dict[int, bool] = {}

    def add(
        self,
        time_s: float,
        seconds: float,
        talkers: Sequence[TrueTalker],
        sources: Sequence[Source],
        snr_db: float | None,
        robot: RobotState | None = None,
    ) -> None:
        """An update that stands for that many `seconds`. `snr_db` serves for talkers that state none."""
        self._scores.sums["updates"] += 1
        self._scores.sums["scored_s"] += seconds
        due, excused = self._follow(time_s, talkers)
        true = np.array([turn.talker.direction for turn in due + excused]).reshape(-1, 3)
        azimuths, elevations = np.degrees(to_azimuth_elevation(true)).tolist()
        talking = [azimuth for azimuth, turn in zip(azimuths, due + excused, strict=True) if turn.last_s == time_s]
        self._scores.trace.add(
            Point(time_s, talking, {one.id: one.azimuth_deg for one in sources}, robot or RobotState())
        )
        if not due and not sources:
            return

        angles = np.radians([(source.azimuth_deg, source.elevation_deg or 0) for source in sources]).reshape(-1, 2)
        said = from_azimuth_elevation(angles[:, 0], angles[:, 1])
        lateral, sphere = np.degrees(lateral_gaps(true, said)), np.degrees(great_circle_gaps(true, said))
        pairs = _pairs(lateral[: len(due)], sphere[: len(due)], self._settings.lateral_within_deg)
        left_out = self._excuse(excused, sources, lateral[len(due) :], sphere[len(due) :], set(pairs.values()))
        for row, column in [*pairs.items(), *((len(due) + row, column) for row, column in left_out.items())]:
            self._credit((due + excused)[row], sources[column], time_s)
        for source in sources:
            self._was_right.setdefault(source.id, False)

        counted = [column for column in range(len(sources)) if column not in left_out.values()]
        lateral, sphere = lateral[: len(due), counted], sphere[: len(due), counted]
        knows_elevation = all(turn.talker.knows_elevation for turn in due) and all(
            sources[column].elevation_deg is not None for column in counted
        )
        self._count(true[: len(due)], said[counted], lateral, sphere, len(pairs), knows_elevation)
        nearest = _pairs(lateral, sphere, math.inf)
        for row, turn in enumerate(due):
            errors = {"lateral_recall": 100.0 * (row in pairs)}
            if row in nearest:
                at = row, nearest[row]
                errors |= {"lateral_error_deg": lateral.item(at), "great_circle_error_deg": sphere.item(at)}
                elevation_deg = sources[counted[nearest[row]]].elevation_deg
                if turn.talker.knows_elevation and elevation_deg is not None:
                    self._scores.note("elevation_error_deg", abs(elevation_deg - elevations[row]))
            if row in pairs and abs(true[row, 0]) > CLEARLY_ONE_SIDE:
                self._scores.note("front_back_rate", 100.0 * bool(true[row, 0] * said[pairs[row], 0] < 0))
            self._group(errors, azimuths[row], snr_db if turn.talker.snr_db is None else turn.talker.snr_db)

    def finish(self) -> Scores:
        for turn in self._turns.values():
            self._close(turn)
        self._scores.sums["false_tracks"] += sum(not right for right in self._was_right.values())
        return self._scores

    def _follow(self, time_s: float, talkers: Sequence[TrueTalker]) -> tuple[list[_Turn], list[_Turn]]:
        """The turns that must be reported now, and those that may be."""
        for talker in talkers:
            turn, start_s = self._turns.get(talker.name), max(time_s - talker.age_s, 0)
            if turn is None or start_s - turn.last_s > PAUSE_S:
                self._close(turn)
                turn = self._turns[talker.name] = _Turn(talker, start_s, time_s, turn.id if turn else None)
            turn.talker, turn.last_s = talker, time_s
        due, excused = [], []
        for turn in self._turns.values():
            if turn.last_s == time_s and self._is_long(turn):
                due.append(turn)
            elif on_tick(time_s - turn.last_s) <= self._settings.end_grace_s:
                excused.append(turn)
        return due, excused

    def _is_long(self, turn: _Turn) -> bool:
        return on_tick(turn.last_s - turn.start_s) >= self._settings.start_grace_s

    def _close(self, turn: _Turn | None) -> None:
        self._scores.sums["missed_turns"] += bool(turn and not turn.is_found and self._is_long(turn))

    def _excuse(
        self, turns: list[_Turn], sources: Sequence[Source], gaps: Array, sphere: Array, taken: set[int]
    ) -> dict[int, int]:
        """The report, if any, of each of these turns. Once a talker is silent, only the id follows a turning head."""
        if not turns or len(taken) == len(sources):
            return {}
        gaps = np.where([[turn.id == source.id for source in sources] for turn in turns], 0, gaps)
        gaps[:, list(taken)] = math.inf
        return _pairs(gaps, sphere, self._settings.lateral_within_deg)

    def _credit(self, turn: _Turn, source: Source, time_s: float) -> None:
        self._was_right[source.id] = True
        self._scores.sums["id_switches"] += turn.id not in (None, source.id)
        turn.id = source.id
        if not turn.is_found:
            turn.is_found = True
            self._scores.delays_s.append(time_s - turn.start_s)

    def _count(
        self, true: Array, said: Array, lateral: Array, sphere: Array, lateral_hits: int, knows_elevation: bool
    ) -> None:
        sums = self._scores.sums
        sums["true"] += len(true)
        sums["said"] += len(said)
        if not lateral.size:
            return
        sums["lateral_hits"] += lateral_hits
        sums["hits"] += len(_pairs(sphere, 0.0, self._settings.sphere_within_deg))
        for azimuth, elevation in np.degrees(sector_errors(true, said)).tolist():
            sums["sector_hits"] += 1
            self._scores.note("azimuth_dae_deg", azimuth)
            if knows_elevation:
                self._scores.note("elevation_dae_deg", elevation)
        if len(true) == 1:
            self._scores.note("square_error", lateral.item(0, 0) ** 2)

    def _group(self, errors: dict[str, float], azimuth_deg: float, snr_db: float | None) -> None:
        groups = {"azimuth_deg": (nearest_step(azimuth_deg, AZIMUTH_STEP_DEG) + 179) % 360 - 179}
        groups |= {} if snr_db is None else {"snr_db": nearest_step(snr_db, SNR_STEP_DB)}
        for name, value in errors.items():
            for key in (name, *((*group, name) for group in groups.items())):
                self._scores.note(key, value)


def nearest_step(value: float, step: int) -> int:
    return step * math.floor(value / step + 0.5)


def _pairs(gaps: Array, other_gaps: Array | float, within: float) -> dict[int, int]:
    """The column of each row that has one. `other_gaps` tell apart those on one cone."""
    return dict(zip(*(part.tolist() for part in hits(gaps, within, 0.01 * other_gaps)), strict=True))
