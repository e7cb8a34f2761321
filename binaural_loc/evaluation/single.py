"""One talker's lateral angle from a whole recording, as the BiL paper measures it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.models.base import Model


def lateral_heard(model: Model, ears: Array) -> float:
    """In degrees, for (2, samples) at RATE. It is the bare model's answer: a listener runs no check of the wiring."""
    blocks = np.pad(ears, ((0, 0), (0, -ears.shape[1] % model.hop))).reshape(2, -1, model.hop).transpose(1, 0, 2)
    model.reset()
    recaps = []
    for start in range(0, len(blocks), model.span):
        for block in (stretch := blocks[start : start + model.span]):
            model.step(np.ascontiguousarray(block, np.float32), 1)
        recaps += [(one.lateral, len(stretch) * (one.confidence + 1e-9)) for one in model.recap(1)]
    laterals, weights = np.array(sorted(recaps)).T
    return math.degrees(laterals[np.searchsorted(weights.cumsum(), weights.sum() / 2)])  # The weighted median.


@dataclass(frozen=True)
class Answer:
    listener: str
    condition: float | str
    true_deg: float
    heard_deg: float


def summarise(answers: Iterable[Answer], listener: str, condition: str) -> list[dict[str, Any]]:
    """A row for each listener and condition, under those names."""
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.listener, answer.condition].append(answer)
    return [{listener: key[0], condition: key[1]} | _errors(group) for key, group in groups.items()]


def _errors(answers: Sequence[Answer]) -> dict[str, float]:
    errors = [abs(one.true_deg - one.heard_deg) for one in answers]
    return {
        "rms_error_deg": math.sqrt(fmean(error**2 for error in errors)),
        "mean_error_deg": fmean(errors),
        "recordings": len(answers),
    }


def curves(rows: Iterable[dict[str, Any]], listener: str, condition: str) -> dict[str, dict[Any, float]]:
    """The RMS error in the rows of `summarise`, by listener and then by condition."""
    found: dict[str, dict[Any, float]] = defaultdict(dict)
    for row in rows:
        found[row[listener]][row[condition]] = row["rms_error_deg"]
    return dict(found)


def snr_table(errors: dict[str, dict[float, float]]) -> list[list[object]]:
    snrs = sorted({snr for curve in errors.values() for snr in curve})
    rows: list[list[object]] = [[f"{snr:g}", *(curve.get(snr) for curve in errors.values())] for snr in snrs]
    return [["SNR, dB", *errors], *rows]
