"""Coarse spectra, a second at a time, for what need not be judged in every block. A batch costs far less."""

from typing import Any, TypeVar

import numpy as np

from binaural_loc.arrays import RATE, Array

Part = TypeVar("Part", bound=Any)

FRAME, FRAMES = 256, 62
SECOND = FRAME * FRAMES
BINS = slice(2, 83)
FREQUENCIES: Array = np.fft.rfftfreq(FRAME, 1 / RATE)[BINS]
_WAVES = np.sin(np.pi * (np.arange(FRAME) + 0.5) / FRAME)[:, None] * np.fft.rfft(np.eye(FRAME))[:, BINS]
_TRANSFORM = np.ascontiguousarray(_WAVES - _WAVES.mean(0), np.complex64).view(np.float32)
"""One matrix product removes the mean, applies the window and transforms, several times faster than an FFT."""


def spectra(samples: Array) -> Array:
    """(channels, frames, FREQUENCIES) of the whole frames in float32 samples at `arrays.RATE`, scaled to about 1."""
    found = samples[:, : samples.shape[1] // FRAME * FRAME].reshape(len(samples), -1, FRAME) @ _TRANSFORM
    found /= found.max(initial=0) + np.float32(1e-30)
    return np.asarray(found.view(np.complex64))


def powers(values: Array) -> Array:
    """Squared magnitudes, kept above zero."""
    return np.asarray(values.real * values.real + values.imag * values.imag + np.float32(1e-14))


def stokes(left_re: Part, left_im: Part, right_re: Part, right_im: Part) -> tuple[Part, Part, Part, Part]:
    """Total power, twice the cross-spectrum's two parts, and the power difference. Takes arrays or tensors."""
    left, right = left_re * left_re + left_im * left_im, right_re * right_re + right_im * right_im
    real, imaginary = left_re * right_re + left_im * right_im, left_im * right_re - left_re * right_im
    return left + right, real + real, imaginary + imaginary, left - right


def lower_quartile(power: Array) -> Array:
    """Over the frames, which are the last axis but one. It is 0.29 of a steady noise's mean power."""
    some = np.sort(power[..., ::3, :], -2)
    return some[..., some.shape[-2] // 4, None, :]


class SecondBuffer:
    """Collects blocks until they make a second."""

    def __init__(self) -> None:
        self._blocks: list[Array] = []

    def push(self, samples: Array) -> Array | None:
        """The spectra of the second that this block completes, if it does."""
        self._blocks.append(samples)
        if len(self._blocks) * samples.shape[1] < SECOND:
            return None
        blocks, self._blocks = self._blocks, []
        return spectra(np.concatenate(blocks, 1))
