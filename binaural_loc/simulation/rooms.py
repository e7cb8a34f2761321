"""Box rooms: image sources, each heard from its own direction, then a diffuse tail."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import SPEED_OF_SOUND
from binaural_loc.heads.base import LEAD
from binaural_loc.simulation.ears import TAIL_SAMPLES, TAPS, Ears

ORDER = 5
CELLS = np.array([n for n in itertools.product(range(-ORDER, ORDER + 1), repeat=3) if 0 < np.abs(n).sum() <= ORDER])
BOUNCES = np.abs(CELLS).sum(1)
LONGEST_S = 1.0
TIME = np.arange(round(LONGEST_S * RATE), dtype=np.float32) / RATE


@dataclass(frozen=True)
class Room:
    """Vectors are from the listener, along the room's axes. Gains are relative to the direct sound."""

    size: Array
    listener: Array
    t60_s: float
    treble_ratio: float = 1.0
    """The tail's T60 above the crossover, as a share of `t60_s`."""
    scattering: float = 0.0
    """The share of early reflected energy that arrives diffuse, as from furniture."""
    facing: Array = field(default_factory=lambda: np.eye(3))
    """The head's axes, as columns."""

    @property
    def mixing_s(self) -> float:
        """When the tail takes over: before images of a higher order than ORDER would be missed."""
        return float(min(0.05, (ORDER - 1) / np.linalg.norm(1 / self.size) / SPEED_OF_SOUND))

    def reach(self, direction: Array) -> float:
        """The distance to the wall in this direction."""
        return float(
            (np.where(direction > 0, self.size - self.listener, self.listener) / (abs(direction) + 1e-9)).min()
        )

    def images(self, source: Array) -> tuple[Array, Array, Array]:
        """The early reflections: unit vectors, samples after the direct sound, and gains."""
        place, distance = self.listener + source, np.linalg.norm(source)
        paths = CELLS * self.size + np.where(CELLS % 2, self.size - place, place) - self.listener
        lengths = np.linalg.norm(paths, axis=1)
        early = lengths < distance + self.mixing_s * SPEED_OF_SOUND
        lengths = lengths[early]
        area = 2 * self.size @ np.roll(self.size, 1)
        loss = 12 * np.log(10) * self.size.prod() / (SPEED_OF_SOUND * area * self.t60_s)  # Eyring, in nepers a bounce
        gains = np.exp(-loss * BOUNCES[early]) * distance / lengths * np.sqrt(1 - self.scattering)
        delays = np.rint((lengths - distance) * RATE / SPEED_OF_SOUND).astype(int)
        return paths[early] / lengths[:, None], np.maximum(delays, 0), gains

    def tail(self, ears: Ears, distance: float, rng: np.random.Generator) -> Array:
        """The diffuse part of the response, (ears, samples), down to -50 dB or LONGEST_S."""
        time = TIME[: max(round(self.t60_s * RATE * 5 / 6), RATE // 10)]
        # Images arrive at 4 pi c^3 t^2 / V a second, each with energy (distance / c t)^2.
        level = distance * np.sqrt(4 * np.pi * SPEED_OF_SOUND / (self.size.prod() * RATE))
        rates = (-3 * np.log(10) / self.t60_s / np.array([[1], [self.treble_ratio]])).astype(np.float32)
        envelopes = np.float32(level) * np.exp(rates * (time + np.float32(distance / SPEED_OF_SOUND)))
        early = LEAD + round(self.mixing_s * RATE)
        envelopes[:, :early] *= np.sqrt(self.scattering) * np.clip((time[:early] - 0.004) / 0.006, 0, 1)
        start = rng.integers(TAIL_SAMPLES - len(time))
        low, high = ears.tail[..., start : start + len(time)]
        return np.asarray(low * envelopes[0] + high * envelopes[1])

    def reverberation(self, ears: Ears, source: Array, rng: np.random.Generator) -> Array:
        """The whole response but for the direct sound, (ears, samples), aligned with `ears.responses`."""
        response = self.tail(ears, float(np.linalg.norm(source)), rng)
        directions, delays, gains = self.images(source)
        taps = ears.responses[ears.nearest(directions @ self.facing)] * gains[:, None, None]
        slots = (delays[:, None] + np.arange(TAPS)).ravel()
        for ear in range(2):
            early = np.bincount(slots, taps[:, ear].ravel())
            response[ear, : len(early)] += early
        return response
