"""From scores over cones and polar angles to detections."""

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import FRONT, POLARS, wrap
from binaural_loc.models.base import MOST_TALKERS

NEAR = np.abs(wrap(POLARS[:, None] - POLARS)) < np.radians(17)
"""For each polar angle, the ones that belong to the same peak."""
ANYWHERE = np.full(len(POLARS), 1 / len(POLARS))


def peaks(scores: Array, threshold: float, count: int | None, apart: int = 2) -> list[int]:
    """The highest local maxima, more than `apart` places from each other: `count` of them, or all that pass."""
    values = [-np.inf, *scores.tolist(), -np.inf]
    places = range(len(scores)) if count else (scores >= threshold).nonzero()[0].tolist()
    tops = {i for i in places if values[i] <= values[i + 1] >= values[i + 2]}
    found: list[int] = []
    for place in sorted(places if count else tops, key=lambda i: (i not in tops, -values[i + 1], i)):
        if len(found) < (count or MOST_TALKERS) and all(abs(place - other) > apart for other in found):
            found.append(place)
    return found


def likeliest_polar(probability: Array, knows_elevation: bool) -> float:
    """The mean round the heaviest peak; or, where elevation is unknown, straight ahead or behind."""
    if not knows_elevation:
        return 0.0 if probability[FRONT].sum() > 0.499 else np.pi
    near = NEAR[(NEAR @ probability).argmax()] * probability
    return float(np.arctan2(near @ np.sin(POLARS), near @ np.cos(POLARS)))


def softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max())
    return np.asarray(weights / weights.sum())
