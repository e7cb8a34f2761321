"""The noise of a listener's own ears, which gives BiL a human threshold of hearing."""

from collections.abc import Callable

import numpy as np
from scipy import fft, ndimage, signal

from binaural_loc.arrays import RATE, Array

SPEECH_DB_SPL = 62.35
BANDS_HZ = (160, 200, 250, 315, 400, 500, 630, 800, 1000, 1250, 1600, 2000, 2500, 3150, 4000, 5000, 6300, 8000)
INTERNAL_NOISE_DB = (
    *(0.6, -1.7, -3.9, -6.1, -8.2, -9.7, -10.8, -11.9, -12.5),
    *(-13.5, -15.4, -17.7, -21.2, -24.2, -25.9, -23.6, -15.8, -7.1),
)
"""ANSI S3.5-1997's reference internal noise spectrum."""


def active_level_db(speech: Array) -> float:
    """The mean power of speech while it is active, by method B of ITU-T P.56."""
    decay = np.exp(-1 / (0.03 * RATE))
    envelope = signal.lfilter([(1 - decay) ** 2], [1, -2 * decay, decay**2], np.abs(speech))
    hangover = RATE // 5 + 1
    held = np.sort(ndimage.maximum_filter1d(envelope, hangover, mode="constant", origin=hangover // 2))
    thresholds = held[-1] * 2.0 ** np.arange(0, -16, -1)
    levels = 10 * np.log10(np.square(speech, dtype=float).sum() / (len(held) - np.searchsorted(held, thresholds)))
    margins = levels - 20 * np.log10(thresholds)
    # The level that lies 15.9 dB above its own threshold, coming from the lowest threshold up.
    return float(np.interp(15.9, np.minimum.accumulate(margins[::-1])[::-1], levels))


def add_ear_noise(audio: Array, rng: np.random.Generator, loss_db: Callable[[Array], Array] | None = None) -> Array:
    """A whole recording, (ears, samples) at RATE, as heard when its louder ear is at the normal level of speech.

    The signal is filtered by the inverse of the noise's spectrum and white noise is added, which keeps both in range.
    `loss_db` gives a hearing loss, (ears, frequencies), for frequencies in hertz.
    """
    levels = [active_level_db(ear) for ear in audio if ear.any()]
    if not levels:
        return audio
    length = audio.shape[1]
    size = fft.next_fast_len(length + 512, real=True)
    hertz = np.fft.rfftfreq(size, 1 / RATE)
    noise_db = np.interp(np.log(hertz + 1), np.log(BANDS_HZ), INTERNAL_NOISE_DB) + (loss_db(hertz) if loss_db else 0)
    heard = fft.irfft(fft.rfft(audio, size) * 10 ** ((SPEECH_DB_SPL - max(levels) - noise_db) / 20), size)[:, :length]
    heard += np.sqrt(RATE / 2) * rng.standard_normal(heard.shape)
    return np.asarray(heard * (np.abs(audio).max() / np.abs(heard).max()), np.float32)
