"""Resample block by block, holding nothing back.

soxr's stream keeps up to 37 ms of 48 kHz audio to itself, so each update would come out one chunk late.
This windowed sinc needs no sample past the block's end, and delays both ears by `REACH` samples of the slower rate.
"""

from functools import lru_cache
from math import ceil, gcd

import numpy as np

from binaural_loc.arrays import RATE, Array

REACH = 32
"""Zero crossings to each side of the sinc's peak."""
_KERNEL_AT = np.linspace(-REACH, REACH, 1024 * REACH + 1)
_KERNEL = np.sinc(_KERNEL_AT) * np.kaiser(len(_KERNEL_AT), 7.0)


class Resampler:
    """Makes blocks of `hop` samples at `arrays.RATE`."""

    def __init__(self, rate: int, hop: int) -> None:
        self._rate, self._hop = rate, hop
        self.history = 0 if rate == RATE else ceil(2 * REACH * max(rate / RATE, 1)) + 1
        """Input frames from before a block that it depends on."""

    def frames_before(self, block: int) -> int:
        """The number of the input frame that starts a block."""
        return -(-block * self._hop * self._rate // RATE)

    def __call__(self, frames: Array, block: int) -> Array:
        """One block, (channels, hop), from its input frames with `history` before them."""
        if self._rate == RATE:
            return frames.copy()
        early = self.frames_before(block) * RATE - block * self._hop * self._rate
        taps, weights = _filters(self._rate, self._hop, self.history * RATE - early)
        return np.asarray(frames.take(taps, 1, mode="clip") @ weights).reshape(len(frames), self._hop)


@lru_cache(maxsize=20)
def _filters(rate: int, hop: int, start: int) -> tuple[Array, Array]:
    """Which frames each run of outputs reads, and their weights. The first output is at frame `start / RATE`."""
    run, stretch = gcd(hop, 32), max(rate / RATE, 1)
    newest = (start + np.arange(hop).reshape(-1, run) * rate) / RATE
    width = 2 * REACH * stretch
    taps = np.floor(newest[:, :1] - width).astype(int) + np.arange(ceil(width + run * rate / RATE) + 1)
    distance = (newest[:, None, :] - taps[:, :, None]) / stretch - REACH
    weights = (np.interp(distance, _KERNEL_AT, _KERNEL, 0, 0) / stretch).astype(np.float32)
    # At most rates every run has the same weights, and one matrix product makes the whole block.
    return (taps, weights[0]) if run * rate % RATE == 0 else (taps[:, None], weights)
