"""A head from cues whose directions are known.

The delay between the ears changes quickly with direction, and all else slowly. So the delay is fitted first and taken
out, and neighbouring pieces are then pooled. What the room adds comes from all sides, and is removed by whitening.
"""

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.calibration.cues import FREQUENCIES, Cues, total
from binaural_loc.heads.base import LEAD, TAPS, delay, phasor
from binaural_loc.heads.measured import kernel, minimum_phase

APART = np.radians(4)
"""Directions nearer than this count as one."""
SHARP, ONSETS, LEVELS = (np.radians(3), 20), (np.radians(5), 300), (np.radians(8), 220)
"""The neighbourhoods that are pooled, as standard deviations in direction and in Hz."""
PRIOR = 20.0
"""Bins' worth of the frequencies nearby, which fill in where the voice was weak."""
LEVEL_GAIN, LEVEL_NOISE = 1.25, 0.17
"""Early echoes pass for direct sound, so the level seems to vary less than it does. This much of its log is chance."""
LAGS = np.arange(-300, 301) * 5e-6
_STEERING = delay(-LAGS, FREQUENCIES).T


def fit_head(cues: Cues, directions: Array) -> tuple[Array, Array, Array]:
    """Distinct directions, their impulse responses, and how much later the first channel hears each."""
    centres, members = group(directions, APART)
    diffuse = diffuse_of(cues)
    weights = _smooth_lags(centres, *_lags(by_group(cues.direct, members), diffuse))
    undone = delay(-kernel(directions, centres) @ weights, FREQUENCIES)

    def pooled(sums: Array, spread: float, spread_hz: float) -> Array:
        aligned = by_group(np.concatenate([sums[:, :2], sums[:, 2:] * undone[:, None]], 1), members)
        return _across(np.tensordot(np.exp((centres @ centres.T - 1) / spread**2), aligned, 1), spread_hz)

    def split(sums: Array, spreads: tuple[float, float]) -> tuple[Array, Array, Array]:
        """The room's share is pooled just as the cues are."""
        ours, room = pooled(sums, *spreads), pooled((total(sums) + 1e-3) * diffuse, *spreads)
        ours = ours + PRIOR * _across(ours, 1000) / _across(total(room), 1000) + 1e-3 * room
        return *separate(ours, room), total(room)[:, 0]

    responses, _, counts = split(cues.direct, SHARP if cues.is_echo_free else ONSETS)
    if cues.is_echo_free:
        sweeps = pooled(np.ones(cues.direct.shape) * cues.direct.any((1, 2), keepdims=True), *SHARP)
        level = np.log(counts / total(sweeps)[:, 0])
    else:
        level = _level(*split(cues.sounds, LEVELS)[1:])
    lags = kernel(centres, centres) @ weights
    return centres, _impulse_responses(responses * np.exp((level - level.mean()) / 2)[:, None], lags), lags


def group(directions: Array, apart: float) -> tuple[Array, Array]:
    """The mean direction of each group of near ones, and the group of each."""
    centres, left = [], directions
    while len(left):
        centres.append(left[0])
        left = left[left @ left[0] < np.cos(apart)]
    members = (directions @ np.transpose(centres)).argmax(1)
    sums = by_group(directions, members)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True), members


def by_group(values: Array, members: Array) -> Array:
    order = np.argsort(members, kind="stable")
    return np.add.reduceat(values[order], np.flatnonzero(np.diff(members[order], prepend=-1)))


def diffuse_of(cues: Cues) -> Array:
    """(3, FREQUENCIES): the room's reverberation, whose direct part has averaged out over the directions."""
    sums = cues.decays.sum(0) + np.array([[1], [1], [0]])
    return np.asarray(sums / total(sums) * np.array([[1.05], [1.05], [0.95]]))


def separate(sums: Array, diffuse: Array) -> tuple[Array, Array]:
    """The direct part of covariances: its unit response, (rows, ears, FREQUENCIES), and its power over the rest."""
    one, other = (_matrices(terms) for terms in (sums, diffuse))
    root = np.linalg.cholesky(other)
    inverse = np.linalg.inv(root)
    values, vectors = np.linalg.eigh(inverse @ one @ inverse.conj().swapaxes(-1, -2))
    response = (root @ vectors[..., 1:])[..., 0].swapaxes(1, 2)
    norm, excess = np.linalg.norm(response, axis=1), values[..., 1] / (np.abs(values[..., 0]) + 1e-9) - 1
    return response / norm[:, None], norm**2 / np.trace(other, 0, -1, -2).real * excess


def _matrices(terms: Array) -> Array:
    left, right, cross = np.moveaxis(terms, -2, 0)
    return np.stack([np.stack([left, cross], -1), np.stack([cross.conj(), right], -1)], -2)


def direct_part(sums: Array, diffuse: Array) -> tuple[Array, Array]:
    """The unit response in each sum, and how far to trust each of its frequencies, from 0 to 1."""
    counts = total(sums)[:, 0]
    return separate(sums + 1e-3 * diffuse, diffuse)[0], counts / (counts + counts.mean() / 10)


def _lags(direct: Array, diffuse: Array) -> tuple[Array, Array]:
    """For each sum, how much later the first channel hears, and how clearly that shows from 0 to 1."""
    responses, weights = direct_part(direct, diffuse)
    left, right = responses.swapaxes(0, 1)
    match = (phasor(np.angle(left * right.conj())) * weights @ _STEERING).real
    return LAGS[match.argmax(1)], match.max(1) / len(FREQUENCIES)


def _smooth_lags(centres: Array, lags: Array, clarity: Array) -> Array:
    """Weights for `kernel(directions, centres)`. A group whose delay is that of an echo is outvoted."""
    gram, trust = kernel(centres, centres), np.maximum(clarity, 1e-3) ** 2
    errors = np.zeros(len(lags))
    # Among a few far-apart directions, each is a surprise to the others.
    for scale_s in np.maximum((1e-3, 2e-4, 1e-4, 5e-5, 5e-5), 2e-3 / len(lags)):
        noise = 1e-2 * min(len(lags) / 50, 1) * (1 + (errors / scale_s) ** 2) ** 2 / trust
        inverse = np.linalg.inv(gram + np.diag(noise))
        errors = inverse @ lags / np.diag(inverse)  # Each against the fit of all the others.
    return np.asarray(inverse @ lags)


def _level(ratios: Array, counts: Array) -> Array:
    """The log power, from how far the direct sound stands out of the reverberation. What was said does not matter."""
    level = np.log(np.maximum(ratios, 0) + 0.03)
    for axis in (1, 0):
        level = level - (level * counts).sum(axis, keepdims=True) / counts.sum(axis, keepdims=True)
    level *= counts / (counts + 20)
    return np.asarray(level * LEVEL_GAIN * (1 - LEVEL_NOISE**2 / max(level.var(), LEVEL_NOISE**2)))


def _across(values: Array, spread_hz: float) -> Array:
    """The mean over neighbouring frequencies. An echo combs the spectrum more finely than a head does."""
    spreads = np.minimum(spread_hz, 0.15 * FREQUENCIES + spread_hz / 5)
    weights = np.exp(-(((FREQUENCIES[:, None] - FREQUENCIES) / spreads) ** 2) / 2)
    return np.asarray(values @ (weights / weights.sum(0)))


def _impulse_responses(responses: Array, lags: Array) -> Array:
    """The nearer ear gets minimum phase, and the farther one the difference in phase and the delay."""
    gains = np.abs(responses) + 0.01
    is_left_later = lags[:, None] > 0
    near = minimum_phase(np.where(is_left_later, gains[:, 1], gains[:, 0]))
    between = np.angle(responses[:, 0] * responses[:, 1].conj()) - 2 * np.pi * lags[:, None] * FREQUENCIES
    phases = near[:, None] + np.stack([between * is_left_later, -between * ~is_left_later], 1)
    spectra = gains * phasor(phases) * delay(np.array(0.75 * LEAD / RATE), FREQUENCIES)
    return np.fft.irfft(spectra, TAPS).astype(np.float32)
