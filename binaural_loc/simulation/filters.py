"""Random colourings, and fast convolution with long responses or with short ones that change from block to block."""

import numpy as np
from scipy import fft

from binaural_loc.arrays import RATE, Array

BLOCK = 400
"""Scenes are made, moved and labelled in blocks of this many samples."""
SIZE = 512
LONGEST = SIZE - BLOCK

FREQUENCIES = np.fft.rfftfreq(96, 1 / RATE)
_RIPPLES = np.cos(np.pi * np.arange(1, 9)[:, None] * np.sqrt(FREQUENCIES / FREQUENCIES[-1])) / np.arange(1, 9)[:, None]


def convolve(signal: Array, responses: Array) -> Array:
    """Filter (..., samples), a whole number of blocks, with (..., blocks or 1, taps); taps are at most LONGEST."""
    blocks = signal.reshape(*signal.shape[:-1], -1, BLOCK)
    heard = fft.irfft(fft.rfft(blocks, SIZE) * fft.rfft(responses, SIZE))
    heard[..., 1:, :LONGEST] += heard[..., :-1, BLOCK:]
    return np.asarray(heard[..., :BLOCK].reshape(*heard.shape[:-2], -1))


def mix_long(signals: Array, responses: Array) -> Array:
    """Filter (sources, samples) with (sources, ears, taps) of any length, and sum the sources."""
    length, taps = signals.shape[-1], responses.shape[-1]
    # Four blocks, because the FFT works on four rows at once.
    block = max(-(-length // 4), taps) if length > 2 * taps else length
    size = fft.next_fast_len(block + taps, real=True)
    blocks = np.pad(signals, ((0, 0), (0, -length % block))).reshape(len(signals), 1, -1, block)
    heard = fft.irfft((fft.rfft(blocks, size) * fft.rfft(responses, size)[:, :, None]).sum(0), size)
    heard[:, 1:, :taps] += heard[:, :-1, block : block + taps]
    return np.asarray(heard[..., :block].reshape(len(heard), -1)[:, :length])


def random_curve(rng: np.random.Generator, spread: float) -> Array:
    """A smooth curve over FREQUENCIES whose standard deviation is about `spread`."""
    return np.asarray(spread * rng.standard_normal(len(_RIPPLES)) @ _RIPPLES)


def design(gain_db: Array, phase: Array | float = 0.0) -> Array:
    """(..., 1, taps) filters with these responses over FREQUENCIES, delayed by half their length."""
    taps = np.fft.fftshift(np.fft.irfft(10 ** (gain_db / 20) * np.exp(1j * phase)), -1)
    return np.asarray((taps * np.hanning(taps.shape[-1] + 1)[:-1])[..., None, :], np.float32)


def unit_power(signal: Array) -> Array:
    return np.asarray(signal / np.float32(np.sqrt(power(signal)) + 1e-12))


def power(signal: Array) -> float:
    return float(np.vdot(signal, signal)) / signal.size
