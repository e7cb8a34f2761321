"""A head as the `steered` network sees it: tables of the sound that each direction would make.

In each frequency bin the two ears' values are whitened, so that reverberation favours no direction, and
mapped to a point on a sphere (their Stokes vector) that keeps phase and level difference and drops the
source's own level and phase. A direction is such a point too, and evidence is how near the two lie.
"""

from typing import NamedTuple

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.spectra import stokes
from binaural_loc.geometry import LATERALS, POLARS, even_directions, from_lateral_polar
from binaural_loc.heads.base import Head, covariance

HOP, FRAMES, STRIDE, WINDOW = 800, 4, 200, 400
BINS, BANDS = 192, 8
FREQUENCIES = np.arange(1, BINS + 1) * RATE / WINDOW
CELLS = len(LATERALS) + 1
"""The cones, and one more for sound that fits none."""
RINGS = 5
"""The cones round a talker that are searched for the polar angle."""
SPAN = 40
LOADING, BLUR = 0.08, 0.3
FIRST, SECOND = np.triu_indices(4)
"""Which two of (1, x, y, z) make each term of a quadratic."""

_PAULI = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, 1j], [-1j, 0]], [[1, 0], [0, -1]]])


class Tables(NamedTuple):
    whitening: Array
    """(4, 4, BINS): from Stokes parameters as heard to whitened ones."""
    quadrics: Array
    """(BINS, 10, CELLS): the log-likelihood ratio of each cone, as a quadratic in the point."""
    chance: Array
    """(BINS, 1, CELLS): the mean of that ratio in diffuse noise."""
    traits: Array
    """(2, BINS): how coherent diffuse sound is, and whether the head is only an average."""
    cones: Array
    """(cones, 7, BINS / 2): each cone's mean point and level, the head's colour, and what the head can tell."""
    points: Array
    """(cones, BANDS, 5 * BINS / 2 / BANDS, polars): each direction's point, level and squared level."""


def steering_tables(head: Head) -> Tables:
    directions = from_lateral_polar(LATERALS[:, None], POLARS)
    response = head.response(directions.reshape(-1, 3), FREQUENCIES)
    diffuse = covariance(response * np.sqrt(np.repeat(np.cos(LATERALS), len(POLARS)), dtype=np.float32)[:, None, None])
    colour = np.trace(diffuse, axis1=1, axis2=2).real / 2
    diffuse = diffuse / colour[:, None, None]
    values, vectors = np.linalg.eigh(diffuse + LOADING * np.eye(2))
    root = (vectors / np.sqrt(values)[:, None]) @ vectors.conj().transpose(0, 2, 1)
    whitening = np.einsum("iab,fbc,jcd,fda->ijf", _PAULI, root, _PAULI, root, optimize=True).real / 2

    left, right = response[:, 0], response[:, 1]
    heard = np.stack(stokes(left.real, left.imag, right.real, right.imag))
    white = np.einsum("ijf,jdf->idf", whitening.astype(np.float32), heard).reshape(4, *directions.shape[:2], BINS)
    points, levels = white[1:] / (white[0] + 1e-20), np.log(white[0] / colour.astype(np.float32) + 1e-4) / 2

    # Talkers are seldom far below the ears, and few heads are measured there.
    usual = points[:, :, np.sin(POLARS) > -0.6].transpose(3, 1, 0, 2)
    centres = usual.mean(-1)
    spread = usual - centres[..., None]
    quadrics = _quadrics(centres, spread @ spread.swapaxes(-1, -2) / spread.shape[-1] + BLUR**2 * np.eye(3))
    is_average = np.full(BINS, head.kind == "human")
    traits = np.stack([np.abs(diffuse[:, 0, 1]), is_average])

    fine = _halved(np.concatenate([points, levels[None], levels[None] ** 2]))
    about = _halved(
        np.stack([np.log(colour / colour.mean() + 1e-4) / 4, is_average, is_average * 0 + head.knows_elevation])
    )
    cones = np.concatenate([fine[:4].mean(2).swapaxes(0, 1), np.broadcast_to(about, (len(LATERALS), *about.shape))], 1)
    fine = fine.reshape(*fine.shape[:3], BANDS, -1).transpose(1, 3, 0, 4, 2)
    chance = _diffuse_terms(root @ diffuse @ root)[:, None] @ quadrics
    spare_cell = ((0, 0), (0, 0), (0, 1))
    tables = (whitening, np.pad(quadrics, spare_cell), np.pad(chance, spare_cell), traits, cones)
    return Tables(
        *(np.ascontiguousarray(t, np.float32) for t in (*tables, fine.reshape(*fine.shape[:2], -1, len(POLARS))))
    )


def _quadrics(centres: Array, covariances: Array) -> Array:
    """A normal distribution for each cone, against a uniform one on the sphere."""
    away = np.concatenate([-centres[..., None], np.broadcast_to(np.eye(3), covariances.shape)], -1)
    form = -away.swapaxes(-1, -2) @ np.linalg.inv(covariances) @ away / 2
    form[..., 0, 0] += np.log(2 * BLUR / np.sqrt(np.linalg.det(covariances)))
    return np.asarray((form[..., FIRST, SECOND] * np.where(FIRST == SECOND, 1, 2)).swapaxes(1, 2))


def _diffuse_terms(covariances: Array) -> Array:
    """(BINS, 10): the mean of each quadratic term, for Gaussian noise with these covariances between the ears."""
    mean = np.einsum("iab,fba->fi", _PAULI, covariances).real
    points = np.insert(even_directions(400), 0, 1, 1)
    density = (1 - mean[:, 1:] / mean[:, :1] @ points[:, 1:].T) ** -2
    return np.asarray(density / density.sum(1, keepdims=True) @ (points[:, FIRST] * points[:, SECOND]))


def _halved(table: Array) -> Array:
    return np.asarray((table[..., ::2] + table[..., 1::2]) / 2)
