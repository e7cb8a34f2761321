"""A head made ready for fast rendering."""

import numpy as np
from scipy import fft

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import even_directions
from binaural_loc.heads import Head
from binaural_loc.heads.base import covariance
from binaural_loc.simulation.filters import convolve

TAPS = 96
TAIL_SAMPLES = 2**15
CROSSOVER_HZ = 2500


class Ears:
    """Impulse responses about 4 degrees apart, scaled so that diffuse white noise keeps its power."""

    def __init__(self, head: Head, rng: np.random.Generator) -> None:
        # Each head gets its own turn of the lattice, so that no model can learn the directions.
        turn = np.linalg.qr(rng.standard_normal((3, 3)))[0]
        self.directions = (even_directions(2500) @ turn).astype(np.float32)
        responses = head.impulse_responses(self.directions)[..., :TAPS]
        self.responses = responses / np.sqrt((responses**2).sum(-1).mean())
        values, vectors = np.linalg.eigh(covariance(fft.rfft(self.responses)))
        root = (vectors * np.sqrt(np.maximum(values, 0))[:, None]) @ vectors.conj().transpose(0, 2, 1)
        self._mixing = np.fft.fftshift(np.fft.irfft(root.transpose(1, 2, 0)), -1)[:, :, None].astype(np.float32)
        tail = fft.rfft(self.diffuse(rng.standard_normal((2, 33_600), np.float32))[:, -TAIL_SAMPLES:])
        angle = np.arctan((np.fft.rfftfreq(TAIL_SAMPLES, 1 / RATE) / CROSSOVER_HZ) ** 2)
        self.tail: Array = fft.irfft(np.stack([np.cos(angle), np.sin(angle)])[:, None] ** 2 * tail).astype(np.float32)
        """Diffuse white noise at these ears, split into (low and high band, ears, samples)."""

    def nearest(self, directions: Array) -> Array:
        """Rows of `directions` and `responses` that lie closest to these vectors."""
        return np.asarray((directions.astype(np.float32) @ self.directions.T).argmax(-1))

    def diffuse(self, signals: Array) -> Array:
        """Two unrelated signals, heard as sound from all sides at once."""
        return np.asarray(convolve(signals, self._mixing).sum(1))
