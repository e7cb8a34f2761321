"""The simulated robot among the bundled voices, which needs no data."""

import json
from pathlib import Path

import numpy as np

from binaural_loc.arrays import RATE
from binaural_loc.heads import load_head
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.filters import unit_power
from binaural_loc.simulation.robot import Emitter, Robot
from binaural_loc.simulation.rooms import Room
from binaural_loc.simulation.sounds import read_sounds

DEMO = Path(__file__).parents[1] / "demo"
AZIMUTHS_DEG = (50, -45, -170)
"""Where the talkers stand. The last one is behind the robot, and out of its neck's reach."""
GAP_S = 1.0
NOISE_GAIN = 10 ** (-25 / 20)


def demo_robot(head: str) -> Robot:
    """Three people take turns, for ever."""
    (speech,) = read_sounds([DEMO / "voices.flac"])
    spans = json.loads((DEMO / "demo.json").read_text())["voices"]
    gap = round(GAP_S * RATE)
    emitters = []
    for turn, (span, azimuth_deg) in enumerate(zip(spans, AZIMUTHS_DEG, strict=True), 1):
        start, end = round(span["start_s"] * RATE), round(span["end_s"] * RATE)
        sound = np.zeros(len(speech) + len(spans) * gap, np.float32)
        sound[turn * gap :][start:end] = unit_power(speech[start:end])
        emitters.append(Emitter(sound, np.radians(azimuth_deg)))

    rng = np.random.default_rng(0)
    ears = Ears(load_head(head), rng)
    room = Room(np.array([6.0, 5.0, 2.8]), np.array([2.8, 2.3, 1.2]), t60_s=0.35, scattering=0.3)
    ambience = NOISE_GAIN * unit_power(ears.diffuse(rng.standard_normal((2, 4 * RATE), np.float32)))
    return Robot(ears, room, emitters, ambience, rng)
