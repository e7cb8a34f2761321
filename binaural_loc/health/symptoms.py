"""What takes seconds of two channels to see: how their delay moves, and the traces of a denoiser."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.spectra import FRAME, powers, spectra
from binaural_loc.health.pairing import LOW

WINDOW, FINER = 4096, 8
"""Delays of up to about 100 ms show, in steps of 8 microseconds."""
CLEAR = 0.1
"""The least share of the phases that must agree on a delay. Unrelated channels reach about 0.06 in one window."""
ON_LINE_S = 25e-6


def whitened(audio: Array) -> Array:
    """(channels, windows, frequencies): the phases alone."""
    windows = audio[:, : audio.shape[1] // WINDOW * WINDOW].reshape(len(audio), -1, WINDOW)
    found = fft.rfft(windows * np.hanning(WINDOW).astype(np.float32))
    return np.asarray(found / (np.abs(found) + 1e-30))


def lags(cross: Array) -> tuple[Array, Array]:
    """From cross-spectra of phases: how much later the first channel hears, and the share that agrees."""
    match = FINER * np.abs(fft.fftshift(fft.irfft(cross, FINER * WINDOW), -1))
    return (match.argmax(-1) - FINER * WINDOW / 2) / (FINER * RATE), match.max(-1)


@dataclass(frozen=True)
class LagLine:
    """How much later the first channel hears. It is NaN if no delay was clear."""

    median_s: float = np.nan
    farthest_s: float = np.nan
    """The largest delay on the straight line through them."""
    slope: float = 0.0
    is_sloping: bool = False
    """Whether that line holds many more of them than any level one."""

    @classmethod
    def of(cls, audio: Array) -> "LagLine":
        left, right = whitened(audio)
        lags_s, clarity = lags(left * right.conj())
        loudness = audio[:, : len(left) * WINDOW].reshape(2, -1, WINDOW).var(-1).prod(0)
        chosen = (clarity > CLEAR) & (loudness >= np.quantile(loudness, 0.4))
        times_s, lags_s = np.flatnonzero(chosen) * WINDOW / RATE, lags_s[chosen]
        if len(lags_s) < 2:
            return cls()
        # Of the lines through any two delays, take the one that most others lie on. Echoes lie anywhere.
        first, second = np.triu_indices(len(lags_s), 1)
        slopes = (lags_s[second] - lags_s[first]) / (times_s[second] - times_s[first])
        lines = lags_s[first, None] + slopes[:, None] * (times_s - times_s[first, None])
        on_line = max(np.abs(lines - lags_s) < ON_LINE_S, key=np.count_nonzero)
        on_level = max(np.abs(lags_s[:, None] - lags_s) < ON_LINE_S, key=np.count_nonzero)
        is_sloping = on_line.sum() > max(7, 0.4 * len(lags_s), 1.6 * on_level.sum())
        slope = np.polyfit(times_s[on_line], lags_s[on_line], 1)[0]
        return cls(float(np.median(lags_s)), float(np.abs(lags_s[on_line]).max()), float(slope), bool(is_sloping))


def sign_of_processing(audio: Array) -> str | None:
    """Judged by the pauses, which in raw audio hold the room's steady noise, alike in both ears."""
    power = powers(spectra(audio))
    frames = power.sum((0, 2))
    heard = np.flatnonzero(frames > 1e-3 * frames.max())
    power, frames = power[:, heard[0] : heard[-1] + 1], frames[heard[0] : heard[-1] + 1]
    if len(frames) * FRAME < 2 * RATE:
        return None
    order = np.argsort(frames)
    pauses, talk = power[:, order[: len(order) // 8]], power[:, order[-len(order) // 4 :]]
    if np.median(pauses.sum(-1), 1).min() < 10**-6.5 * np.median(talk.sum(-1), 1).max():
        return "its pauses are emptier than any room"
    # Even between unrelated noises, the log of this ratio has a deviation of only 1.81.
    if np.log(pauses[0] / pauses[1]).var(0).mean() ** 0.5 > 2.1:
        return "each channel has its own holes in the noise"
    low = power[..., LOW].sum(-1)
    balance_db = 10 * np.log10(low[0] / low[1])
    middling, loud = (np.median(balance_db[part]) for part in np.array_split(order, 4)[1::2])
    return "the two gains change apart" if abs(loud - middling) > 7 else None
