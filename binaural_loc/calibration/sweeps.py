"""A test signal for a loudspeaker, and the direct sound in a recording of it.

Each sweep is found by itself, so the player needs no link to the recorder and no common clock.
"""

import numpy as np
from scipy import signal

from binaural_loc.arrays import RATE, Array
from binaural_loc.calibration.cues import FREQUENCIES, PIECE, WINDOW, Cues, covariances, total

PERIOD, LENGTH = RATE // 4, RATE // 10
_SWEEP = signal.chirp(np.arange(LENGTH) / RATE, 0, LENGTH / RATE, RATE / 2) * signal.get_window(("tukey", 0.04), LENGTH)
_BEFORE = 24
SHORTEST, LONGEST = 28, 64
"""Samples after the onset that are kept, at least and at most."""
STANDS_OUT = 100.0
"""A sweep's peak over the median power before it."""
LEAST_SWEEPS = 15
WORTH = 50
"""How many bins of speech one bin of a sweep counts as."""


def sweeps(seconds: int) -> Array:
    """At `arrays.RATE`, with peaks of 0.5."""
    return np.resize(np.pad(_SWEEP / 2, (0, PERIOD - LENGTH)), seconds * RATE).astype(np.float32)


def measure_sweeps(audio: Array) -> Cues | None:
    """From (2, samples) at `arrays.RATE`, a whole number of pieces. None if it holds no run of sweeps."""
    clicks = signal.oaconvolve(audio, _SWEEP[None, ::-1].astype(np.float32), "same", 1)
    clicks = np.pad(clicks, ((0, 0), (0, WINDOW)))
    power = (clicks**2).sum(0)
    peaks = signal.find_peaks(power, distance=0.8 * PERIOD)[0]
    peaks = peaks[peaks > PIECE + _BEFORE]
    if len(peaks) < LEAST_SWEEPS:
        return None
    before = power[peaks[:, None] + np.arange(-PIECE, 1)]
    # An echo may be the loudest, so the onset is the first sample that comes near it.
    onsets = peaks - PIECE + (before > 0.1 * before[:, -1:]).argmax(1)
    is_clear = before[:, -1] > STANDS_OUT * np.median(before, 1)
    is_regular = np.abs(np.diff(onsets) - PERIOD) < 16
    onsets = onsets[is_clear & (np.append(is_regular, False) | np.append(False, is_regular))]
    if len(onsets) < max(LEAST_SWEEPS, len(peaks) / 5):
        return None
    cuts = clicks[:, onsets[:, None] - _BEFORE + np.arange(WINDOW)]
    found = covariances(np.fft.rfft(cuts * _gate(cuts))).swapaxes(0, 1)
    direct = np.zeros((audio.shape[1] // PIECE, 3, len(FREQUENCIES)), np.complex64)
    direct[onsets // PIECE] = WORTH * found / total(found).mean(0)
    return Cues(direct, direct, np.zeros_like(direct), is_echo_free=True)


def _gate(cuts: Array) -> Array:
    """Shuts before the first echo. That comes at one time however the head is turned, so it shows in the mean."""
    envelope = np.convolve((cuts**2).mean((0, 1)), np.hanning(9), "same")
    later = envelope[_BEFORE + SHORTEST : _BEFORE + LONGEST]
    is_echo = later > 2 * np.minimum.accumulate(later) + 0.005 * envelope.max()
    end = SHORTEST + (is_echo.argmax() if is_echo.any() else len(later))
    return np.interp(np.arange(WINDOW) - _BEFORE, (-_BEFORE, -10, end - 12, end), (0, 1, 1, 0))
