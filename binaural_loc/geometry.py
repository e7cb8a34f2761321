"""Every angle convention, once. Angles are radians; vectors are x forward, y left, z up (REP-103).

Two pairs of angles name a direction:

- *azimuth*, counter-clockwise from the front (+pi/2 is left), and *elevation*, upward;
- *lateral*, left of the median plane, and *polar*, round the axis through the ears (0 is ahead,
  pi/2 above, pi behind). Directions with one lateral angle form a cone on which the delay between
  the ears is nearly constant, so two ears find the lateral angle easily and the polar angle with difficulty.
"""

import numpy as np
from numpy.typing import ArrayLike

from binaural_loc.arrays import Array

SPEED_OF_SOUND = 343.0
LONGEST_LAG_S = 1.5e-3
"""No head delays one ear by more than this."""

LATERAL_STEP = np.pi / 47
LATERALS: Array = (np.arange(47) - 23) * LATERAL_STEP
"""The cones that models search, from right to left."""

POLAR_STEP = 2 * np.pi / 72
POLARS: Array = (np.arange(72) + 0.5) * POLAR_STEP
"""The points round each cone. None lies in the plane between front and back."""
FRONT: Array = np.cos(POLARS) > 0
"""Which of `POLARS` lie in front of the ears."""


def wrap(angle: ArrayLike) -> Array:
    """The same angle, from -pi to pi."""
    return np.asarray((np.asarray(angle) + np.pi) % (2 * np.pi) - np.pi)


def from_azimuth_elevation(azimuth: ArrayLike, elevation: ArrayLike) -> Array:
    """Unit vectors, shaped (..., 3)."""
    level = np.cos(elevation)
    return np.stack(np.broadcast_arrays(level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)), -1)


def to_azimuth_elevation(vectors: Array) -> tuple[Array, Array]:
    x, y, z = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    return np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))


def from_lateral_polar(lateral: ArrayLike, polar: ArrayLike) -> Array:
    """Unit vectors, shaped (..., 3)."""
    return from_azimuth_elevation(polar, lateral)[..., [0, 2, 1]]


def to_lateral_polar(vectors: Array) -> tuple[Array, Array]:
    polar, lateral = to_azimuth_elevation(vectors[..., [0, 2, 1]])
    return lateral, polar


def mirrored(vectors: Array) -> Array:
    """The same directions with front and back exchanged."""
    return np.asarray(vectors * (-1, 1, 1))


def angle_between(first: Array, second: Array) -> Array:
    """The great-circle angle between unit vectors."""
    return np.asarray(np.arccos(np.clip((first * second).sum(-1), -1, 1)))


def even_directions(count: int) -> Array:
    """Unit vectors spread evenly over the sphere (a Fibonacci lattice)."""
    index = np.arange(count) + 0.5
    return from_azimuth_elevation(np.pi * (1 + 5**0.5) * index, np.arcsin(1 - 2 * index / count))
