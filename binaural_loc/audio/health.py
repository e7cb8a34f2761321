"""Notice when two channels cannot carry a direction."""

import numpy as np

from binaural_loc.arrays import Array

SILENT = "both channels are silent: check that the microphones are connected and not muted"
DEAD_LEFT = "the left channel is dead: check its microphone, or choose other channels"
DEAD_RIGHT = "the right channel is dead: check its microphone, or choose other channels"
DUPLICATED = "both channels carry the same signal: use two raw microphones, not a mono or processed output"

_DEAD_RATIO = 10 ** (-50 / 10)
"""No head shades an ear this much."""
_PATIENCE_S = {SILENT: (3.0, 30.0), DEAD_LEFT: (0.5, 0.5), DEAD_RIGHT: (0.5, 0.5), DUPLICATED: (0.5, 3.0)}
"""How long a symptom lasts before it is a fault: at the start, and once the channels have been seen to work.

Working channels get longer, because a pause can be digital silence, and a synthetic talker dead ahead sounds the
same in both ears.
"""


class Health:
    """Judges a stream block by block."""

    def __init__(self) -> None:
        self.problem: str | None = None
        """The fault that is present now."""
        self._worked = False
        self._symptom: str | None = None
        self._lasted_s = 0.0
        self._suspect = SILENT

    @property
    def usable(self) -> bool:
        return self._worked and self.problem is None

    @property
    def verdict(self) -> str | None:
        """Why nothing so far could carry a direction, if nothing could. It needs no patience."""
        return None if self._worked else self._suspect

    def check(self, ears: Array, seconds: float) -> None:
        symptom, certain = _examine(ears)
        if symptom is None:
            self._worked, self._symptom, self.problem = True, None, None
            return
        if self._suspect == SILENT or (certain and symptom != SILENT):
            self._suspect = symptom
        if symptom != self._symptom and certain:
            self._symptom, self._lasted_s = symptom, 0.0
        if certain:
            self._lasted_s += seconds
            if self._lasted_s >= _PATIENCE_S[symptom][self._worked]:
                self.problem = symptom


def _examine(ears: Array) -> tuple[str | None, bool]:
    """What is wrong with one block, and whether it is loud enough that rounding cannot explain it."""
    left, right = centred = ears - ears[:, :1].astype(float)
    left_mean, right_mean = (centred.sum(1) / len(left)).tolist()
    left_power = float(left @ left) / len(left) - left_mean**2
    right_power = float(right @ right) / len(left) - right_mean**2
    shared = float(left @ right) / len(left) - left_mean * right_mean
    weak, strong = sorted((left_power, right_power))
    if strong <= 0:
        return SILENT, True
    unshared = weak - shared**2 / strong
    if weak > _DEAD_RATIO * strong and unshared > weak / 2:
        return None, True
    rounding = _step(ears) ** 2
    if weak <= _DEAD_RATIO * strong:
        return DEAD_LEFT if left_power < right_power else DEAD_RIGHT, strong > 100 * rounding
    if unshared <= max(1e-10 * weak, rounding / 4):
        return DUPLICATED, weak > 10 * rounding
    return None, True


def _step(ears: Array) -> float:
    """The step between the integers that these samples once were. It is negligible if they never were."""
    bits = int(np.bitwise_or.reduce((ears * 2.0**30).astype(np.int64), None))
    return (bits & -bits) / 2**30
