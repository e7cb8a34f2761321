"""Which two channels are the ears, and what is wrong with them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio import health, levels
from binaural_loc.audio.pairing import Agreement, imbalance_db
from binaural_loc.audio.spectra import SECOND, spectra
from binaural_loc.calibration import symptoms
from binaural_loc.calibration.meters import Channel, Sample
from binaural_loc.heads.sofa import LONGEST_LAG_S

INVERTED = "one channel is inverted: exchange the two signal wires of one microphone"
DRIFTING = "the channels drift apart by {:.0f} ppm: put both microphones on one sound card"
DELAYED = (
    "one channel is {:.1f} ms late, which no head explains: use one sound card, and no processing of either channel"
)
DENOISED = "the audio seems denoised or gated ({}): turn off noise suppression, echo cancelling and automatic gain"
SWAPPED = "left and right are swapped: give the channels as {},{}"
NOT_ASIDE = "the voice did not come from one side, so left and right are unchecked: talk from straight out of one ear"
NO_VOICE = "nothing stood out of the noise: talk louder or nearer, or raise the gain of both channels"
MOVING = "the delay between the channels changes steadily: if the talker stood still, they are on two sound cards"
ASIDE_S = 50e-6
"""The least delay that shows a side: 2 cm of air."""


@dataclass(frozen=True)
class Diagnosis:
    channels: tuple[int, ...]
    """The left ear and the right one, as they should be given."""
    faults: list[str]
    """While there are any, directions are missing or wrong."""
    warnings: list[str]


def find_ears(sample: Sample, meters: list[Channel]) -> tuple[int, ...]:
    """Of the channels that hear the same sounds, the two that are farthest apart along the talker's direction."""
    alive = [number for number, meter in enumerate(meters) if not meter.is_dead and meter.copy_of is None]
    if len(alive) <= 2:
        others = sorted(set(range(len(meters))) - set(alive), key=lambda number: meters[number].copy_of is None)
        return tuple(sorted((alive + others)[:2]))
    audio = sample.audio[:, : 10 * RATE]
    whitened = dict(zip(alive, symptoms.whitened(audio[alive]), strict=True))

    def merit(pair: tuple[int, int]) -> tuple[bool, int]:
        lag_s, clarity = symptoms.lags((whitened[pair[0]] * whitened[pair[1]].conj()).mean(0))
        is_sound = clarity > symptoms.CLEAR and abs(lag_s) < LONGEST_LAG_S
        return bool(is_sound), round(abs(float(lag_s)) / ASIDE_S) if is_sound else 0

    return max(combinations(alive, 2), key=merit)


def diagnose(sample: Sample, meters: list[Channel], channels: tuple[int, ...], side: int = 0) -> Diagnosis:
    """`side` is 1 if the talker stood still on the left, -1 on the right, and 0 if that is not known."""
    left, right = (meters[channel] for channel in channels)
    warnings = [levels.CLIPPED] * (left.clips or right.clips) + [levels.OFFSET] * (left.has_offset or right.has_offset)
    warnings += [levels.CORRUPT] * sample.was_corrupt
    if fault := sample.plain_fault(channels):
        return Diagnosis(channels, [fault], warnings)
    audio = sample.audio[list(channels)]
    track = symptoms.LagTrack.of(audio)
    warnings += [DENOISED.format(sign)] if (sign := symptoms.sign_of_processing(audio)) else []
    if fault := _timing(track, side) or _pairing(audio, track):
        return Diagnosis(channels, [fault], warnings)
    warnings += [MOVING] * track.is_sloping

    lead_s = -side * track.median_s
    ears = channels[::-1] if lead_s < -ASIDE_S else channels
    warnings += [SWAPPED.format(*ears)] * (ears != channels) + [NOT_ASIDE] * (bool(side) and not abs(lead_s) > ASIDE_S)
    by_db = imbalance_db(spectra(sample.audio[list(ears)]))
    weak = "right" if by_db > 0 else "left"
    faults = [health.UNBALANCED[weak]] * (abs(by_db) > health.UNBALANCED_DB)
    warnings += [health.UNEVEN[weak]] * (health.UNEVEN_DB < abs(by_db) <= health.UNBALANCED_DB)
    return Diagnosis(ears, faults, warnings)


def _timing(track: symptoms.LagTrack, side: int) -> str | None:
    """A talker who moves changes the delay too, but never by more than a head is wide."""
    if track.is_sloping and (side or track.farthest_s > LONGEST_LAG_S):
        return DRIFTING.format(1e6 * abs(track.slope))
    return DELAYED.format(1000 * abs(track.median_s)) if abs(track.median_s) > LONGEST_LAG_S else None


def _pairing(audio: Array, track: symptoms.LagTrack) -> str | None:
    agreement = Agreement()
    for start in range(0, audio.shape[1] - SECOND + 1, SECOND):
        agreement.add(spectra(audio[:, start : start + SECOND]))
    if agreement.is_related is None:
        return NO_VOICE if np.isnan(track.median_s) else None
    if not agreement.is_related:
        return health.UNRELATED
    return INVERTED if agreement.polarity(np.nan_to_num(track.median_s)) < -0.25 else None
