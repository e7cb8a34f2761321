"""Made-up sounds that are not speech. Recorded noise is scarce, and a model would learn it by heart."""

from collections.abc import Callable

import numpy as np
from scipy import fft

from binaural_loc.arrays import RATE, Array
from binaural_loc.simulation.filters import unit_power

Rng = np.random.Generator


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def _wander(rng: Rng, length: int, rate_hz: float) -> Array:
    """A random curve of about unit size that changes `rate_hz` times a second."""
    knots = int(length * rate_hz / RATE) + 2
    return np.asarray(np.interp(np.linspace(0, knots - 1, length), np.arange(knots), rng.standard_normal(knots)))


def _harmonics(timbre: Array, pitch_hz: Array) -> Array:
    cycle = np.fft.irfft(timbre[: max(2, int(RATE / 2 / pitch_hz.max()))], 4096)
    return unit_power(cycle[(np.cumsum(pitch_hz) * (4096 / RATE)).astype(int) % 4096])


def _timbre(rng: Rng) -> Array:
    ranks = np.arange(1, 200)
    levels = ranks ** -rng.uniform(0, 2) * np.exp(rng.uniform(0.2, 1.2) * rng.standard_normal(199))
    return np.concatenate([[0], levels * np.exp(2j * np.pi * rng.random(199))])


def _resonant(rng: Rng, signal: Array) -> Array:
    """The signal through a random tilt and a few resonances."""
    frequencies = np.fft.rfftfreq(len(signal), 1 / RATE)
    gain = (1 + frequencies / 200) ** rng.uniform(-1.3, 0.2)
    for _ in range(rng.integers(5)):
        centre = log_uniform(rng, 100, 7000)
        gain = gain * (1 + rng.uniform(1, 10) / (1 + ((frequencies / centre - 1) * log_uniform(rng, 2, 60)) ** 2))
    return unit_power(fft.irfft(fft.rfft(signal) * gain, len(signal)))


def _scatter(rng: Rng, length: int, gap_s: float, sound: Callable[[], Array]) -> Array:
    """Sounds one after another, in step or at random."""
    out, start, steady = np.zeros(length), int(rng.integers(RATE // 4)) % length, rng.random() < 0.5
    while start < length:
        one = sound()[: length - start]
        out[start : start + len(one)] += one * rng.uniform(0.3, 1)
        start += 80 + int(gap_s * RATE * (rng.choice([1, 1, 1, 2]) if steady else rng.exponential()))
    return out


def _envelope(length: int, attack_s: float, decay_s: float) -> Array:
    time = np.arange(length) / RATE
    return np.asarray(np.minimum(time / attack_s, 1) * np.exp(-time / decay_s) * np.minimum(time[::-1] / 0.01, 1))


def hum(rng: Rng, length: int) -> Array:
    pitch = rng.choice([50, 60, 100, 120, log_uniform(rng, 30, 400)])
    return _harmonics(_timbre(rng), pitch * (1 + log_uniform(rng, 1e-5, 1e-2) * _wander(rng, length, 2)))


def rush(rng: Rng, length: int) -> Array:
    """Fans, water, scraping: coloured noise, steady, pulsing or in gusts."""
    depth = rng.choice([0, 0.3, 1, 2])
    swell = np.exp(depth * _wander(rng, length, log_uniform(rng, 0.5, 30)))
    return np.asarray(_resonant(rng, rng.standard_normal(length)) * swell)


def motor(rng: Rng, length: int) -> Array:
    """A whine with gear noise, whose pitch follows a changing speed."""
    speed = np.exp(rng.uniform(0.02, 0.3) * _wander(rng, length, log_uniform(rng, 0.5, 10)))
    whine = _harmonics(_timbre(rng), log_uniform(rng, 60, 1500) * speed)
    return _resonant(rng, whine + log_uniform(rng, 0.03, 1) * rng.standard_normal(length))


def servo(rng: Rng, length: int) -> Array:
    """A motor that starts and stops."""
    return np.asarray(motor(rng, length) * np.clip(8 * _wander(rng, length, log_uniform(rng, 1, 6)), 0, 1))


def clatter(rng: Rng, length: int) -> Array:
    """Clicks, knocks, steps and ringing crockery."""
    things = []
    for _ in range(rng.integers(1, 5)):
        decay, time = log_uniform(rng, 0.002, 0.2), np.arange(8000) / RATE
        modes = np.sin(2 * np.pi * time[:, None] * [log_uniform(rng, 120, 7500) for _ in range(5)]) @ rng.random(5)
        thud = _resonant(rng, rng.standard_normal(8000)) * _envelope(8000, 5e-4, decay * rng.uniform(0.1, 1))
        things.append(thud + rng.choice([0, 1, 3]) * modes * _envelope(8000, 5e-4, decay))
    return _scatter(rng, length, log_uniform(rng, 0.05, 0.8), lambda: things[rng.integers(len(things))])


def melody(rng: Rng, length: int) -> Array:
    """One instrument, alarm or beeper."""
    timbre, root, beat = _timbre(rng)[: rng.choice([2, 6, 200, 200])], log_uniform(rng, 60, 1000), rng.uniform(0.1, 0.6)
    attack, decay, vibrato = log_uniform(rng, 0.002, 0.1), log_uniform(rng, 0.1, 5), rng.choice([0, 0, 0.01, 0.025])
    glide = rng.choice([0, 0, 0, 1])

    def note() -> Array:
        time = np.arange(int(beat * RATE * rng.uniform(0.5, 2.5))) / RATE
        octaves = rng.integers(15) / 12 + vibrato * np.sin(2 * np.pi * 5.5 * time) + glide * rng.uniform(-1, 1) * time
        return np.asarray(_harmonics(timbre, root * 2**octaves) * _envelope(len(time), attack, decay))

    return _resonant(rng, _scatter(rng, length, beat, note))


def music(rng: Rng, length: int) -> Array:
    parts = [melody(rng, length) for _ in range(rng.integers(1, 4))] + [clatter(rng, length)]
    return np.asarray(rng.random(len(parts)) @ [unit_power(part) for part in parts])


KINDS = (hum, rush, rush, motor, servo, clatter, clatter, melody, melody, music, music)


def synthesise(rng: Rng, length: int) -> Array:
    """Any one of the KINDS, at unit power."""
    return unit_power(KINDS[rng.integers(len(KINDS))](rng, length)).astype(np.float32)
