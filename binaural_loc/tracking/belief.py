"""Where one talker may be: a probability for every azimuth and walking speed in the fixed frame.

A grid holds the front and the back hypothesis side by side, with no case analysis. While the head is still, both
fit what is heard. When it turns, only one does.
"""

from functools import lru_cache

import numpy as np

from binaural_loc.arrays import Array

CELLS = 180
CELL = 2 * np.pi / CELLS
AZIMUTHS: Array = np.arange(CELLS) * CELL
COMPASS: Array = np.stack([np.cos(AZIMUTHS), np.sin(AZIMUTHS)]).astype(np.float32)

SPEEDS: Array = np.radians([-36, -27, -20, -14, -8, 0, 8, 14, 20, 27, 36])
_STILL = SPEEDS == 0
_PRIOR = np.where(_STILL, 0.6, 0.4 / (len(SPEEDS) - 1)).astype(np.float32)[:, None]
STARTS_PER_S, STOPS_PER_S, CHANGES_PER_S = 0.02, 0.03, 0.07
"""How often people start to walk, stop, and change to the next speed."""
SWAY = np.radians(1.5)
"""How far someone who stands still drifts in a second."""


class Belief:
    def __init__(self, likelihood: Array) -> None:
        self._grid = _PRIOR * (likelihood / likelihood.sum())
        self.azimuths: Array = self._grid.sum(0)
        """The probability of each of `AZIMUTHS`."""

    @property
    def standing(self) -> float:
        """The probability that the talker stands still."""
        return float(self._grid[_STILL].sum())

    def advance(self, seconds: float) -> None:
        cells, shares, speed_changes = _motion(round(seconds, 3))
        self._grid = speed_changes @ (self._grid.take(cells) * shares).sum(0)
        self.azimuths = self._grid.sum(0)

    def weigh(self, likelihood: Array, jump: float) -> None:
        """`jump` is the odds that the talker could be anywhere."""
        self._grid = (self._grid + jump / CELLS * _PRIOR) * likelihood
        azimuths = self._grid.sum(0)
        total = azimuths.sum()
        self._grid /= total
        self.azimuths = azimuths / total


@lru_cache(maxsize=32)
def _motion(seconds: float) -> tuple[Array, Array, Array]:
    """For a short time: the three cells that each cell draws on, their shares, and how speeds change."""
    shift = SPEEDS * seconds / CELL
    whole = np.round(shift)
    part = shift - whole
    spread = abs(part) + (SWAY / CELL) ** 2 * seconds
    shares = np.stack([(spread - part) / 2, 1 - spread, (spread + part) / 2])
    behind = whole.astype(int) + np.array([[-1], [0], [1]])
    cells = (np.arange(CELLS) - behind[..., None]) % CELLS + CELLS * np.arange(len(SPEEDS))[:, None]

    rates = CHANGES_PER_S * (np.eye(len(SPEEDS), k=1) + np.eye(len(SPEEDS), k=-1))
    rates[_STILL] = STOPS_PER_S
    rates[:, _STILL] = STARTS_PER_S / (len(SPEEDS) - 1)
    changes = np.eye(len(SPEEDS)) + seconds * (rates - np.diag(rates.sum(0)))
    return cells, np.repeat(shares[..., None], CELLS, 2).astype(np.float32), changes.astype(np.float32)
