"""What real microphones and sound cards do to a scene."""

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.simulation.filters import FREQUENCIES, convolve, design, power, random_curve
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.sounds import Sounds
from binaural_loc.simulation.synthetic import Rng, log_uniform

SIDES = np.array([[0.5], [-0.5]])


def record(sound: Array, start: int, silent: int, synthetic: Sounds, settings: SceneSettings, rng: Rng) -> Array:
    """Record (the mixture and its direct part, ears, samples) from sample `start`, at unit power.

    The first `silent` samples hold no speech, so they may be muted.
    """
    flaw = rng.choice(["wire", "band", "clip", "mute"]) if rng.random() < settings.flaws_share else ""
    unequal = settings.microphone_db * rng.uniform(0, 1.5)
    gain_db = random_curve(rng, rng.uniform(0, 3)) + SIDES * (rng.normal(0, unequal) + random_curve(rng, unequal / 3))
    phase = SIDES * random_curve(rng, unequal / 60) * np.sin(2 * np.pi * FREQUENCIES / RATE)
    if flaw == "band":
        gain_db -= np.clip((FREQUENCIES - rng.choice([3700, 3700, 5200, 7000])) / 6, 0, 90)
    sound = convolve(sound, design(gain_db, phase))[..., start:]
    sound = sound / np.float32(np.sqrt(power(sound[0])) + 1e-12)
    audio = sound[0]
    audio += (rng.random(audio.shape, np.float32) - np.float32(0.5)) * np.float32(log_uniform(rng, 3e-4, 0.1))
    if flaw == "wire":
        audio += synthetic.excerpt(rng, audio.shape[1]) * np.float32(
            log_uniform(rng, 0.03, 1 if sound[1].any() else 50)
        )
    elif flaw == "clip":
        limit = rng.uniform(1.5, 5)
        np.clip(audio, -limit, limit, out=audio)
    elif flaw == "mute":
        audio[:, : max(0, silent - start)] = 0
    return np.asarray(sound / np.float32(np.sqrt(power(audio)) + 1e-12))
