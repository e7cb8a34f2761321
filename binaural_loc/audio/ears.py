"""Pick the two ears out of whatever samples arrive."""

import numpy as np
from numpy.typing import ArrayLike

from binaural_loc.arrays import Array
from binaural_loc.errors import InputError

LOUDEST = 2.0**32
"""Room for 32-bit integers passed as floats. Anything louder is corruption, and its square would overflow."""


def pick_ears(samples: ArrayLike, channels: tuple[int, ...], corrupt: float = 0.0) -> Array:
    """float32, (2, frames), from (frames, channels). Integers are scaled to +-1; wild samples become `corrupt`."""
    samples = np.asarray(samples)
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2):
        raise InputError(f"samples are {samples.dtype} of shape {samples.shape}: give real numbers, (frames, channels)")
    count = samples.shape[1] if samples.ndim == 2 else 1
    if count == 1:
        raise InputError("the audio is mono: record two microphones, one to a channel")
    if max(channels) >= count:
        raise InputError(f"the audio has no channel {max(channels)}: choose two channels from 0 to {count - 1}")
    ears = np.array([samples[:, channel] for channel in channels])
    if ears.dtype.kind == "f":
        if not float(abs(ears).max(initial=0)) <= LOUDEST:
            ears[~(abs(ears) <= np.float64(LOUDEST))] = corrupt
        return ears.astype(np.float32, copy=False)
    full_scale = 2.0 ** (8 * min(ears.itemsize, 4) - 1)
    return np.asarray(ears / full_scale - (ears.dtype.kind == "u"), np.float32).clip(-LOUDEST, LOUDEST)
