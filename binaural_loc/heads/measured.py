"""Heads known from impulse responses in some directions, and interpolated between them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import from_lateral_polar, mirrored, to_azimuth_elevation, to_lateral_polar
from binaural_loc.heads.base import Head, Kind, delay, phasor

LENGTH = 1.2
NUGGET = 5e-4
DELAY_NUGGET = 0.2


class Measured(Head):
    """Each ear's delay is taken out, delay, level and phase are interpolated apart, and the delay is put back.

    Interpolating the responses as they are would comb-filter them, since neighbours arrive at different times.
    """

    def __init__(self, name: str, directions: Array, responses: Array, kind: Kind = "measured") -> None:
        """`responses` is (directions, ears, taps) at RATE; `directions` are distinct unit vectors."""
        self.name, self.kind = name, kind
        if directions[:, 0].min() > -0.3:  # only the front was measured
            ahead = directions[:, 0] > 0.05
            directions = np.concatenate([directions, mirrored(directions[ahead])])
            responses = np.concatenate([responses, responses[ahead]])
        self.directions, self.responses = directions, responses
        self._has_height = bool(np.ptp(to_azimuth_elevation(directions)[1]) > np.radians(25))
        self.knows_front = self._tells_apart(axis=0)
        self.knows_elevation = kind == "measured" and self._has_height and self._tells_apart(axis=2)

    def _tells_apart(self, axis: int) -> bool:
        """Whether directions sound unlike their mirror images along this axis."""
        directions = self.directions[:: max(1, len(self.directions) // 60)]
        one, other = (
            self.response(seen, np.linspace(500, 7000, 14))
            for seen in (directions, directions * np.where(np.arange(3) == axis, -1, 1))
        )
        ratio = one / other
        return bool(np.abs(np.log(ratio[:, 0] / ratio[:, 1])).mean() + np.abs(np.log(np.abs(ratio))).mean() > 0.1)

    @cached_property
    def arrivals(self) -> Array:
        """(directions, ears): when the sound reaches each ear, in seconds."""
        return _in_parts(arrival_times, self.responses)

    @cached_property
    def _delays(self) -> tuple[Array, Array]:
        """Weights for a smooth fit of the left ear's lag behind the right, and that fit's delay for each ear."""
        gram = kernel(self.directions, self.directions)
        lag = self.arrivals[:, 0] - self.arrivals[:, 1]
        weights = np.linalg.solve(gram + DELAY_NUGGET * np.eye(len(gram)), lag)
        # The nearer ear's arrival is the sharp one, so it anchors both.
        lags = np.maximum((gram @ weights)[:, None] * (1, -1), 0)
        return weights, np.take_along_axis(self.arrivals, lags.argmin(1)[:, None], 1) + lags

    @cached_property
    def _inverse(self) -> Array:
        return np.linalg.inv(kernel(self.directions, self.directions) + NUGGET * np.eye(len(self.directions)))

    def _likeness(self, directions: Array) -> Array:
        """Off a lone ring, a direction is a blend of the two on the ring with its lateral angle, and so its delay."""
        if self._has_height:
            return kernel(directions, self.directions)
        lateral, polar = to_lateral_polar(directions)
        front, back = (kernel(from_lateral_polar(lateral, side), self.directions) for side in (0, np.pi))
        return np.asarray(back + (front - back) * np.cos(polar[:, None] / 2) ** 2)

    def response(self, directions: Array, frequencies: Array) -> Array:
        lag_weights, delays = self._delays
        basis = delay(np.arange(self.responses.shape[-1]) / RATE, frequencies)
        aligned = np.tensordot(self.responses, basis, 1) * delay(-delays, frequencies)
        parts = np.stack([aligned.real, aligned.imag, np.abs(aligned)], 1).reshape(len(aligned), -1)
        mean = parts.mean(0)
        weights = self._inverse @ (parts - mean)

        def interpolated(some: Array) -> Array:
            between = self._likeness(some)
            fitted = (between @ weights + mean).astype(np.float32)
            real, imaginary, level = fitted.reshape(len(some), 3, 2, -1).transpose(1, 0, 2, 3)
            level = np.maximum(np.maximum(level, np.hypot(real, imaginary) / 2), 1e-9)
            lags = (between @ lag_weights)[:, None] * (0.5, -0.5)
            return np.asarray(level * phasor(np.arctan2(imaginary, real)) * delay(lags, frequencies))

        return _in_parts(interpolated, directions)


def _in_parts(work: Callable[[Array], Array], rows: Array) -> Array:
    """A few hundred directions at a time, so that a dense head needs little scratch memory."""
    return np.concatenate([work(part) for part in np.array_split(rows, 1 + len(rows) // 256)])


def kernel(first: Array, second: Array) -> Array:
    """A Gaussian process on the sphere: a Matern 3/2 kernel of the chord, plus a linear trend."""
    cosine = first @ second.T
    distance = np.sqrt(np.maximum(2 - 2 * cosine, 0)) / LENGTH
    return np.asarray((1 + distance) * np.exp(-distance) + cosine)


def minimum_phase(level: Array) -> Array:
    """The phase of the shortest responses with these magnitudes, which run from 0 to half the rate."""
    cepstrum = np.fft.irfft(np.log(level + 1e-3 * level.max(-1, keepdims=True) + 1e-30))
    cepstrum[..., level.shape[-1] - 1 :] = 0
    return np.asarray(2 * np.fft.rfft(cepstrum).imag)


def arrival_times(responses: Array) -> Array:
    """When each response begins, in seconds: the lag at which it best matches its own minimum-phase version."""
    size, finer = 2 * responses.shape[-1], 8
    spectra = np.fft.rfft(responses, size)
    excess = spectra * phasor(-minimum_phase(np.abs(spectra)))
    taper = np.cos(np.linspace(0, np.pi / 2, size // 2 + 1))
    return np.asarray(np.abs(np.fft.irfft(excess * taper, size * finer)).argmax(-1) / (finer * RATE))
