"""Pairs reported directions with true ones. Directions are rows of unit vectors."""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from binaural_loc.arrays import Array
from binaural_loc.geometry import angle_between, to_azimuth_elevation, to_lateral_polar, wrap
from binaural_loc.models.auralnet import to_sectors

HIT = np.radians(10)
SECTORS = (8, 3)


def lateral_gaps(true: Array, said: Array) -> Array:
    """(true, said) differences in lateral angle, which a direction shares with its mirror image."""
    return np.asarray(np.abs(to_lateral_polar(true)[0][:, None] - to_lateral_polar(said)[0]))


def great_circle_gaps(true: Array, said: Array) -> Array:
    return angle_between(true[:, None], said)


def hits(gaps: Array, within: float = HIT, ties: Array | float = 0.0) -> tuple[Array, Array]:
    """Rows and columns of as many pairs as can be made within this angle, each row and column used once.

    `ties` is a small further cost, which decides between pairings that are about as good.
    """
    rows, columns = linear_sum_assignment(np.where(gaps <= within, gaps + ties, 1e6))
    near = gaps[rows, columns] <= within
    return rows[near], columns[near]


def sector_errors(true: Array, said: Array, placed: Array | None = None) -> Array:
    """(hits, 2) errors in azimuth and elevation, a hit being the strongest report in a talker's AuralNet sector.

    `placed` are directions that choose the reports' sectors in their stead.
    """
    theirs, ours = (
        dict(
            zip(
                map(tuple, to_sectors(where, SECTORS)[0].tolist()),
                np.transpose(to_azimuth_elevation(rows)),
                strict=True,
            )
        )
        for rows, where in ((true, true), (said[::-1], (said if placed is None else placed)[::-1]))
    )
    return np.abs(wrap([theirs[key] - ours[key] for key in theirs if key in ours])).reshape(-1, 2)


@dataclass
class Tally:
    """Counts for precision, recall and F1, in percent, and the errors of the hits."""

    true: int = 0
    said: int = 0
    hits: int = 0
    error_sum: Array = field(default_factory=lambda: np.zeros(()))

    def add(self, true: int, said: int, errors: Array) -> None:
        self.true, self.said, self.hits = self.true + true, self.said + said, self.hits + len(errors)
        self.error_sum = self.error_sum + errors.sum(0)

    @property
    def f1(self) -> float:
        return 200 * self.hits / max(self.true + self.said, 1)

    def accuracy(self, decisions: int) -> float:
        """The share of that many decisions, of yes or no, that were right."""
        return 100 - 100 * (self.true + self.said - 2 * self.hits) / decisions

    @property
    def mean_error_deg(self) -> Array:
        return np.asarray(np.degrees(self.error_sum) / (self.hits or np.nan))
