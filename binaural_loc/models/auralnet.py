"""AuralNet, live: the last second's talkers, at most one in each sector of the sphere."""

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import POLARS, from_azimuth_elevation, to_azimuth_elevation, to_lateral_polar
from binaural_loc.heads import Head
from binaural_loc.models.base import MOST_TALKERS
from binaural_loc.models.decode import ANYWHERE, likeliest_polar
from binaural_loc.models.file import ModelFile
from binaural_loc.models.gate import Gate
from binaural_loc.models.graph import Graph
from binaural_loc.updates import Detection

HOP = 1600
HIGHEST = np.radians(75)
FIRST, FURTHER = 0.4, 0.75
"""The odds that a talker needs. After the first, most doubtful ones are echoes."""
SAME_CONE = np.radians(16)


def to_sectors(directions: Array, shape: tuple[int, int]) -> tuple[Array, Array]:
    """For each direction: its sector's two indices, and its azimuth and elevation within it from 0 to 1."""
    azimuth, elevation = to_azimuth_elevation(directions)
    places = np.stack([azimuth / (2 * np.pi) % 1, (elevation / HIGHEST + 1) / 2], -1).clip(0, 1 - 1e-6) * shape
    return places.astype(int), places % 1


def from_sectors(within: Array) -> Array:
    """Directions, (M, N, 3), from the angles within each sector, (M, N, 2)."""
    places = (np.indices(within.shape[:2]).transpose(1, 2, 0) + within) / within.shape[:2]
    return from_azimuth_elevation(2 * np.pi * places[..., 0], (2 * places[..., 1] - 1) * HIGHEST)


class AuralNet:
    hop, span = HOP, 10

    def __init__(self, file: ModelFile, head: Head) -> None:
        self._network = Graph(file, "step")
        self._knows_front = head.knows_front
        self._knows_elevation = head.knows_elevation or head.kind == "human"
        self.reset()

    def reset(self) -> None:
        self._network.reset()
        self._gate = Gate(self.hop, self.span)
        self._sectors = np.zeros((1, 2 * MOST_TALKERS, 3))

    def step(self, block: Array, count: int | None = None) -> list[Detection]:
        self._gate.step(block)
        self._sectors = self._network(audio=block[None])["sectors"][0]
        return self._locate(count) if count or self._gate.is_open else []

    def recap(self, count: int | None = None) -> list[Detection]:
        return self._locate(count) if count or self._gate.was_open else []

    def fade(self, kept: float) -> None:
        """The network weighs its whole second alike, so nothing can fade: it lags a turn by up to that second."""

    def _locate(self, count: int | None) -> list[Detection]:
        """A talker on a border, or whose height or side is in doubt, is shared among the sectors of one cone. So the
        unsure sectors on a cone are added to the strongest, while a sector that is sure stays a talker of its own."""
        odds = 1 / (1 + np.exp(-self._sectors[..., 0].ravel().clip(-20, 20)))
        directions = from_sectors(self._sectors[..., 1:]).reshape(-1, 3)
        laterals, polars = to_lateral_polar(directions)
        near = np.abs(laterals[:, None] - laterals) < SAME_CONE
        joins = near & ((odds < 0.5) | (directions @ directions.T > np.cos(2 * SAME_CONE)))
        found: list[Detection] = []
        while len(found) < (count or MOST_TALKERS):
            totals = joins @ odds
            if not count and totals.max() < (FURTHER if found else FIRST):
                break
            members = joins[(totals + odds).argmax()] * odds
            found.append(self._detection(members + 1e-12, laterals, polars))
            odds = odds - members
        return sorted(found, key=lambda one: -one.confidence)

    def _detection(self, members: Array, laterals: Array, polars: Array) -> Detection:
        weights = members / members.sum()
        lateral = float(weights @ laterals)
        polar = weights @ np.exp(30 * (np.cos(polars[:, None] - POLARS) - 1)) + 0.005
        polar = polar / polar.sum() if self._knows_front else ANYWHERE
        return Detection(
            lateral=lateral,
            lateral_std=float(np.sqrt(np.radians(5) ** 2 + weights @ (laterals - lateral) ** 2)),
            polar=likeliest_polar(polar, self._knows_elevation),
            polar_probability=polar,
            knows_elevation=self._knows_elevation,
            confidence=float(min(members.sum(), 1)),
            freshness=float(self._gate.sounding),
        )
