"""Which two channels are the ears, and what is wrong with them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.spectra import SECOND, spectra
from binaural_loc.geometry import LONGEST_LAG_S
from binaural_loc.health import symptoms
from binaural_loc.health.findings import Finding, Findings
from binaural_loc.health.meters import Excerpt, Meter
from binaural_loc.health.pairing import FAR_WEAKER, Agreement, imbalance, imbalance_db

ASIDE_S = 50e-6
"""The least delay that shows a side: 2 cm of air."""


@dataclass(frozen=True)
class Diagnosis:
    channels: tuple[int, ...]
    """The left ear and the right one, as they should be given."""
    faults: Findings
    """While there are any, directions are missing or wrong."""
    warnings: Findings


def find_ears(excerpt: Excerpt, meters: list[Meter]) -> tuple[int, ...]:
    """Of the channels that hear the same sounds, the two that are farthest apart along the talker's direction."""
    alive = [number for number, meter in enumerate(meters) if meter.is_microphone]
    if len(alive) <= 2:
        others = sorted(set(range(len(meters))) - set(alive), key=lambda number: meters[number].copy_of is None)
        return tuple(sorted((alive + others)[:2]))
    audio = excerpt.audio[:, : 10 * RATE]
    whitened = dict(zip(alive, symptoms.whitened(audio[alive]), strict=True))

    def merit(pair: tuple[int, int]) -> tuple[bool, int]:
        lag_s, clarity = symptoms.lags((whitened[pair[0]] * whitened[pair[1]].conj()).mean(0))
        is_sound = clarity > symptoms.CLEAR and abs(lag_s) < LONGEST_LAG_S
        return bool(is_sound), round(abs(float(lag_s)) / ASIDE_S) if is_sound else 0

    return max(combinations(alive, 2), key=merit)


def diagnose(excerpt: Excerpt, meters: list[Meter], channels: tuple[int, ...], side: int = 0) -> Diagnosis:
    """`side` is 1 if the talker stood still on the left, -1 on the right, and 0 if that is not known."""
    left, right = (meters[channel] for channel in channels)
    flaws = {
        Finding.CLIPPED: left.clips or right.clips,
        Finding.OFFSET: left.has_offset or right.has_offset,
        Finding.CORRUPT: excerpt.was_corrupt,
    }
    warnings = {flaw: flaw.value for flaw, is_present in flaws.items() if is_present}
    if fault := excerpt.signal_fault(channels):
        return Diagnosis(channels, fault.worded(), warnings)
    audio = excerpt.audio[list(channels)]
    lags = symptoms.LagLine.of(audio)
    if sign := symptoms.sign_of_processing(audio):
        warnings |= Finding.DENOISED.worded(sign)
    if faults := _timing(lags, side) or _pairing(audio, lags):
        return Diagnosis(channels, faults, warnings)
    if lags.is_sloping:
        warnings |= Finding.MOVING.worded()

    lead_s = -side * lags.median_s
    if lead_s < -ASIDE_S:
        channels = channels[::-1]
        warnings |= Finding.SWAPPED.worded(*channels)
    elif side and not lead_s > ASIDE_S:
        warnings |= Finding.NOT_ASIDE.worded()
    if weaker := imbalance(imbalance_db(spectra(excerpt.audio[list(channels)]))):
        (faults if weaker in FAR_WEAKER else warnings).update(weaker.worded())
    return Diagnosis(channels, faults, warnings)


def _timing(lags: symptoms.LagLine, side: int) -> Findings:
    """A talker who moves changes the delay too, but never by more than a head is wide."""
    if lags.is_sloping and (side or lags.farthest_s > LONGEST_LAG_S):
        return Finding.DRIFTING.worded(1e6 * abs(lags.slope))
    return Finding.DELAYED.worded(1000 * abs(lags.median_s)) if abs(lags.median_s) > LONGEST_LAG_S else {}


def _pairing(audio: Array, lags: symptoms.LagLine) -> Findings:
    agreement = Agreement()
    for start in range(0, audio.shape[1] - SECOND + 1, SECOND):
        agreement.add(spectra(audio[:, start : start + SECOND]))
    if agreement.is_related is None:
        return Finding.NO_VOICE.worded() if np.isnan(lags.median_s) else {}
    if not agreement.is_related:
        return Finding.UNRELATED.worded()
    return Finding.INVERTED.worded() if agreement.polarity(np.nan_to_num(lags.median_s)) < -0.25 else {}
