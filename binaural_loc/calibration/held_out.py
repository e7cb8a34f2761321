"""How well a fit places the directions that it was not given."""

from dataclasses import dataclass

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.calibration.cues import FREQUENCIES, Cues
from binaural_loc.calibration.fit import by_group, diffuse_of, direct_part, fit_head, group
from binaural_loc.geometry import from_azimuth_elevation, to_azimuth_elevation
from binaural_loc.heads import Head, load_head
from binaural_loc.heads.measured import Measured

FOLDS, PATCH = 4, np.radians(8)
"""Directions are held out in patches of this radius, so that no near neighbour gives one away."""
BAND = slice(2, 60)
_AZIMUTHS, _STEP = np.radians(np.arange(0.5, 360)), np.radians(10)


@dataclass(frozen=True)
class Score:
    lateral_deg: float
    """The median error."""
    confused_share: float | None
    """Of front and back. None unless both were recorded."""


def held_out(cues: Cues, directions: Array) -> tuple[Score, Score, int]:
    """The scores of the fit and of `human`, and the number of patches."""
    centres, members = group(directions, PATCH)
    heard, weights = direct_part(by_group(cues.direct, members), diffuse_of(cues))
    folds, ours = np.arange(len(centres)) % FOLDS, centres.copy()
    for fold in range(FOLDS):
        kept, tested = folds[members] != fold, folds == fold
        head = Measured("fold", *fit_head(cues[kept], directions[kept])[:2])
        ours[tested] = _placed(head, heard[tested], weights[tested], centres[tested])
    return _score(ours, centres), _score(_placed(load_head("human"), heard, weights, centres), centres), len(centres)


def _placed(head: Head, heard: Array, weights: Array, centres: Array) -> Array:
    """The direction whose response is most like each that was heard, among those at about its elevation."""
    placed, rings = centres.copy(), np.round(to_azimuth_elevation(centres)[1] / _STEP)
    for ring in np.unique(rings):
        here = rings == ring
        candidates = from_azimuth_elevation(_AZIMUTHS, to_azimuth_elevation(centres[here])[1].mean())
        responses = head.response(candidates, FREQUENCIES[BAND])
        responses = responses / np.linalg.norm(responses, axis=1, keepdims=True)
        likeness = np.abs(np.einsum("hef,cef->hcf", heard[here][..., BAND].conj(), responses)) ** 2
        placed[here] = candidates[(np.log(1.1 - likeness) * weights[here][:, None, BAND]).sum(-1).argmin(1)]
    return placed


def _score(found: Array, truth: Array) -> Score:
    errors = np.degrees(np.abs(np.arcsin(found[:, 1].clip(-1, 1)) - np.arcsin(truth[:, 1].clip(-1, 1))))
    confused = (found[:, 0] * truth[:, 0] < 0)[np.abs(truth[:, 0]) > 0.17]
    return Score(float(np.median(errors)), float(confused.mean()) if truth[:, 0].min() < -0.3 else None)
