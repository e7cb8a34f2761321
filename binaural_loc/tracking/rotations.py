"""The few rotations that tracking needs. scipy's would add a third of a second to every start."""

import math
from collections.abc import Sequence

import numpy as np

from binaural_loc.arrays import Array


def from_quaternion(quaternion: Sequence[float]) -> Array:
    """The rotation matrix of (x, y, z, w), which may have any length but 0."""
    length = math.hypot(*quaternion) / math.sqrt(2)
    x, y, z, w = (part / length for part in quaternion)
    return np.array(
        [
            (1 - y * y - z * z, x * y - z * w, x * z + y * w),
            (x * y + z * w, 1 - x * x - z * z, y * z - x * w),
            (x * z - y * w, y * z + x * w, 1 - x * x - y * y),
        ]
    )


def pan_tilt_quaternion(pan: float, tilt: float = 0.0) -> tuple[float, float, float, float]:
    """(x, y, z, w) of a head that has turned left by `pan` and then looks down by `tilt`, in radians."""
    left, ahead, down, level = math.sin(pan / 2), math.cos(pan / 2), math.sin(tilt / 2), math.cos(tilt / 2)
    return -left * down, ahead * down, left * level, ahead * level


def from_pan_tilt(pan: float, tilt: float = 0.0) -> Array:
    """The rotation matrix of such a head."""
    return from_quaternion(pan_tilt_quaternion(pan, tilt))


def heading(orientation: Array) -> float:
    """The azimuth that a head faces, in the fixed frame."""
    return math.atan2(orientation[1, 0], orientation[0, 0])


def angle_apart(first: Array, second: Array) -> float:
    """The angle of the rotation that takes one orientation to the other."""
    difference = first - second
    return 2 * math.asin(min(math.sqrt(np.vdot(difference, difference) / 8), 1.0))
