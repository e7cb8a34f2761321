"""Sound for tests of the core: bursts of noise, which the weightless model `srp` takes for a voice."""

from functools import cache

import numpy as np

from binaural_loc import Localizer
from binaural_loc.arrays import RATE
from binaural_loc.geometry import SPEED_OF_SOUND
from binaural_loc.heads import load_head
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.robot import Robot
from binaural_loc.simulation.rooms import Room

WIDTH_M = 0.15
HEAD = f"pair:{WIDTH_M}"


def bursts(seconds, rate=RATE, seed=0):
    time = np.arange(round(seconds * rate)) / rate
    return np.random.default_rng(seed).standard_normal(len(time)) * np.sin(3 * np.pi * time) ** 4


def heard(azimuth_deg, seconds=1.0, rate=RATE, seed=0, floor=1e-3):
    """(frames, 2) at a bare pair in the open, delayed here so that the signs owe nothing to the package."""
    sound = bursts(seconds, rate, seed)
    lead_s = WIDTH_M / 2 * np.sin(np.radians(azimuth_deg)) / SPEED_OF_SOUND
    phases = np.exp(2j * np.pi * np.fft.rfftfreq(len(sound), 1 / rate) * np.array([[lead_s], [-lead_s]]))
    ears = np.fft.irfft(np.fft.rfft(sound) * phases, len(sound)).T
    return 0.1 * (ears + floor * np.random.default_rng(seed + 1).standard_normal(ears.shape))


@cache
def _loaded(**settings):
    return Localizer(RATE, model="srp", head=HEAD, **settings)


def localizer(rate=RATE, **settings):
    shared = _loaded(**settings)
    shared.reset(rate)
    return shared


def azimuths(updates):
    return [source.azimuth_deg for update in updates for source in update.sources]


@cache
def _ears():
    return Ears(load_head(HEAD), np.random.default_rng(0))


def robot_among(*emitters, t60_s=0.25, servo_db=-60):
    """Its servos are silent unless asked for, because `srp` would take them for a voice too."""
    rng = np.random.default_rng(0)
    room = Room(np.array([6.0, 5.0, 3.0]), np.array([2.7, 2.4, 1.3]), t60_s)
    return Robot(_ears(), room, emitters, 0.03 * rng.standard_normal((2, RATE)), rng, servo_db)
