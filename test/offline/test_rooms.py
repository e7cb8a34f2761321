"""The simulated rooms against theory and against pyroomacoustics."""

import numpy as np
import pyroomacoustics as pra
import pytest
from scipy import signal

from binaural_loc.arrays import RATE
from binaural_loc.geometry import SPEED_OF_SOUND, angle_between
from binaural_loc.heads import load_head
from binaural_loc.heads.base import LEAD
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.rooms import Room

SPACING = 0.15
SOURCE = np.array([1.1, 0.8, 0.2])
ROOMS = [((5.0, 4.3, 3.1), 0.3), ((7.0, 5.7, 3.9), 0.5), ((10.0, 8.3, 5.1), 0.8)]


@pytest.fixture(scope="module")
def ears():
    return Ears(load_head(f"pair:{SPACING}"), np.random.default_rng(0))


def room_of(size, t60, **more):
    return Room(np.array(size), np.array(size) * (0.43, 0.37, 0.45), t60, **more)


def ours(ears, room):
    response = room.reverberation(ears, SOURCE, np.random.default_rng(1))
    direct = ears.responses[ears.nearest(SOURCE)]
    response[:, : direct.shape[1]] += direct
    return response


def theirs(room):
    """The same room, by image sources alone, from LEAD samples before the direct sound."""
    size = room.size
    absorption = 1 - np.exp(-0.161 * size.prod() / (2 * size @ np.roll(size, 1)) / room.t60_s)
    box = pra.ShoeBox(size, fs=RATE, materials=pra.Material(absorption), max_order=40)
    box.add_source(room.listener + SOURCE)
    box.add_microphone_array(room.listener[:, None] + np.array([[0, 0], [0.5, -0.5], [0, 0]]) * SPACING)
    box.compute_rir()
    start = round(np.linalg.norm(SOURCE) / SPEED_OF_SOUND * RATE) + pra.constants.get("frac_delay_length") // 2 - LEAD
    return np.stack([ear[0][start : start + round(0.8 * room.t60_s * RATE)] for ear in box.rir])


def speech_band(response):
    """Without the lowest notes, where reflections that all keep their sign add up as no real ones do."""
    return signal.sosfilt(signal.butter(2, 200, "highpass", fs=RATE, output="sos"), response)


def t60(response):
    return pra.experimental.measure_rt60(speech_band(response)[0], RATE, decay_db=20)


def direct_to_reverberant_db(response):
    energy = speech_band(response) ** 2
    return 10 * np.log10(energy[:, : LEAD + 40].sum() / energy[:, LEAD + 40 :].sum())


def late_coherence(response):
    late = response[:, RATE // 15 :]
    late = late / np.sqrt(signal.convolve((late**2).mean(0), np.hanning(801), "same"))
    frequencies, cross = signal.csd(*late, RATE, nperseg=64)
    return frequencies[1:-3], (cross.real / np.sqrt(signal.welch(late, RATE, nperseg=64)[1].prod(0)))[1:-3]


@pytest.mark.parametrize(("size", "wanted"), ROOMS)
def test_a_room_agrees_with_theory(ears, size, wanted):
    room = room_of(size, wanted)
    response = ours(ears, room)
    assert t60(response) == pytest.approx(wanted, rel=0.1)
    # Sabine's critical distance, less what decays before the first reflections arrive.
    critical, distance = 0.057 * np.sqrt(room.size.prod() / wanted), np.linalg.norm(SOURCE)
    late = 60 * (room.size.min() / 2 + distance) / SPEED_OF_SOUND / wanted
    assert direct_to_reverberant_db(response) == pytest.approx(20 * np.log10(critical / distance) + late, abs=1.5)
    frequencies, coherence = late_coherence(response)
    assert np.abs(coherence - np.sinc(2 * frequencies * SPACING / SPEED_OF_SOUND)).mean() < 0.08


@pytest.mark.parametrize(("size", "wanted"), ROOMS)
def test_a_room_agrees_with_pyroomacoustics(ears, size, wanted):
    room = room_of(size, wanted)
    mine, peer = ours(ears, room), theirs(room)
    early = slice(round(room.mixing_s * RATE))
    assert np.corrcoef(*(signal.decimate(one[:, early], 4).ravel() for one in (mine, peer)))[0, 1] > 0.9
    assert direct_to_reverberant_db(mine) == pytest.approx(direct_to_reverberant_db(peer), abs=1.5)
    # Mirror walls ring longer than Eyring's formula says, because some paths meet few of them.
    assert 1 <= t60(peer) / t60(mine) < 1.5
    assert np.abs(late_coherence(mine)[1] - late_coherence(peer)[1]).mean() < 0.15


def test_the_first_reflection_comes_from_the_floor():
    room = Room(np.array([10.0, 10.0, 5.0]), np.array([5.0, 5.0, 1.0]), 0.5)
    directions, delays, _ = room.images(np.array([2.0, 0.0, 0.0]))
    assert angle_between(directions[delays.argmin()], np.array([1, 0, -1]) / 2**0.5) < 1e-6
    assert delays.min() == round((8**0.5 - 2) / SPEED_OF_SOUND * RATE)


def test_scattering_keeps_the_energy_of_the_room(ears):
    plain, furnished = (ours(ears, room_of(*ROOMS[1], scattering=share)) for share in (0, 0.6))
    assert direct_to_reverberant_db(furnished) == pytest.approx(direct_to_reverberant_db(plain), abs=1)
