"""An estimate of the SNR, for when the truth states none: the recent power over that of the quietest recent moment."""

import math
from collections import deque

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.evaluation.history import History

BLOCK_S, RECENT_BLOCKS, FLOOR_BLOCKS = 0.1, 5, 100
LOWEST_DB, HIGHEST_DB = -10, 40


class Loudness:
    def __init__(self) -> None:
        self._powers: deque[float] = deque(maxlen=FLOOR_BLOCKS)
        self._begun: Array = np.zeros((2, 0), np.float32)
        self._snrs = History[float]()

    def hear(self, ears: Array, rate: int, stamp_s: float) -> None:
        """`ears` is (2, samples), from `stamp_s` on."""
        size, start_s = round(BLOCK_S * rate), stamp_s - self._begun.shape[1] / rate
        ears = np.concatenate([self._begun, ears], 1)
        for end in range(size, ears.shape[1] + 1, size):
            if power := float(ears[:, end - size : end].var(1).sum()):  # Digital silence is no noise floor.
                self._powers.append(power)
                recent = [*self._powers][-RECENT_BLOCKS:]
                excess = sum(recent) / len(recent) / min(self._powers) - 1
                snr_db = 10 * math.log10(max(excess, 10 ** (LOWEST_DB / 10)))
                self._snrs.add(start_s + end / rate, min(snr_db, HIGHEST_DB))
        self._begun = ears[:, ears.shape[1] // size * size :]

    def snr_db(self, time_s: float) -> float | None:
        found = self._snrs.at(time_s, 2 * BLOCK_S)
        return found[1] if found else None
