"""The AuralNet paper's scenes: one second of up to three talkers on a 5 degree grid, in cafeteria noise.

Unlike those of `simulation`, a room's response is applied to finished binaural sound, so every reflection bears the
head cues of the direct path.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import fft

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import from_azimuth_elevation, wrap
from binaural_loc.heads import load_head
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.ears import TAPS, Ears
from binaural_loc.simulation.filters import convolve, unit_power
from binaural_loc.simulation.rooms import Room
from binaural_loc.simulation.synthetic import Rng

ROOMS = {
    "seen": (((5, 5, 3), 0.3), ((10, 8, 4), 0.5), ((15, 10, 5), 0.7)),
    "unseen": (((6, 6, 4), 0.4), ((12, 10, 5), 0.6), ((13, 9, 5), 0.8)),
}
SNRS_DB = (20, 10, 0)
TALKER_COUNTS = {1: 25_056, 2: 43_848, 3: 29_232}
"""The paper's training scenes, by their number of talkers."""
STEP, APART = np.radians(5), np.radians(44)
AZIMUTHS, ELEVATIONS = STEP * np.arange(72), STEP * np.arange(-13, 16)
LENGTH = 25_600
"""Samples rendered, of which the last second is kept. What wraps round in the FFT is 45 dB down."""
LAYOUTS, NOISES = 100, 60


def on_grid(azimuths: Array, elevations: Array) -> Array:
    """The nearest directions of the grid, nudged so that those on a border fall in the paper's sector."""
    return from_azimuth_elevation(STEP * np.rint(azimuths / STEP) + 1e-4, STEP * np.rint(elevations / STEP) - 1e-4)


@dataclass(frozen=True)
class Trial:
    audio: Array
    """(ears, RATE)."""
    directions: Array
    """(talkers, 3)."""


class Cafeteria:
    def __init__(self, corpus: Corpus, rng: Rng) -> None:
        self._speech, rig = corpus.speech, corpus.rigs[0]
        self._grid = on_grid(AZIMUTHS[:, None], ELEVATIONS)
        responses = rig.head.impulse_responses(self._grid.reshape(-1, 3))[..., :TAPS]
        self._responses = responses.reshape(*self._grid.shape[:2], 2, 1, TAPS)
        self._noises = [rig.ears.diffuse(np.stack([_din(corpus, rng), _din(corpus, rng)])) for _ in range(NOISES)]

    def trial(self, talkers: int, snr_db: float, rooms: str, rng: Rng) -> Trial:
        columns = rng.integers(len(AZIMUTHS), size=talkers)
        while (abs(wrap(AZIMUTHS[columns][:, None] - AZIMUTHS[columns])) < APART).sum() > talkers:
            columns = rng.integers(len(AZIMUTHS), size=talkers)
        rows, layouts = rng.integers(len(ELEVATIONS), size=talkers), _room_spectra(rooms)[rng.integers(3)]
        leads = LENGTH - RATE + rng.integers(RATE // 2, size=talkers)
        dry = np.stack([self._speech.excerpt(rng, LENGTH, lead=int(lead)) for lead in leads])
        ringing = fft.irfft(fft.rfft(dry) * layouts[rng.integers(LAYOUTS, size=talkers)])[:, -RATE:]
        voices = np.stack([unit_power(voice) for voice in ringing])
        speech = convolve(voices[:, None], self._responses[columns, rows]).sum(0)
        start = rng.integers(4 * RATE)
        noise = self._noises[rng.integers(NOISES)][:, start : start + RATE]
        audio = unit_power(speech) + unit_power(noise) * np.float32(10 ** (-snr_db / 20))
        return Trial(audio, self._grid[columns, rows])

    def any_trial(self, rooms: str, rng: Rng) -> Trial:
        """Drawn as the training set is."""
        odds = np.array([*TALKER_COUNTS.values()])
        return self.trial(rng.choice([*TALKER_COUNTS], p=odds / odds.sum()), rng.choice(SNRS_DB), rooms, rng)


def _din(corpus: Corpus, rng: Rng) -> Array:
    """Five seconds of babble and recorded ambience, equally loud."""
    babble, ambience = (
        unit_power(sounds.layered(rng, 5 * RATE, 1, layers, None))
        for sounds, layers in ((corpus.speech, 12), (corpus.ambience, 3))
    )
    return np.asarray(babble + ambience)


@cache
def _room_spectra(rooms: str) -> Array:
    """(rooms, LAYOUTS, frequencies): from a source 1 m away to a bare microphone, both placed at random."""
    rng = np.random.default_rng(list(ROOMS).index(rooms))
    bare, spectra = Ears(load_head("pair:0.02"), rng), []
    for size, t60_s in ROOMS[rooms]:
        for _ in range(LAYOUTS):
            room, way = Room(np.array(size), rng.uniform(1.2, np.array(size) - 1.2), t60_s), rng.integers(2500)
            response = room.reverberation(bare, bare.directions[way], rng)[0]
            response[:TAPS] += bare.responses[way, 0]
            spectra.append(fft.rfft(response, LENGTH))
    return np.reshape(spectra, (3, LAYOUTS, -1))
