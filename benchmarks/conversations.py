"""Ordinary talk in a simulated or a measured room, for the benchmarks of `auto`, `calibrate` and the soak."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.simulation.ears import TAPS, Ears
from binaural_loc.simulation.filters import BLOCK, unit_power
from binaural_loc.simulation.measured_room import MeasuredRoom, hear
from binaural_loc.simulation.rooms import Room
from binaural_loc.simulation.scenes import random_room
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.sounds import AUDIO, Sounds, find_files, read_sounds
from binaural_loc.simulation.synthetic import Rng
from binaural_loc.updates import Source, Update

ORDINARY = SceneSettings(room_m=(3.5, 9), t60_s=(0.25, 0.7))
Turn = tuple[float, float, Array]
"""A start, an end and a unit vector."""


@dataclass(frozen=True)
class Library:
    speech: Sounds
    ambience: Sounds
    machines: Sounds

    @classmethod
    def read(cls, speech: Path, noise: Path) -> "Library":
        folders = (speech, noise / "ambient", noise / "machine")
        return cls(*(Sounds(read_sounds(find_files(folder, AUDIO))) for folder in folders))


class SimulatedRoom:
    def __init__(self, ears: Ears, rng: Rng) -> None:
        self.ears, self.room = ears, random_room(ORDINARY, rng)

    def seat(self, rng: Rng) -> tuple[Array, Array]:
        """A direction anywhere round the head, near its height, and the response from 1 to 2.5 m."""
        direction = from_azimuth_elevation(rng.uniform(-np.pi, np.pi), rng.uniform(-0.25, 0.25))
        row = self.ears.nearest(direction)
        heading = self.room.facing @ self.ears.directions[row]
        source = heading * min(rng.uniform(1, 2.5), 0.9 * self.room.reach(heading))
        return self.ears.directions[row], self.response(self.room, source, rng, rng.uniform(-6, 0))

    def response(self, room: Room, source: Array, rng: Rng, reverberation_db: float) -> Array:
        """A mouth that faces the head sends less into the room than a point source does."""
        response = room.reverberation(self.ears, source, rng) * np.float32(10 ** (reverberation_db / 20))
        response[:, :TAPS] += self.ears.responses[self.ears.nearest(source @ room.facing)]
        return response

    def diffuse(self, sounds: Sounds, length: int, rng: Rng) -> Array:
        clip = sounds.pick(rng)
        one, other = (sounds.layered(rng, length + -length % BLOCK, 1, 3, clip) for _ in range(2))
        return self.ears.diffuse(np.stack([one + other, one - other]))[:, :length]


def conversation(
    room: SimulatedRoom | MeasuredRoom, library: Library, seconds: int, rng: Rng
) -> tuple[Array, list[Turn]]:
    """One to three people take turns, 10 to 30 dB over the ambience. In half the scenes a machine is 10 to 20 dB under
    them, and in a quarter hum on both wires is. The microphones differ by up to 2 dB. Audio is (frames, 2)."""
    length = seconds * RATE
    seats = [(*room.seat(rng), library.speech.pick(rng)) for _ in range(rng.integers(1, 4))]
    audio, turns, start = np.zeros((2, length + 5 * RATE), np.float32), [], 0
    while start < length:
        direction, response, voice = seats[len(turns) % len(seats)]
        size = int(rng.uniform(1.5, 3.5) * RATE)
        heard = hear(np.pad(library.speech.layered(rng, size, 1, 1, voice), (0, RATE)), response)
        audio[:, start : start + size + RATE] += heard / (heard[:, :size].std() + 1e-9)
        turns.append((start / RATE, min(start + size, length) / RATE, direction))
        start += size + int(rng.uniform(0.2, 0.8) * RATE)
    audio = audio[:, :length] + under(room.diffuse(library.ambience, length, rng), rng.uniform(10, 30))
    if rng.random() < 0.5:
        audio += under(hear(library.machines.excerpt(rng, length), room.seat(rng)[1]), rng.uniform(10, 20))
    if rng.random() < 0.25:
        audio += under(np.arange(length) * 50 / RATE % 1 - 0.5, rng.uniform(10, 20))
    return recorded(audio, rng.uniform(-2, 2), rng), turns


def recorded(audio: Array, unequal_db: float, rng: Rng) -> Array:
    """Sound at about unit power, as 16-bit frames from two microphones with their own hiss 45 dB down."""
    audio = audio * 10 ** (np.array([[0.5], [-0.5]]) * unequal_db / 20) + 0.0056 * rng.standard_normal(audio.shape)
    return np.ascontiguousarray(audio.T * (16_000 / np.abs(audio).max()), np.int16)


def under(sound: Array, decibels: float) -> Array:
    return unit_power(sound) * np.float32(10 ** (-decibels / 20))


def heard_in_turns(updates: Iterable[Update], turns: list[Turn]) -> list[tuple[Source, Array]]:
    """The strongest source and the true direction, from half a second into each turn."""
    return [
        (update.sources[0], direction)
        for update in updates
        for start_s, end_s, direction in turns
        if update.sources and start_s + 0.5 <= update.time_s <= end_s
    ]


def lateral_errors_deg(updates: Iterable[Update], turns: list[Turn]) -> list[float]:
    pairs = heard_in_turns(updates, turns)
    return [abs(np.degrees(np.arcsin(source.direction[1]) - np.arcsin(truth[1]))) for source, truth in pairs]
