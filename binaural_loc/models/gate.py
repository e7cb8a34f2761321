"""Tells changing sound from silence and steady noise, for models that cannot tell by themselves."""

from collections import deque

import numpy as np

from binaural_loc.arrays import RATE, Array

EDGES_HZ = np.array([140, 700, 1500, 3000, 6000])
RISES_DB = np.array([7.0, 6.0, 5.0, 4.0])
"""How far above its recent low a band must be. Wider bands fluctuate less in steady noise."""
MEMORY_S, HOLD_S = 1.5, 0.4


class Gate:
    """Each frequency is divided by its own recent mean, so the level and colour of a noise do not matter."""

    def __init__(self, hop: int, span: int) -> None:
        size = hop // round(hop / 800)
        self._window = np.hanning(size).astype(np.float32)
        self._edges = EDGES_HZ * size // RATE
        self._frames, self._hold = round(MEMORY_S * RATE / size), round(HOLD_S * RATE / hop)
        self._powers = np.zeros((0, self._edges[-1]), np.float32)
        self._rose: deque[bool] = deque(maxlen=span)
        self._varied: deque[bool] = deque(maxlen=span)

    def step(self, block: Array) -> None:
        frames = block.reshape(2, -1, len(self._window))
        spectra = np.fft.rfft((frames - frames.mean(-1, keepdims=True)) * self._window)
        new = (np.abs(spectra[..., : self._edges[-1]]) ** 2).sum(0)
        self._powers = np.concatenate([self._powers, new])[-self._frames :]
        mean = self._powers.mean(0)
        bands = np.add.reduceat(self._powers / (mean + 1e-6 * mean.mean() + 1e-30), self._edges[:-1], 1)
        loud = bands > (bands.min(0) + 1) * 10 ** (RISES_DB / 10)
        self._rose.append(bool(loud[-len(new) :].any()))
        self._varied.append(bool(loud.any()))

    @property
    def sounding(self) -> bool:
        """Whether the newest step stood out."""
        return bool(self._rose) and self._rose[-1]

    @property
    def is_open(self) -> bool:
        """Whether any step of the last HOLD_S stood out."""
        return any(list(self._rose)[-self._hold :])

    @property
    def was_open(self) -> bool:
        """Whether the sound changed, up or down, within the span."""
        return any(self._varied)
