"""A listener's hearing loss."""

import re
from collections.abc import Sequence

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.errors import InputError

_POINT = re.compile(r"(\d+(?:\.\d+)?)(k?)(?:hz)?[:=](-?\d+(?:\.\d+)?)(?:db)?")


class Audiogram:
    def __init__(self, ears: Sequence[str]) -> None:
        """One text such as `500:20,4000:60` for both ears, or the left ear's and then the right's."""
        if len(ears) > 2:
            raise InputError(
                "there are more than two audiograms: give one for both ears, or the left's and the right's"
            )
        self._ears = [_points(text) for text in (ears[0], ears[-1])]

    def loss_db(self, frequencies: Array) -> Array:
        """(ears, frequencies). Straight lines join the points on a chart of octaves, and are level beyond them."""
        return np.stack([np.interp(np.log(frequencies + 1), np.log(ear[0] + 1), ear[1]) for ear in self._ears])


def _points(text: str) -> Array:
    points = {}
    for item in re.split("[,;]", "".join(text.lower().split()).strip(",;")):
        match = _POINT.fullmatch(item)
        hertz, loss_db = (float(match[1]) * (1000 if match[2] else 1), float(match[3])) if match else (0, 0)
        if not (100 <= hertz <= 20_000 and -20 <= loss_db <= 130) or hertz in points:
            raise InputError(
                f"the audiogram cannot hold {item!r}: give each frequency once, as HZ:DB from 100:-20 to 20000:130, "
                "like 500:20,4000:60"
            )
        points[hertz] = loss_db
    return np.array(sorted(points.items())).T
