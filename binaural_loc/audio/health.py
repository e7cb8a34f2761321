"""Notice when two channels cannot carry a direction."""

from collections import deque

from binaural_loc.arrays import Array
from binaural_loc.audio.levels import Levels, rounding_step
from binaural_loc.audio.pairing import Agreement, imbalance_db

SILENT = "both channels are silent: check that the microphones are connected and not muted"
DEAD_LEFT = "the left channel is dead: check its microphone, or choose other channels"
DEAD_RIGHT = "the right channel is dead: check its microphone, or choose other channels"
DUPLICATED = "both channels carry the same signal: use two raw microphones, not a mono or processed output"
UNRELATED = "the two channels do not hear the same sounds: check both microphones, and that one sound card has both"
UNBALANCED = {
    side: f"the {side} channel is far weaker than the other: set equal gains, and uncover its microphone"
    for side in ("left", "right")
}
UNEVEN = {
    side: f"the {side} channel is weaker than the other, which bends directions: set equal gains, or calibrate"
    for side in ("left", "right")
}

UNEVEN_DB, UNBALANCED_DB = 8.0, 14.0
"""A head shades low frequencies by up to about 6 dB."""
_BALANCE_SECONDS = 3
DEAD_DB = 50
"""No head shades an ear this much."""
_DEAD_RATIO = 10 ** (-DEAD_DB / 10)
_PATIENCE_S = {SILENT: (3.0, 30.0), DEAD_LEFT: (0.5, 0.5), DEAD_RIGHT: (0.5, 0.5), DUPLICATED: (0.5, 3.0)}
"""How long a symptom lasts before it is a fault: at the start, and once the channels have been seen to work.

Working channels get longer, because a pause can be digital silence, and a synthetic talker dead ahead sounds the
same in both ears.
"""


class Health:
    """Judges a stream: each block for what is plain at once, and each second for what takes longer to show."""

    def __init__(self, balance_db: float = 0.0) -> None:
        """`balance_db` is how much louder the left microphone is known to be."""
        self._plain: str | None = None
        self._worked = False
        self._symptom: str | None = None
        self._lasted_s = 0.0
        self._suspect = SILENT
        self._levels = Levels()
        self._balance_db, self._imbalances_db = balance_db, deque[float](maxlen=_BALANCE_SECONDS)
        self._agreement, self._is_related, self._was_paired = Agreement(), True, False
        self._unpaired: str | None = None
        self._uneven: tuple[str, ...] = ()

    @property
    def problem(self) -> str | None:
        """The fault that is present now."""
        return self._plain or self._unpaired

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._levels.warnings + self._uneven

    @property
    def usable(self) -> bool:
        return self._worked and self.problem is None

    @property
    def verdict(self) -> str | None:
        """Why nothing so far could carry a direction, if nothing could. It needs no patience."""
        if not self._worked:
            return self._suspect
        return None if self._was_paired else self._unpaired

    def check(self, ears: Array, seconds: float, was_corrupt: bool = False) -> None:
        """Take a block as it arrived."""
        left, right = centred = ears - ears[:, :1].astype(float)
        left_mean, right_mean = (centred.sum(1) / len(left)).tolist()
        left_power = float(left @ left) / len(left) - left_mean**2
        right_power = float(right @ right) / len(left) - right_mean**2
        shared = float(left @ right) / len(left) - left_mean * right_mean
        self._levels.add(ears, seconds, left_power + right_power, was_corrupt)

        symptom, certain = _examine(ears, left_power, right_power, shared)
        if symptom is None:
            self._worked, self._symptom, self._plain = True, None, None
            return
        if self._suspect == SILENT or (certain and symptom != SILENT):
            self._suspect = symptom
        if symptom != self._symptom and certain:
            self._symptom, self._lasted_s = symptom, 0.0
        if certain:
            self._lasted_s += seconds
            if self._lasted_s >= _PATIENCE_S[symptom][self._worked]:
                self._plain = symptom

    def review(self, spectra: Array) -> None:
        """Take the `spectra.spectra` of the last second."""
        if self._symptom or not self._worked:  # That has its own name, and must leave no trace once it is mended.
            self._agreement = Agreement()
            return
        self._agreement.add(spectra)
        if (is_related := self._agreement.is_related) is not None:
            self._agreement, self._is_related = Agreement(), is_related

        # Every one of the last few seconds must lean the same way, so a knock on one microphone changes nothing.
        self._imbalances_db.append(imbalance_db(spectra) - self._balance_db)
        left_by, right_by = min(self._imbalances_db), -max(self._imbalances_db)
        by_db, weak = max((left_by, "right"), (right_by, "left"))
        is_unbalanced = by_db > (UNEVEN_DB if self._unpaired == UNBALANCED[weak] else UNBALANCED_DB)
        self._unpaired = UNRELATED if not self._is_related else UNBALANCED[weak] if is_unbalanced else None
        self._uneven = (UNEVEN[weak],) if by_db > UNEVEN_DB and not self._unpaired else ()
        self._was_paired |= bool(is_related) and not is_unbalanced


def _examine(ears: Array, left_power: float, right_power: float, shared: float) -> tuple[str | None, bool]:
    """What is wrong with one block, and whether it is loud enough that rounding cannot explain it."""
    weak, strong = sorted((left_power, right_power))
    if strong <= 0:
        return SILENT, True
    unshared = weak - shared**2 / strong
    if weak > _DEAD_RATIO * strong and unshared > weak / 2:
        return None, True
    rounding = rounding_step(ears) ** 2
    if weak <= _DEAD_RATIO * strong:
        return DEAD_LEFT if left_power < right_power else DEAD_RIGHT, strong > 100 * rounding
    if unshared <= max(1e-10 * weak, rounding / 4):
        return DUPLICATED, weak > 10 * rounding
    return None, True
