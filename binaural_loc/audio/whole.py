"""A whole recording at once, for the one thing that cannot be streamed: BiL's in-ear noise."""

from collections.abc import Iterable

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.blocks import BlockCutter
from binaural_loc.audio.ears import pick_ears
from binaural_loc.audio.health import Health
from binaural_loc.errors import InputError

LONGEST_S = 600
_HOP = 800


def read_whole(rate: int, chunks: Iterable[Array], channels: tuple[int, ...]) -> Array | None:
    """The two ears at `arrays.RATE`, (2, samples), or None if they cannot carry a direction."""
    cutter, health, pieces = BlockCutter(rate, _HOP), Health(), []
    for chunk in chunks:
        for block in cutter.push(pick_ears(chunk, channels)):
            health.check(block.raw, _HOP / RATE)
            pieces.append(block.samples)
        if cutter.time_s > LONGEST_S:
            raise InputError(f"is too long to hold whole: cut it into pieces of at most {LONGEST_S // 60} minutes")
    pieces += [block.samples for block in cutter.flush()]
    return None if health.verdict else np.concatenate(pieces, 1)[:, : round(cutter.time_s * RATE)]
