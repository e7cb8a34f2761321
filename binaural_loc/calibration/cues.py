"""What each short piece of a recording says about the sound that came straight from the source."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.spectra import powers

PIECE = 800
"""Samples that share one direction."""
WINDOW, STRIDE = 128, 32
"""So short a window sees the start of a sound before the floor's echo of it arrives."""
FREQUENCIES: Array = np.fft.rfftfreq(WINDOW, 1 / RATE)
RISE, STEADY = 2.0, 0.001
"""An onset is this many times the recent past. All else gets this little weight, for a source that has no onsets."""
_RUN = 80
"""Pieces that are transformed together, and share a noise floor."""
_PAST, _SYLLABLE = 24, 60
"""In frames."""


@dataclass(frozen=True)
class Cues:
    """Sums of `covariances`, each (pieces, 3, FREQUENCIES). A bin that counts fully adds about 1 to the two powers."""

    direct: Array
    """Of the direct sound, or of onsets, which are mostly direct."""
    sounds: Array
    """Of everything that stands above the noise."""
    decays: Array
    """Of sounds that are dying away."""
    is_echo_free: bool = False
    """Then `sounds` is the direct sound too, of a source whose level never changes."""

    def __getitem__(self, pieces: Array) -> "Cues":
        return Cues(self.direct[pieces], self.sounds[pieces], self.decays[pieces], self.is_echo_free)

    def swapped(self) -> "Cues":
        """With the channels the other way round."""
        direct, sounds, decays = (sums[:, [1, 0, 2]].conj() for sums in (self.direct, self.sounds, self.decays))
        return Cues(direct, sounds, decays, self.is_echo_free)


def covariances(spectra: Array) -> Array:
    """From (2, ...) to (3, ...): the left power, the right power and the cross term."""
    return np.stack([*powers(spectra), spectra[0] * spectra[1].conj()])


def total(sums: Array) -> Array:
    """The two powers together, from (..., 3, FREQUENCIES) to (..., 1, FREQUENCIES)."""
    return np.asarray(sums[..., :2, :].real.sum(-2, keepdims=True))


def measure(audio: Array) -> Cues:
    """Of any sound. `audio` is (2, samples) at `arrays.RATE`, a whole number of pieces."""
    lead = _PAST * STRIDE + (WINDOW - STRIDE) // 2
    window = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
    padded = np.pad(audio, ((0, 0), (lead, WINDOW)), "symmetric")
    runs = []
    for start in range(0, audio.shape[1], _RUN * PIECE):
        frames = min(_RUN * PIECE, audio.shape[1] - start) // STRIDE + _PAST
        framed = sliding_window_view(padded[:, start:], WINDOW, 1)[:, ::STRIDE][:, :frames]
        runs.append(_sums(np.fft.rfft(framed * window).astype(np.complex64)))
    direct, sounds, decays = np.concatenate(runs, 1)
    return Cues(direct, sounds, decays)


def _sums(spectra: Array) -> Array:
    terms = covariances(spectra)
    power = (terms[0] + terms[1]).real
    near = power + np.pad(power[:, 1:], ((0, 0), (0, 1))) / 2 + np.pad(power[:, :-1], ((0, 0), (1, 0))) / 2
    past = sliding_window_view(near[:-3], _PAST - 2, 0)[: len(near) - _PAST]
    now, floor = near[_PAST:], np.quantile(near[::4], 0.15, 0).astype(np.float32)
    rise, is_sound = now / (past.mean(-1) + 3 * floor), now > 10 * floor
    loudness = (power / np.maximum(uniform_filter1d(power, _SYLLABLE, 0), power / _SYLLABLE))[_PAST:]
    weights = np.stack([np.clip(rise / RISE - 1, 0, 8), is_sound * loudness, is_sound & (rise < 0.5)]) + STEADY
    shape = (3, -1, PIECE // STRIDE, len(FREQUENCIES))
    return np.asarray(
        np.einsum("cptf,iptf->cpif", (weights / power[_PAST:]).reshape(shape), terms[:, _PAST:].reshape(shape))
    )
