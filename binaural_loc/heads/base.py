"""What a head does to sound."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np

from binaural_loc.arrays import RATE, Array

Kind = Literal["human", "pair", "sphere", "measured"]

TAPS = 128
"""Samples in a head's impulse response."""
LEAD = 32
"""The sample at which sound reaches the middle of the head, in those responses."""


class Head(ABC):
    """Two microphones and whatever lies between them."""

    name: str
    kind: Kind
    knows_elevation: bool = False
    """Whether this description can tell up from down."""
    knows_front: bool = False
    """Whether it can tell front from back without moving."""
    channels: tuple[int, ...] = ()
    """The channels of the left and the right ear, if calibration found them the other way round than it was told."""

    @abstractmethod
    def response(self, directions: Array, frequencies: Array) -> Array:
        """Complex gains, (directions, ears, frequencies), for distant sources. The left ear is first."""

    def impulse_responses(self, directions: Array) -> Array:
        """(directions, ears, TAPS), centred on sample LEAD."""
        frequencies = np.fft.rfftfreq(TAPS, 1 / RATE)
        # A soft band edge keeps fractional delays from ringing round the end of the response.
        edge = np.sin(np.pi / 2 * np.clip((RATE / 2 - frequencies) / 500, 0, 1))
        spectra = self.response(directions, frequencies) * edge * delay(np.array(LEAD / RATE), frequencies)
        return np.fft.irfft(spectra).astype(np.float32)


def covariance(responses: Array) -> Array:
    """The mean outer product of (directions, ears, frequencies), as (frequencies, ears, ears)."""
    by_frequency = responses.transpose(2, 1, 0)
    return np.asarray(by_frequency @ by_frequency.conj().transpose(0, 2, 1) / len(responses))


def phasor(phase: Array) -> Array:
    """exp(i phase) in single precision, which is several times faster than the complex exponential."""
    phase = phase.astype(np.float32)
    return np.stack([np.cos(phase), np.sin(phase)], -1).view(np.complex64)[..., 0]


def delay(seconds: Array, frequencies: Array) -> Array:
    """The spectra of pure delays, with frequency as a new last axis."""
    return phasor(-2 * np.pi * seconds[..., None] * frequencies)
