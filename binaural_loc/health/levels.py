"""Flaws in the samples that leave directions usable: clipping, an offset, and values that are no numbers."""

import math

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.health.findings import Finding

HOLD_S = 5.0
"""How long a warning stays after its cause was last seen."""
EVERY_S = 1.0


class LevelMonitor:
    """Looks at the loudest block of each second."""

    def __init__(self) -> None:
        self.warnings: tuple[Finding, ...] = ()
        self._seen_s = dict.fromkeys((Finding.CLIPPED, Finding.OFFSET, Finding.CORRUPT), -math.inf)
        self._time_s, self._looked_s = 0.0, -EVERY_S / 2
        self._loudest: tuple[float, Array | None] = (-1.0, None)

    def add(self, ears: Array, seconds: float, power: float, was_corrupt: bool) -> None:
        self._time_s += seconds
        if was_corrupt:
            self._seen_s[Finding.CORRUPT] = self._time_s
        elif power > self._loudest[0]:
            self._loudest = power, ears
        if was_corrupt or self._time_s - self._looked_s > EVERY_S - 1e-6:
            self._look()

    def _look(self) -> None:
        if (ears := self._loudest[1]) is not None:
            for flaw, is_present in ((Finding.CLIPPED, clipped(ears)), (Finding.OFFSET, offset(ears))):
                if is_present.any():
                    self._seen_s[flaw] = self._time_s
        self._looked_s, self._loudest = self._time_s, (-1.0, None)
        self.warnings = tuple(flaw for flaw, seen_s in self._seen_s.items() if self._time_s - seen_s < HOLD_S)


def clipped(channels: Array) -> Array:
    """For each of (channels, frames), whether its peaks are flat: at full scale, or wherever an amplifier gave out."""
    top, bottom = channels.max(1, keepdims=True), channels.min(1, keepdims=True)
    extreme = (channels == top) | (channels == bottom)
    if np.count_nonzero(extreme) < 8:
        return np.zeros(len(channels), bool)
    flat = (extreme[:, 1:] & (channels[:, 1:] == channels[:, :-1])).mean(1) > 0.004
    return np.asarray(flat & ((top - bottom)[:, 0] > min(1000 * rounding_step(channels), 0.9) + 1e-30))


def offset(channels: Array) -> Array:
    """For each of (channels, frames), whether its mean is over 5% of full scale, and more than sound explains."""
    mean = np.abs(channels.mean(1))
    return np.asarray(mean > 0.05 if mean.max() <= 0.05 else (mean > 0.05) & (mean > channels.std(1) / 2))


def rounding_step(channels: Array) -> float:
    """The step between the integers that these samples once were. It is negligible if they never were."""
    bits = int(np.bitwise_or.reduce((channels * 2.0**30).astype(np.int64), None))
    return (bits & -bits) / 2**30
