"""Two reference enhancers. Each takes and gives a whole recording, (ears, samples) at RATE."""

from collections.abc import Callable

import numpy as np
from scipy import signal

from binaural_loc.arrays import Array

WINDOW = 512
QUIET_SHARE = 0.2
"""The noise is measured in this share of the frames, the quietest."""
OVERSUBTRACTION = 2.5
"""Times the noise's magnitude. Enough that hardly any bin of noise alone survives to be heard as a tone."""


def spectral_subtraction(ears: Array) -> Array:
    """Each ear on its own, as in two unlinked hearing aids: Boll's subtraction of magnitudes, floored at zero."""

    def gains(power: Array) -> Array:
        return np.stack([np.maximum(1 - OVERSUBTRACTION * np.sqrt(_noise(ear) / ear), 0) for ear in power])

    return _filtered(ears, gains)


def common_gain(ears: Array) -> Array:
    """One Wiener gain for both ears, from their mean power, floored at -15 dB. It cannot change their differences."""

    def gains(power: Array) -> Array:
        both = power.mean(0)
        smoothed = signal.lfilter([0.4], [1, -0.6], both)
        return np.asarray(np.maximum(1 - _noise(both) / smoothed, 10 ** (-15 / 20)))

    return _filtered(ears, gains)


REFERENCES = {"spectral subtraction": spectral_subtraction, "common gain": common_gain}


def _noise(power: Array) -> Array:
    """(frequencies, 1) from (frequencies, frames)."""
    loudness = np.log(power).mean(0)
    return np.asarray(power[:, loudness <= np.quantile(loudness, QUIET_SHARE)].mean(1, keepdims=True))


def _filtered(ears: Array, gains: Callable[[Array], Array]) -> Array:
    spectra = signal.stft(np.pad(ears, ((0, 0), (0, max(WINDOW - ears.shape[1], 0)))), nperseg=WINDOW)[2]
    filtered = signal.istft(spectra * gains(np.abs(spectra) ** 2 + 1e-24), nperseg=WINDOW)[1]
    return np.asarray(filtered[:, : ears.shape[1]], np.float32)
