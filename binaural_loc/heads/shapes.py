"""Heads known from their geometry alone."""

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import SPEED_OF_SOUND
from binaural_loc.heads.base import Head, delay

SIDES = np.array([[0.0, 1.0, 0.0], [0.0, -1.0, 0.0]])


class Pair(Head):
    """Two omnidirectional microphones with nothing between them."""

    kind = "pair"

    def __init__(self, spacing_m: float) -> None:
        self.name, self.spacing_m = f"pair:{spacing_m:g}", spacing_m

    def response(self, directions: Array, frequencies: Array) -> Array:
        return delay(-directions @ SIDES.T * self.spacing_m / 2 / SPEED_OF_SOUND, frequencies)


class Sphere(Head):
    """Microphones flush with a rigid ball, by Rayleigh's series for a scattered plane wave."""

    kind = "sphere"

    def __init__(self, diameter_m: float, ears: Array = SIDES) -> None:
        self.name, self.diameter_m, self.ears = f"sphere:{diameter_m:g}", diameter_m, ears

    def response(self, directions: Array, frequencies: Array) -> Array:
        size = np.maximum(np.pi * self.diameter_m * frequencies / SPEED_OF_SOUND, 0.01)
        orders = np.arange(int(size.max()) + 15)[:, None]
        # Spherical Hankel functions from order -1 up. Importing scipy's would take longer than loading a model.
        hankel = [np.exp(-1j * size) / size, 1j * np.exp(-1j * size) / size]
        for order in range(len(orders) - 1):
            hankel.append((2 * order + 1) / size * hankel[-1] - hankel[-2])
        slope = np.array(hankel[:-1]) - (orders + 1) / size * np.array(hankel[1:])
        modes = (2 * orders + 1) * 1j ** (orders - 1) / (size**2 * slope)
        legendre = np.polynomial.legendre.legvander(directions @ self.ears.T, len(orders) - 1)
        return np.asarray(np.tensordot(legendre.astype(np.complex64), modes.astype(np.complex64), 1))
