"""Faults that a single block shows: channels that are silent, dead, copies of each other, or in the wrong format."""

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.health.findings import Finding
from binaural_loc.health.levels import rounding_step

DEAD_DB = 50
"""No head shades an ear this much."""
_DEAD_RATIO = 10 ** (-DEAD_DB / 10)
_PATIENCE_S = {Finding.SILENT: (3.0, 30.0), Finding.DUPLICATED: (0.5, 3.0)}
"""How long a symptom lasts before it is a fault: at the start, and once the channels have been seen to work.

Working channels get longer, because a pause can be digital silence, and a synthetic talker dead ahead sounds the
same in both ears.
"""
_USUAL_PATIENCE_S = (0.5, 0.5)
_WRAPPING_HELD_S = 0.45


class SignalMonitor:
    """A symptom becomes a fault when it has lasted."""

    def __init__(self) -> None:
        self.symptom: Finding | None = None
        self.fault: Finding | None = None
        self.has_worked = False
        self.power = 0.0
        """Of the last block, in both ears together."""
        self._wrapping: Finding | None = None
        self._wrapping_s = 0.0
        self._lasted_s, self._likeliest = 0.0, Finding.SILENT

    @property
    def fault_throughout(self) -> Finding | None:
        """What was wrong with every block so far, however few there were."""
        return None if self.has_worked else self._likeliest

    def add(self, ears: Array, seconds: float) -> None:
        """Take (2, frames) as they arrived."""
        left, right = centred = ears - ears[:, :1].astype(float)
        left_mean, right_mean = (centred.sum(1) / len(left)).tolist()
        left_power = float(left @ left) / len(left) - left_mean**2
        right_power = float(right @ right) / len(left) - right_mean**2
        shared = float(left @ right) / len(left) - left_mean * right_mean
        self.power = left_power + right_power

        # A block in which the sound does not cross zero shows no wrapping, so that is held for a while.
        if wrapping := _wrapping(ears):
            self._wrapping, self._wrapping_s = wrapping, _WRAPPING_HELD_S
        self._wrapping_s -= seconds
        held = self._wrapping_s > 0
        symptom, is_certain = (self._wrapping, True) if held else _examine(ears, left_power, right_power, shared)
        if symptom is None:
            self.has_worked, self.symptom, self.fault = True, None, None
            return
        if self._likeliest is Finding.SILENT or (is_certain and symptom is not Finding.SILENT):
            self._likeliest = symptom
        if is_certain:
            self.symptom, self._lasted_s = symptom, seconds + self._lasted_s * (symptom is self.symptom)
            if self._lasted_s >= _PATIENCE_S.get(symptom, _USUAL_PATIENCE_S)[self.has_worked]:
                self.fault = symptom


def _examine(ears: Array, left_power: float, right_power: float, shared: float) -> tuple[Finding | None, bool]:
    """What is wrong with one block, and whether it is loud enough that rounding cannot explain it."""
    weak, strong = sorted((left_power, right_power))
    if strong <= 0:
        return Finding.SILENT, True
    unshared = weak - shared**2 / strong
    if weak > _DEAD_RATIO * strong and unshared > weak / 2:
        return None, True
    rounding = rounding_step(ears) ** 2
    if weak <= _DEAD_RATIO * strong:
        return Finding.DEAD_LEFT if left_power < right_power else Finding.DEAD_RIGHT, strong > 100 * rounding
    if unshared <= max(1e-10 * weak, rounding / 4):
        return Finding.DUPLICATED, weak > 10 * rounding
    return None, True


def _wrapping(ears: Array) -> Finding | None:
    """Misread samples leap from one end of their range to the other wherever the sound crosses zero."""
    low, high = float(ears.min()), float(ears.max())
    if low >= 0 and 0.9 < high * 2**7 <= 1:
        finding, span = Finding.WRAPPED_24, 2.0**-7
    elif -1 <= low < -0.9 and 0.9 < high < 1:
        finding, span = Finding.WRAPPED_SIGN, 2.0
    else:
        return None
    # Clipped sound leaps from end to end too, but it rests at exactly those ends.
    if np.count_nonzero((ears == low) | (ears == high)) > 0.4 * ears.size:
        return None
    steps = np.diff(ears) / span
    unwrapped = steps - steps.round()
    return finding if np.vdot(steps, steps) > 5 * np.vdot(unwrapped, unwrapped) else None
