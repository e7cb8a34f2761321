"""Draws a scene at random and renders it."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import from_azimuth_elevation, to_lateral_polar
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.filters import BLOCK, convolve, design, mix_long, power, random_curve, unit_power
from binaural_loc.simulation.microphones import record
from binaural_loc.simulation.rigs import Rig
from binaural_loc.simulation.rooms import Room
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.sounds import block_powers
from binaural_loc.simulation.synthetic import Rng, log_uniform

RUN_UP = 8
"""Blocks rendered before the scene starts, so that it opens with the room already ringing."""
VOICED_POWER = 0.03
"""A block of speech counts as voiced above this share of the talker's mean power."""


@dataclass(frozen=True)
class Scene:
    audio: Array
    """(ears, samples), at unit power."""
    direct: Array
    """The part of `audio` that is speech arriving by the direct path."""
    directions: Array
    """(talkers, blocks, 3), in the head's frame."""
    voiced: Array
    """(talkers, blocks)."""
    snr_db: float
    rig: Rig
    yaw: Array
    """(blocks,): how far the head has turned left, in radians."""


def make_scene(corpus: Corpus, settings: SceneSettings, rng: Rng) -> Scene:
    stage = _Stage(corpus, settings, rng)
    count = rng.choice(len(settings.talker_odds), p=np.divide(settings.talker_odds, sum(settings.talker_odds)))
    together, spread = rng.random() < settings.together_share, settings.level_spread_db * rng.random()
    voices = [stage.voice(together) for _ in range(count)]
    voiced = np.array([block_powers(voice) > VOICED_POWER for voice in voices], bool).reshape(count, stage.blocks)
    paths = [stage.path(start, settings.walking_share) for start in stage.seats(count)]
    direct, speech = stage.hear([voice * _gain(rng.uniform(-spread, spread)) for voice in voices], paths)

    # Noise is set against the speech while someone talks, not against its mean over the pauses.
    level = np.float32(np.sqrt(power(speech) / voiced.any(0).mean()) if voiced.any() else 1)
    # Where nobody talks, a noise from one place often has the room to itself.
    snr_db = _uniform(rng, settings.snr_db) + (0 if count else 20 * int(rng.integers(3)))
    audio = speech + unit_power(stage.ambience()) * (level * _gain(-snr_db))
    if rng.random() < settings.sources_share:
        sounds = [stage.noise() for _ in range(rng.choice([1, 1, 2]))]
        heard = stage.hear(sounds, [stage.path(stage.seats(1)[0], 0) for _ in sounds])[1]
        audio += unit_power(heard) * (level * _gain(-_uniform(rng, settings.sources_snr_db)))

    silent = int(min(rng.integers(stage.blocks), *voiced.argmax(1), stage.blocks - 4))
    audio, direct = record(np.stack([audio, direct]), RUN_UP * BLOCK, silent * BLOCK, corpus.synthetic, settings, rng)
    rows = np.array([np.resize(path, stage.blocks) for path in paths], int).reshape(count, stage.blocks)
    directions = stage.ears.directions[rows[:, RUN_UP:]]
    return Scene(audio, direct, directions, voiced[:, RUN_UP:], snr_db, stage.rig, stage.yaw[RUN_UP:])


def random_room(settings: SceneSettings, rng: Rng) -> Room:
    size = np.array([log_uniform(rng, *settings.room_m), log_uniform(rng, *settings.room_m), 0])
    size[2] = rng.uniform(2.4, 2.6 + size[:2].min() / 3)
    listener = np.append(rng.uniform(0.5, size[:2] - 0.5), rng.uniform(0.6, size[2] / 2 + 0.4))
    facing = from_azimuth_elevation(rng.uniform(0, 2 * np.pi) + np.array([0, np.pi / 2, 0]), [0, 0, np.pi / 2]).T
    # Small rooms seldom ring long: their walls absorb at least an eighth.
    shortest, longest = settings.t60_s
    t60_s = rng.uniform(shortest, np.clip(0.161 * 8 / (2 / size).sum(), shortest, longest))
    return Room(size, listener, t60_s, rng.uniform(0.5, 1.1), rng.uniform(0, 0.6), facing)


def _uniform(rng: Rng, span: tuple[float, ...]) -> float:
    return rng.uniform(span[0], span[1])


def _gain(decibels: float) -> np.float32:
    return np.float32(10 ** (decibels / 20))


class _Stage:
    """One head in one room, and the random choices that fill it."""

    def __init__(self, corpus: Corpus, settings: SceneSettings, rng: Rng) -> None:
        self.corpus, self.settings, self.rng = corpus, settings, rng
        self.rig = corpus.rigs[int(rng.integers(len(corpus.rigs)))]
        self.ears, self.room = self.rig.ears, random_room(settings, rng)
        self.blocks = RUN_UP + round(settings.seconds * RATE / BLOCK)
        self.length = self.blocks * BLOCK
        self.time = np.arange(self.blocks) * BLOCK / RATE
        self.yaw = np.zeros(self.blocks)
        if rng.random() < settings.turning_share:
            turned = (self.time - rng.uniform(0, settings.seconds)) * rng.uniform(30, 180)
            self.yaw = np.radians(np.clip(turned, 0, rng.uniform(10, 120))) * rng.choice([-1, 1])

    def seats(self, count: int) -> Array:
        """Rows of azimuth and elevation, apart in lateral angle if a hundred draws allow."""
        low, high = np.radians(self.settings.elevation_deg)
        upright = self.rng.random() < self.settings.upright_share
        for _ in range(100):
            heights = self.rng.normal(0, 0.2, count) if upright else self.rng.uniform(low, high, count)
            seats = np.stack([self.rng.uniform(-np.pi, np.pi, count), heights.clip(low, high)], 1)
            laterals = np.sort(to_lateral_polar(from_azimuth_elevation(*seats.T))[0])
            if (np.diff(laterals) >= np.radians(self.settings.apart_deg)).all():
                break
        return seats

    def path(self, seat: Array, walking_share: float) -> Array:
        """Rows of the ears' responses: one for each block, or just one if nothing moves."""
        speed = np.radians(self.rng.uniform(-40, 40)) * (self.rng.random() < walking_share)
        azimuth = seat[0] + speed * self.time - self.yaw
        return self.ears.nearest(from_azimuth_elevation(azimuth if np.ptp(azimuth) else azimuth[:1], seat[1]))

    def voice(self, throughout: bool) -> Array:
        """One talker's dry speech: all through the scene, or in turns of 0.4 to 3.5 s."""
        rng, out = self.rng, np.zeros(self.length, np.float32)
        start = 0 if throughout else max(0, int(rng.uniform(-0.3, min(self.settings.seconds, 6)) * RATE))
        words = self.corpus.speech.excerpt(
            rng, self.length - start + 1, log_uniform(rng, 0.87, 1.15), lead=int(rng.choice([0, 2400]))
        )
        out[start:] = words[1:] + np.float32(rng.uniform(-0.6, 0.6)) * words[:-1]
        out /= np.float32(np.sqrt(max(power(out[start:]), 0.1)))
        ramp = np.linspace(0, 1, 160, dtype=np.float32)
        while not throughout and start < self.length:
            stop = start + int(rng.uniform(0.4, 3.5) * RATE)
            resume = stop + int(rng.uniform(0.3, 4) * RATE)
            for place, slope in ((start, ramp), (stop - 160, ramp[::-1])):
                edge = out[place : place + 160]
                edge *= slope[: len(edge)]
            out[stop:resume], start = 0, resume
        return out

    def noise(self) -> Array:
        """A dry sound that is not speech, which may start late."""
        rng = self.rng
        sounds = self.corpus.noises if rng.random() < 0.55 else self.corpus.synthetic
        sound = sounds.excerpt(rng, self.length, log_uniform(rng, 0.6, 1.6), int(rng.integers(self.length)))
        if rng.random() < 0.25:
            sound = sound * (np.arange(self.length) > rng.integers(self.length // 2))
        return unit_power(convolve(sound, design(random_curve(rng, 6))))

    def ambience(self) -> Array:
        """Diffuse noise: recorded, babble, steady with the spectrum of speech, or anything else."""
        rng, corpus, draw = self.rng, self.corpus, self.rng.random()
        if draw < 0.25:
            sample = corpus.speech.excerpt(rng, 96 * 160).reshape(-1, 96) * np.hanning(96)
            colour = 10 * np.log10((np.abs(fft.rfft(sample)) ** 2).mean(0) + 1e-6) * rng.uniform(0.5, 1.1)
            signals = rng.random((2, self.length), np.float32) - np.float32(0.5)
            return self.ears.diffuse(convolve(signals, design(colour + random_curve(rng, 2))))
        sounds, layers = (
            (corpus.ambience, rng.choice([1, 3, 8])) if draw < 0.7 else (corpus.speech, rng.integers(6, 16))
        )
        if draw > 0.82:
            sounds, layers = corpus.noises if draw < 0.93 else corpus.synthetic, rng.choice([2, 6])
        # Layers of one recording keep its character; babble needs many voices.
        clip = None if sounds is corpus.speech else sounds.pick(rng)
        speed = log_uniform(rng, 0.8, 1.25)
        signals = np.stack([sounds.layered(rng, self.length, speed, int(layers), clip) for _ in range(2)])
        # A scrambled phase on one signal keeps either from seeming to come from one side.
        colour, scramble = random_curve(rng, 4), np.stack([random_curve(rng, 1.5), random_curve(rng, 1.5)])
        total, difference = convolve(signals, design(colour, scramble))
        return self.ears.diffuse(np.stack([total + difference, total - difference]))

    def hear(self, sounds: list[Array], paths: list[Array]) -> tuple[Array, Array]:
        """The direct sound and the whole sound at the ears, each source as loud there as it is dry.

        The direct path follows a moving source block by block. Its reflections are those of mid-way.
        """
        direct = np.zeros((2, self.length), np.float32)
        if not sounds:
            return direct, direct
        rng, dry, rooms = self.rng, [], []
        for sound, path in zip(sounds, paths, strict=True):
            middle = path[len(path) // 2]
            heading = self.room.facing @ self.ears.directions[middle]
            distance = min(log_uniform(rng, *self.settings.distance_m), 0.9 * self.room.reach(heading))
            # A mouth or loudspeaker that faces the head sends less into the room.
            room = self.room.reverberation(self.ears, distance * heading, rng) * _gain(rng.uniform(-8, 1))
            energy = np.vdot(room, room) + np.vdot(self.ears.responses[middle], self.ears.responses[middle])
            scaled = sound * np.float32(np.sqrt(2 / energy))
            direct += convolve(scaled, self.ears.responses[path].transpose(1, 0, 2))
            dry.append(scaled)
            rooms.append(room)
        return direct, direct + mix_long(np.stack(dry), np.stack(rooms))
