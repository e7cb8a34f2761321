"""Works out from talk in a room whether the microphones sit in a human head, on a ball or bare, and how far apart.

In each frequency bin the two ears give a point on a sphere (their phase and level difference). The mean point lies
between that of the talker's direction and that of diffuse sound: near the first at onsets, near the second while a
sound dies away. Both ends depend on the head, so each candidate is scored by how well it explains both means.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.audio.spectra import FREQUENCIES, lower_quartile, powers, stokes
from binaural_loc.geometry import even_directions, from_lateral_polar
from binaural_loc.heads import load_head
from binaural_loc.heads.shapes import Pair, Sphere

STEP = 1.07
PAIRS, SPHERES = 0.03 * STEP ** np.arange(36), 0.05 * STEP ** np.arange(29)
HUMAN_SIZES = (0.93, 1.0, 1.07)
LIKE_HUMAN_M = (0.158, 0.215)
"""Real heads often fit these balls better than they fit the average human."""
LATERALS = np.arcsin((np.arange(30) + 0.5) / 30)
"""Evenly spread in delay, and over the sphere. Every candidate is symmetric, so the left side is enough."""

ONSET, DECAY, RECENT = 4.0, 0.5, 6
"""An onset is this many times the last two frames. A decay is this share of the loudest of the recent ones."""
SURE, BETTER = 0.05, 0.001
"""The lead in mean log error that it takes to leave the human head, and to change a head that was found."""
NEAR_HUMAN_M, SURE_IF_NEAR = (0.115, 0.28), 0.018
"""Balls of these sizes sound too much like a human head to gain the whole lead, but odd rooms seldom imitate them."""
NEAR_EVIDENCE = 450.0
"""They may do so for a few seconds, so the smaller lead counts only from this much evidence on."""
WIDEST_PAIR_M = 0.25
"""Wider pairs have a human head's delays and coherence, and one seat in a real room can pass for them."""
LEAST_SECONDS = 3
LEAST_CHANGE = 0.4
"""In steps of width. Less moves no angle enough to be worth loading the model again."""
PRIOR_BINS = 300.0
"""Bins' worth of evidence for no head at all, so that one second seldom decides."""
KEPT = 0.98
SETTLED, LONGEST_REST = 700.0, 15
"""From this much evidence on, more and more seconds are passed over between those that are judged."""


class _Candidates(NamedTuple):
    """Rows are heads, or heads by lateral angles. `towards` leads from the diffuse point to the direction's."""

    diffuse: Array
    even: Array
    """What multiplies the mean's first part and the weights: the same for both sides."""
    odd: Array
    """What multiplies its other two parts, which change sign with the side."""
    squared: Array


@cache
def _candidates() -> _Candidates:
    ring = from_lateral_polar(LATERALS, 0)
    points, diffuse = [], []
    for head in (*map(Pair, PAIRS), *map(Sphere, SPHERES)):
        response = head.response(ring, FREQUENCIES)
        points.append(_stokes_points(response))
        diffuse.append(_coherence(response))
    directions = np.concatenate([ring, ring * (-1, 1, 1), even_directions(120)])
    human = load_head("human").response(directions, np.outer(HUMAN_SIZES, FREQUENCIES).ravel())
    for response in np.split(human, len(HUMAN_SIZES), -1):
        front, back, around = np.split(response, [len(ring), 2 * len(ring)])
        points += [_stokes_points(front), _stokes_points(back)]
        diffuse += 2 * [_coherence(around)]

    # The mean of unit points falls short of the coherence, by a third where that is small.
    centres = np.array(diffuse, np.float32)
    centres *= (2 + centres**4) / 3
    towards = np.array(points, np.float32).transpose(0, 2, 1, 3)
    towards[:, :, 0] -= centres[:, None]
    even = np.concatenate([towards[:, :, 0], -towards[:, :, 0] * centres[:, None]], -1)
    tables = (even, towards[:, :, 1:], (towards * towards).sum(2))
    return _Candidates(centres, *(table.reshape(len(centres) * len(LATERALS), -1) for table in tables))


def _stokes_points(values: Array) -> Array:
    """From (rows, ears, frequencies) to (3, rows, frequencies)."""
    total, *rest = _stokes(values)
    return np.asarray(np.stack(rest) / (total + np.float32(2e-14)))


def _coherence(response: Array) -> Array:
    total, cross, *_ = _stokes(response)
    return np.asarray(cross.sum(0) / total.sum(0))


def _stokes(values: Array) -> tuple[Array, ...]:
    left, right = values[:, 0], values[:, 1]
    return stokes(left.real, left.imag, right.real, right.imag)


class HeadFinder:
    def __init__(self) -> None:
        self._tables = _candidates()
        self.name = "human"
        """The head to use, as the setting that selects it."""
        self._costs = np.zeros(len(PAIRS) + len(SPHERES) + 1)
        """The last is that of the human heads."""
        self._evidence, self._seconds, self._resting = 0.0, 0, 0
        self._log_gains, self._gain_bins = 0.0, 20.0
        self._place = -1.0

    def hear(self, spectra: Array) -> None:
        """Take a second in which someone talked."""
        if self._resting:
            self._resting -= 1
            return
        costs, evidence = self._score(*self._means(spectra))
        self._costs, self._evidence = KEPT * self._costs + costs, KEPT * self._evidence + evidence
        self._seconds += 1
        if self._seconds >= LEAST_SECONDS:
            self._decide(self._costs / (self._evidence + PRIOR_BINS))
        self._resting = min(int((self._evidence / SETTLED) ** 2), LONGEST_REST)

    def _means(self, spectra: Array) -> tuple[Array, Array]:
        """The mean points, (onsets and decays, 3, frequencies), and how far to trust each."""
        power = powers(spectra)
        total = power[0] + power[1]
        past = np.lib.stride_tricks.sliding_window_view(total[:-1], len(total) - RECENT, 0).swapaxes(1, 2)
        now, floor = total[RECENT:], lower_quartile(total)
        # Steady sounds, such as a fan or hum on both wires, are neither.
        chosen = np.stack([now > ONSET * past[-2:].max(0), now < DECAY * past.max(0)]) & (now > 2 * floor)

        # Low reverberation is equally loud in both ears, so it shows how unequal the microphones are.
        left, right = power[:, RECENT:, :16][:, chosen[1, :, :16]]
        self._log_gains += float(np.log(left / right).sum())
        self._gain_bins += len(left)
        gains = np.exp(np.array([[-0.25], [0.25]], np.float32) * (self._log_gains / self._gain_bins))

        points, counts = _stokes_points(spectra[:, RECENT:].swapaxes(0, 1) * gains), chosen.sum(1, dtype=np.float32)
        means = np.einsum("ctf,itf->cif", chosen.astype(np.float32), points) / np.maximum(counts, 1)[:, None]
        return means, counts / (counts + 4)

    def _score(self, means: Array, weights: Array) -> tuple[Array, float]:
        """Each head's log error at its best direction and shares of direct sound, and the weight of this evidence."""
        tables, weighed, counts = self._tables, means * weights[:, None], weights.sum(1, keepdims=True) + 1e-3
        along = _times(tables.even, np.concatenate([weighed[:, 0], weights], 1))
        along += np.abs(_times(tables.odd, weighed[:, 1:].reshape(2, -1)))
        squared = _times(tables.squared, weights) + 1e-6
        direct = (along / squared).clip(0, 1)
        explained = (direct * (2 * along - direct * squared)).reshape(2, -1, len(LATERALS))
        apart = (weighed * means).sum((1, 2))[:, None] + weights @ (tables.diffuse**2).T
        apart -= 2 * weighed[:, 0] @ tables.diffuse.T
        costs = (np.log((apart[..., None] - explained) / counts[..., None] + 1e-3) * counts[..., None]).sum(0)

        # A talker straight ahead sounds much the same on every head, and a table's echo then passes for a narrow one.
        aside = min(max(2.5 * np.sin(LATERALS[costs.argmin() % len(LATERALS)]) - 0.25, 0.02), 1)
        shapes, humans = np.split(costs.min(1), [len(self._costs) - 1])
        return aside * np.append(shapes, humans.min()), float(aside * counts.sum())

    def _decide(self, costs: Array) -> None:
        best = int(costs.argmin())
        shape, width, place = _interpolated(costs, best)
        if shape == "pair" and width > WIDEST_PAIR_M:
            return
        if self.name != "human":
            lead = np.interp(self._place, np.arange(len(costs)), costs) - costs[best] - BETTER
        else:
            is_near = shape == "sphere" and NEAR_HUMAN_M[0] < width < NEAR_HUMAN_M[1]
            lead = costs[-1] - costs[best] - (SURE_IF_NEAR if is_near and self._evidence > NEAR_EVIDENCE else SURE)
        if lead > 0 and (self.name == "human" or abs(place - self._place) > LEAST_CHANGE):
            is_human = shape == "human" or (shape == "sphere" and LIKE_HUMAN_M[0] < width < LIKE_HUMAN_M[1])
            self.name, self._place = "human" if is_human else f"{shape}:{round(width, 3):g}", place


def _times(table: Array, two_rows: Array) -> Array:
    """BLAS is quicker with two vectors than with so thin a matrix."""
    return np.stack([table @ row for row in two_rows])


def _interpolated(costs: Array, best: int) -> tuple[str, float, float]:
    """The shape and the width at the bottom of the dip round `best`, and its place among the candidates."""
    if best == len(costs) - 1:
        return "human", 0.0, best
    shape, widths, index = ("pair", PAIRS, best) if best < len(PAIRS) else ("sphere", SPHERES, best - len(PAIRS))
    offset = 0.0
    if 0 < index < len(widths) - 1:
        before, at, after = costs[best - 1 : best + 2].tolist()
        offset = (before - after) / (2 * (before + after) - 4 * at + 1e-12)
    return shape, float(widths[index] * STEP**offset), best + offset
