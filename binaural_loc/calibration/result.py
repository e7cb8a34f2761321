"""From a recording to a head that has been checked, and what to tell the user about it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.spectra import spectra
from binaural_loc.calibration.cues import PIECE, measure, total
from binaural_loc.calibration.fit import by_group, fit_head, group
from binaural_loc.calibration.held_out import PATCH, Score, held_out
from binaural_loc.calibration.recording import Recording
from binaural_loc.calibration.sweeps import measure_sweeps
from binaural_loc.errors import InputError
from binaural_loc.geometry import to_azimuth_elevation
from binaural_loc.heads.sofa import check_coverage
from binaural_loc.heads.sofa_writing import write_sofa
from binaural_loc.health.diagnosis import diagnose
from binaural_loc.health.findings import Finding
from binaural_loc.health.meters import LONGEST_S, Excerpt, read_meters
from binaural_loc.health.pairing import FAR_WEAKER, WEAKER, imbalance_db
from binaural_loc.io.writing import writing

WORST_DEG, POOR_DEG = 15.0, 6.0
"""Median errors on held-out directions at which a fit is refused, and at which it earns a warning."""
TIE_DEG = 0.5
WIDEST_GAP_DEG = 65
LEAST_SHARE = 0.05
"""A direction is left out if it has less than this share of the evidence of a well-heard one."""
_HARMLESS = {*WEAKER, *FAR_WEAKER, Finding.MOVING, Finding.NO_VOICE}


@dataclass(frozen=True)
class Calibration:
    directions: Array
    responses: Array
    channels: tuple[int, ...]
    """The left ear and the right one, as they were found."""
    score: Score
    beats_human: bool
    """Whether it places the held-out directions better than the head `human` does."""
    notes: list[str]

    def write(self, path: Path, overwrite: bool = False) -> None:
        with writing(path, overwrite) as file:
            write_sofa(file, self.directions, self.responses, self.channels, " ".join(self.notes))


def calibrate_recording(recording: Recording) -> Calibration:
    is_known = np.isfinite(recording.directions[:, 0])
    warnings = _check_wiring(recording.audio[:, np.repeat(is_known, PIECE)])
    audio = recording.audio - recording.audio.mean(1, keepdims=True)
    audio /= audio.std()

    cues = measure_sweeps(audio) or measure(audio)
    used = _well_heard(recording.directions, is_known & cues.direct.any((1, 2)), total(cues.direct).sum((1, 2)))
    cues, directions = cues[used], recording.directions[used]
    check_coverage(group(directions, PATCH)[0], "the recording")
    centres, responses, lags = fit_head(cues, directions)
    channels = recording.channels
    if is_swapped := bool(lags @ (centres[:, 1] - centres[:, 1].mean()) > 0):
        channels, responses, audio, cues = channels[::-1], responses[:, ::-1], audio[::-1], cues.swapped()

    ours, human, patches = held_out(cues, directions)
    if ours.lateral_deg > WORST_DEG:
        raise InputError(
            f"the sound does not follow the directions given (held-out ones are {ours.lateral_deg:.0f} degrees off): "
            "check their times and that they are degrees, and record one source in a quiet room"
        )
    balance_db = imbalance_db(spectra(audio))
    notes = [
        f"Learned {len(centres)} directions from {'sweeps' if cues.is_echo_free else 'the onsets of the sound'}.",
        f"The {'left' if balance_db > 0 else 'right'} channel is {abs(balance_db):.1f} dB louder, which is absorbed.",
        f"On {patches} directions, each held out of the fit: {_described(ours)}.",
        f"The head human, on the same: {_described(human)}.",
    ]
    if is_swapped:
        warnings.append(
            "the channels are swapped, which is absorbed; if the azimuths ran clockwise, negate them instead"
        )
    if ours.lateral_deg > POOR_DEG:
        warnings.append("the fit is poor: use more directions or sweeps, 1 m from the head and from every wall")
    notes += [f"Warning: {text}." for text in warnings + _gaps(centres)]
    # Every degree counts in every report, but a turn of the head mends front and back.
    gain_deg = human.lateral_deg - ours.lateral_deg
    beats_human = gain_deg > 0 or (gain_deg > -TIE_DEG and (ours.confused_share or 0) < (human.confused_share or 0))
    return Calibration(centres, responses, channels, ours, beats_human, notes)


def _check_wiring(audio: Array) -> list[str]:
    """Refuses what no head can make up for, and gives warnings."""
    if audio.shape[1] < 3 * RATE:
        raise InputError("the source's direction is known for less than 3 s: give one direction at a time, for longer")
    if fault := Excerpt(audio, RATE).signal_fault((0, 1)):
        raise InputError(fault.value)
    start = Excerpt(audio[:, : LONGEST_S * RATE], RATE)
    found = diagnose(start, read_meters(start), (0, 1))
    for finding, text in found.faults.items():
        if finding not in _HARMLESS:
            raise InputError(text)
    return [text for finding, text in found.warnings.items() if finding not in _HARMLESS]


def _well_heard(directions: Array, is_known: Array, evidence: Array) -> Array:
    """The numbers of the pieces to use. A head that turned on in a pause has directions that hold only noise."""
    known = np.flatnonzero(is_known)
    if not len(known):
        raise InputError("no sweep falls in a time whose direction is known: check the times")
    members = group(directions[known], PATCH)[1]
    rates = by_group(evidence[known], members) / np.bincount(members)
    return np.asarray(known[(rates > LEAST_SHARE * np.quantile(rates, 0.75))[members]])


def _described(score: Score) -> str:
    confused = "" if score.confused_share is None else f", front and back confused in {score.confused_share:.0%}"
    return f"median lateral error {score.lateral_deg:.1f} degrees{confused}"


def _gaps(directions: Array) -> list[str]:
    if directions[:, 0].min() > -0.3:
        return ["nothing came from behind, so this head tells front from back only by turning"]
    azimuths = np.sort(np.degrees(to_azimuth_elevation(directions)[0]))
    gaps = np.diff(azimuths, append=azimuths[0] + 360)
    start, width = azimuths[gaps.argmax()], gaps.max()
    return [f"the {width:.0f} degrees to the left of azimuth {start:.0f} are only guessed"] * bool(
        width > WIDEST_GAP_DEG
    )
