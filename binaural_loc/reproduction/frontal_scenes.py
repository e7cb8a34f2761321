"""The BiL paper's scenes: one talker in the frontal half of a measured room, in diffuse speech-shaped noise."""

from pathlib import Path

import numpy as np
from scipy import fft, signal

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import to_lateral_polar
from binaural_loc.heads.sofa import read_sofa
from binaural_loc.simulation.measured_room import MeasuredRoom, hear
from binaural_loc.simulation.sounds import Sounds
from binaural_loc.simulation.synthetic import Rng

NOISE_SAMPLES = 2**18


class FrontalScenes:
    def __init__(self, path: Path, speech: Sounds, rng: Rng) -> None:
        """`path` is a SOFA file of binaural room responses. The noise comes through all of them at once."""
        read_sofa(path)  # Refuses azimuths that run clockwise.
        room = MeasuredRoom(path)
        responses, directions = room.responses, room.directions
        frontal = (directions[:, 0] > -0.01) & (abs(directions[:, 2]) < 0.1)
        self.laterals_deg = np.degrees(to_lateral_polar(directions[frontal])[0])
        self._responses, self._speech = responses[frontal], speech

        known, power = signal.welch(speech.layered(rng, 20 * RATE, 1, 16, None), nperseg=512)
        colour = np.sqrt(np.interp(np.fft.rfftfreq(NOISE_SAMPLES), known, power))
        sources = (fft.rfft(rng.standard_normal(NOISE_SAMPLES)) * fft.rfft(pair, NOISE_SAMPLES) for pair in responses)
        self._noise = fft.irfft(colour * sum(sources))

    def utterance(self, place: int, seconds: float, snr_db: float, rng: Rng) -> Array:
        """(ears, samples), from one of `laterals_deg`. The SNR is the mean of the two ears' in decibels."""
        length = round(seconds * RATE)
        dry = self._speech.excerpt(rng, length, lead=RATE // 10)
        speech = hear(dry, self._responses[place])
        noise = self._noise[:, rng.integers(NOISE_SAMPLES - length) :][:, :length]
        ratio = np.sqrt((speech.std(1) / noise.std(1)).prod())
        mixed = speech + noise * ratio * 10 ** (-snr_db / 20)
        return np.asarray(0.5 * mixed / abs(mixed).max(), np.float32)
