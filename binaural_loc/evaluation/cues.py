"""How well enhancers keep the cues of direction: the error of a localiser that listens to their output."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.errors import InputError
from binaural_loc.evaluation.audiogram import Audiogram
from binaural_loc.evaluation.charts import lines
from binaural_loc.evaluation.enhancers import REFERENCES
from binaural_loc.evaluation.loudness import Loudness
from binaural_loc.evaluation.recordings import Recordings
from binaural_loc.evaluation.report import Report
from binaural_loc.evaluation.scoring import SNR_STEP_DB, nearest_step
from binaural_loc.evaluation.single import Answer, curves, lateral_heard, snr_table, summarise
from binaural_loc.evaluation.truth import TableTruth, stated_snr_db
from binaural_loc.geometry import from_azimuth_elevation, to_lateral_polar
from binaural_loc.health.meters import Excerpt
from binaural_loc.io.sound_files import read_ears
from binaural_loc.io.tables import Row
from binaural_loc.models.base import Model
from binaural_loc.models.ear_noise import add_ear_noise

NOISY = "noisy"
STILL_DEG, SHORTEST_S = 5, 0.1


@dataclass(frozen=True)
class CueListener:
    model: Model
    ear_noise: bool
    audiogram: Audiogram | None
    seed: int

    def lateral_deg(self, ears: Array, number: int) -> float:
        """Every version of a recording is heard with the same in-ear noise."""
        if self.ear_noise:
            rng = np.random.default_rng([self.seed, number])
            ears = add_ear_noise(ears, rng, self.audiogram.loss_db if self.audiogram else None)
        return lateral_heard(self.model, ears)


class CueTest:
    def __init__(self, noisy: str, enhanced: Sequence[str], truth: str, with_references: bool) -> None:
        self._noisy, self._references = Recordings(noisy, truth), REFERENCES if with_references else {}
        self._enhanced = {
            f"./{name}" if name in (NOISY, *REFERENCES) else name: self._paired(Recordings(name, ""))
            for name in enhanced
        }
        self._notes: dict[str, None] = {}
        self.failures: list[str] = []

    def report(self, listener: CueListener, settings: dict[str, Any]) -> Report:
        """A recording that cannot be used is left out for every enhancer, so that all are judged on the same ones."""
        answers = []
        for number, path in enumerate(self._noisy.paths):
            try:
                answers += list(self._answers(path, number, listener))
            except InputError as error:
                self.failures.append(f"{path}: {error}")
        if not answers:
            raise InputError(self.failures[0])
        rows = summarise(sorted(answers, key=lambda one: one.condition), "enhancer", "snr_db")
        errors = curves(rows, "enhancer", "snr_db")
        return Report(
            "Cue preservation",
            {"by_snr": rows, "settings": settings, "failures": self.failures},
            rows,
            {"RMS error in lateral angle, degrees": snr_table(errors)},
            {
                "Error against SNR": lines(errors, "SNR before enhancement, dB", "RMS error, degrees"),
                "Counts": [list(rows[0]), *(list(row.values()) for row in rows)],
            },
            [*(f"left out {failure}" for failure in self.failures), *self._notes],
            settings=settings,
        )

    def _paired(self, outputs: Recordings) -> dict[Path, Path]:
        """The enhanced copy of each noisy recording."""
        if not (self._noisy.is_folder or outputs.is_folder):
            return {self._noisy.paths[0]: outputs.paths[0]}
        by_key = {outputs.key(path): path for path in outputs.paths}
        for key in (key for key in map(self._noisy.key, self._noisy.paths) if key not in by_key):
            raise InputError(f"there is no {key} beside {outputs.paths[0]}: name enhanced files as the noisy ones")
        return {path: by_key[self._noisy.key(path)] for path in self._noisy.paths}

    def _answers(self, path: Path, number: int, listener: CueListener) -> Iterator[Answer]:
        if not (table := self._noisy.table(path)):
            raise InputError(f"has no table of the truth: give --truth FILE, or add {path.with_suffix('.csv')}")
        noisy, true_deg = _read(path), _lateral_deg(table[0])
        TableTruth(*table).check(0, noisy.shape[1] / RATE, was_known=True)
        if (snr_db := stated_snr_db(table[0][0])) is None:
            self._notes["where the truth has no column snr_db, the SNR is a rough estimate from the audio"] = None
            snr_db = _estimated_snr_db(noisy)

        def answer(name: str, ears: Array) -> Answer:
            return Answer(name, nearest_step(snr_db, SNR_STEP_DB), true_deg, listener.lateral_deg(ears, number))

        yield answer(NOISY, noisy)
        for name, copies in self._enhanced.items():
            try:
                yield answer(name, _read(copies[path]))
            except InputError as error:
                raise InputError(f"{copies[path]}: {error}") from error
        yield from (answer(name, enhance(noisy)) for name, enhance in self._references.items())


def _read(path: Path) -> Array:
    """The first two channels at RATE, however badly an enhancer has treated them."""
    whole = Excerpt(*read_ears(str(path), (0, 1)))
    if whole.raw.shape[1] < SHORTEST_S * whole.rate:
        raise InputError(f"is too short: give at least {SHORTEST_S} s")
    return whole.audio


def _lateral_deg(rows: Sequence[Row]) -> float:
    angles = np.radians([(row.azimuth_deg, row.elevation_deg or 0) for row in rows]).reshape(-1, 2)
    laterals = np.degrees(to_lateral_polar(from_azimuth_elevation(*angles.T))[0])
    if not rows or np.ptp(laterals) > STILL_DEG:
        raise InputError("does not hold exactly one talker who stays still: cut it into pieces that do")
    return float(laterals.mean())


def _estimated_snr_db(ears: Array) -> float:
    (loudness := Loudness()).hear(ears, RATE, 0)
    snrs = [loudness.snr_db(time_s) for time_s in np.arange(0.1, ears.shape[1] / RATE, 0.1).tolist()]
    return float(np.percentile([snr for snr in snrs if snr is not None] or [0], 75))
