"""Real voices in a small simulated room, for the tests of `auto`, `calibrate` and `doctor`."""

from functools import cache
from importlib.resources import files

import numpy as np
import soundfile
from scipy.signal import fftconvolve

from binaural_loc.arrays import RATE
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.heads import load_head
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.rigs import lopsided_shell
from binaural_loc.simulation.rooms import Room

VOICES = soundfile.read(str(files("binaural_loc") / "demo" / "voices.flac"), dtype="float32")[0]
SHELL = lopsided_shell(np.random.default_rng(1))
ROOM = Room(np.array([6.0, 5.0, 2.8]), np.array([2.7, 2.3, 1.3]), 0.3, 0.8, 0.4)


@cache
def _ears(head):
    return Ears(SHELL if head == "shell" else load_head(head), np.random.default_rng(0))


def in_room(head, azimuths_deg, each_s, dry=VOICES):
    """(frames, 2): one source that sounds from each azimuth in turn, over a little noise."""
    ears, rng, size = _ears(head), np.random.default_rng(0), round(each_s * RATE)
    audio = np.zeros((2, size * len(azimuths_deg) + RATE), np.float32)
    for number, sound in enumerate(np.resize(dry, (len(azimuths_deg), size))):
        direction = from_azimuth_elevation(np.radians(azimuths_deg[number]), 0)
        response = ROOM.reverberation(ears, 1.2 * direction, rng) * np.float32(0.7)
        direct = ears.responses[ears.nearest(direction)]
        response[:, : direct.shape[1]] += direct
        heard = fftconvolve(sound[None], response, axes=1)
        audio[:, number * size :][:, : heard.shape[1]] += heard
    audio = audio[:, :-RATE]
    audio += 0.015 * audio.std() * ears.diffuse(rng.standard_normal(audio.shape, np.float32))
    return (0.3 * audio / np.abs(audio).max()).T
