"""Whether two channels behave like two microphones in one place: alike in level, and hearing the same sounds.

Both rest on low frequencies, which pass round any head.
"""

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.audio.spectra import FREQUENCIES, lower_quartile, powers
from binaural_loc.health.findings import Finding

LOW, LOWEST = slice(0, 7), slice(0, 4)
"""From 125 Hz to 500 and to 310."""
STANDS_OUT = 30.0
"""How far over its lower quartile a bin must be. Steady noise, such as each microphone's own hiss, seldom is."""
ENOUGH_BINS = 100
WEAKER_DB, FAR_WEAKER_DB = 8.0, 14.0
"""A head shades low frequencies by up to about 6 dB."""
WEAKER, FAR_WEAKER = (Finding.WEAKER_LEFT, Finding.WEAKER_RIGHT), (Finding.FAR_WEAKER_LEFT, Finding.FAR_WEAKER_RIGHT)
_LAGS = np.exp(2j * np.pi * np.linspace(-1.5e-3, 1.5e-3, 61)[:, None] * FREQUENCIES).astype(np.complex64)


def imbalance_db(spectra: Array) -> float:
    """How much louder the first channel is."""
    left, right = np.sqrt(powers(spectra[..., LOW])).sum(1)
    return float(20 * np.log10(np.sort(left / right)[len(left) // 2]))


def imbalance(left_by_db: float, far_db: float = FAR_WEAKER_DB) -> Finding | None:
    """What is wrong, if the left channel is this much louder than the right."""
    if abs(left_by_db) <= WEAKER_DB:
        return None
    return (FAR_WEAKER if abs(left_by_db) > far_db else WEAKER)[left_by_db > 0]


class Agreement:
    """How well the phases of sounds that come and go agree with one delay between the channels."""

    def __init__(self) -> None:
        self._phasors, self._counts = np.zeros(len(FREQUENCIES), np.complex64), np.zeros(len(FREQUENCIES))

    def add(self, spectra: Array) -> None:
        power = powers(spectra)
        chosen = (power > STANDS_OUT * lower_quartile(power)).any(0)
        self._phasors += (spectra[0] * spectra[1].conj() * (chosen / np.sqrt(power[0] * power[1]))).sum(0)
        self._counts += chosen.sum(0)

    def polarity(self, lag_s: float) -> float:
        """Near 1 for neighbouring microphones, the first this much later, and near -1 if one is inverted."""
        turn = np.exp(1.4j * np.pi * lag_s * FREQUENCIES[LOWEST])  # Not the whole delay, since echoes have none.
        return float((self._phasors[LOWEST] * turn).real.sum() / (self._counts[LOWEST].sum() + 10))

    @property
    def is_related(self) -> bool | None:
        """None until enough has been heard. Wind spoils the low band and echoes the high one, so either will do."""
        low_count, count = self._counts[LOW].sum(), self._counts.sum()
        low = np.abs(_LAGS[::6, LOW] @ self._phasors[LOW]).max()
        if low > max(0.25 * low_count, 3.2 * low_count**0.5) or np.abs(_LAGS @ self._phasors).max() > 4 * count**0.5:
            return True
        return False if low_count >= ENOUGH_BINS else None
