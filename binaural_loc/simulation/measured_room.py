"""A real room, from a SOFA file of a head's responses in it."""

from pathlib import Path

import numpy as np
import soxr
from scipy.signal import fftconvolve

from binaural_loc.arrays import RATE, Array
from binaural_loc.heads.sofa import read_measurements
from binaural_loc.simulation.sounds import Sounds
from binaural_loc.simulation.synthetic import Rng

_EARLY = RATE // 20


class MeasuredRoom:
    def __init__(self, path: Path) -> None:
        positions, responses, rate, _ = read_measurements(path)
        self.responses = np.stack([soxr.resample(pair.T, rate, RATE).T for pair in responses])
        """(seats, ears, samples)."""
        self.directions = positions / np.linalg.norm(positions, axis=1, keepdims=True)

    def seat(self, rng: Rng) -> tuple[Array, Array]:
        """A direction, and the response from there."""
        row = rng.integers(len(self.directions))
        return self.directions[row], self.responses[row]

    def diffuse(self, sounds: Sounds, length: int, rng: Rng) -> Array:
        """One recording from four seats, through their responses without the first 50 ms."""
        clip = sounds.pick(rng)
        heard = [hear(sounds.layered(rng, length, 1, 1, clip), self.seat(rng)[1][:, _EARLY:]) for _ in range(4)]
        return np.asarray(np.sum(heard, 0))


def hear(sound: Array, response: Array) -> Array:
    """(ears, samples), as long as the sound."""
    return np.asarray(fftconvolve(sound[None], response, axes=1)[:, : len(sound)])
