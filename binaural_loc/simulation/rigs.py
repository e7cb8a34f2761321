"""Heads to listen with, each beside the imperfect descriptions that a user might give of it."""

from dataclasses import dataclass

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import SPEED_OF_SOUND, even_directions, from_azimuth_elevation
from binaural_loc.heads import Head
from binaural_loc.heads.base import delay
from binaural_loc.heads.measured import Measured
from binaural_loc.heads.shapes import Pair, Sphere
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.synthetic import Rng, log_uniform


class Shell(Head):
    """A simple shape with a few echoes at each ear, as from a rim, a mount or shoulders."""

    kind = "measured"

    def __init__(self, shape: Head, strength: float, rng: Rng) -> None:
        self.name, self._shape = f"shell on {shape.name}", shape
        self._places = rng.standard_normal((3, 2, 3)) * rng.uniform(0.01, 0.05, (3, 2, 1))
        self._gains = strength * rng.uniform(-1, 1, (3, 2))

    def response(self, directions: Array, frequencies: Array) -> Array:
        echoes = np.ones((len(directions), 2, len(frequencies)), np.complex64)
        for places, gains in zip(self._places, self._gains, strict=True):
            reach, along = np.linalg.norm(places, axis=1), directions @ places.T
            strength = (gains * (1 - along / reach) / 2)[..., None] * frequencies / (frequencies + 1000)
            echoes += strength.astype(np.float32) * delay((reach - along) / SPEED_OF_SOUND, frequencies)
        return np.asarray(self._shape.response(directions, frequencies) * echoes)


@dataclass(frozen=True)
class Rig:
    head: Head
    ears: Ears
    described: Head
    """What a careful user would give as `head`: a measurement, or a shape and its width."""


def lopsided_shell(rng: Rng) -> Head:
    azimuths = np.radians([90, -90] + rng.uniform(-1, 1) * np.array([25, -25]) + rng.uniform(-10, 10, 2))
    ears = from_azimuth_elevation(azimuths, np.radians(rng.uniform(-20, 20) + rng.uniform(-10, 10, 2)))
    return Shell(Sphere(log_uniform(rng, 0.07, 0.3), ears), rng.uniform(0.1, 0.6), rng)


def generated_rig(rng: Rng) -> Rig:
    """A robot: bare microphones, a ball, or a lopsided shell."""
    draw = rng.random()
    if draw < 0.3:
        head = lopsided_shell(rng)
        return Rig(head, Ears(head, rng), remeasured(head, rng))
    shape = Pair if draw < 0.75 else Sphere
    width = log_uniform(rng, 0.06, 0.24) if rng.random() < 0.8 else log_uniform(rng, 0.02, 0.4)
    head = Shell(shape(width), rng.choice([0, 0.1, 0.3]), rng)
    described = remeasured(head, rng) if rng.random() < 0.1 else shape(width * rng.normal(1, 0.02))
    return Rig(head, Ears(head, rng), described)


def measured_rig(head: Head, rng: Rng) -> Rig:
    return Rig(head, Ears(head, rng), remeasured(head, rng) if isinstance(head, Measured) else head)


def remeasured(head: Head, rng: Rng) -> Measured:
    """A SOFA file of this head: dense, sparse or horizontal only, with gaps and measuring noise."""
    draw = rng.random()
    if draw < 0.12:
        directions = from_azimuth_elevation(np.linspace(0, 2 * np.pi, rng.choice([12, 24, 36, 72]), endpoint=False), 0)
    elif draw < 0.22:
        directions = even_directions(int(rng.integers(40, 150)))
    else:
        directions = head.directions if isinstance(head, Measured) else even_directions(600)
        directions = directions[rng.random(len(directions)) < (rng.uniform(0.5, 0.9) if len(directions) > 50 else 1)]
    responses = head.impulse_responses(directions)
    noise = rng.standard_normal(responses.shape, np.float32) * responses.std(-1, keepdims=True)
    return Measured(head.name, directions, responses + np.float32(log_uniform(rng, 0.005, 0.08)) * noise)
