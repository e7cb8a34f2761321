"""A recording in which the source's direction is known: from a table, from its frame, or from the head's motion."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.blocks import BlockCutter
from binaural_loc.audio.chunks import Chunk
from binaural_loc.audio.ears import pick_ears
from binaural_loc.calibration.cues import PIECE
from binaural_loc.errors import InputError
from binaural_loc.evaluation.frame_truth import FrameTruth
from binaural_loc.evaluation.truth import STALE_S, Moment, TableTruth, Truth
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.io.sound_files import LONGEST_WHOLE_S
from binaural_loc.io.tables import Row
from binaural_loc.settings import PoseSettings
from binaural_loc.tracking.pose import HEADS_FRAME, HeadPose
from binaural_loc.tracking.rotations import angle_apart

Messages = Iterable[tuple[str, Any]]
"""As in a `Stream`."""
WAIT_S = 1.0
"""How long a piece of audio waits for the transforms of its time."""


@dataclass(frozen=True)
class Recording:
    audio: Array
    """(2, samples) at `arrays.RATE`, a whole number of pieces."""
    directions: Array
    """A unit vector for each piece, in the head's frame. NaN unless exactly one source was known to sound."""
    channels: tuple[int, ...]


def by_table(messages: Messages, channels: tuple[int, ...], rows: Sequence[Row], name: str) -> Recording:
    return _by_truth(messages, channels, TableTruth(rows, name))


def by_frame(messages: Messages, channels: tuple[int, ...], frame: str) -> Recording:
    return _by_truth(messages, channels, FrameTruth(frame))


def by_motion(messages: Messages, channels: tuple[int, ...], settings: PoseSettings, start: Array) -> Recording:
    """The source stands still, and `start` is its direction when the head's pose is first known."""
    pose, pieces, turns, unused = HeadPose(settings), [], [], None
    for samples, moment in _pieces(messages, channels, pose.receive):
        pieces.append(samples)
        fixed = pose.fixed_frame(moment.frame, moment.stamp_s) if moment else HEADS_FRAME
        is_known = moment and fixed != HEADS_FRAME and moment.stamp_s <= fixed.newest_s + STALE_S
        turns.append((fixed, fixed.orientation_at(moment.stamp_s)) if moment and is_known else None)
        unused = pose.unused_motion(moment.frame, moment.stamp_s) if moment else unused
    audio, known = _joined(pieces), [turn for turn in turns if turn]
    same = [orientation for fixed, orientation in known if fixed == known[-1][0]]
    if unused and not same:
        raise InputError(f"does not say where the sound came from, because {unused}")
    if not same or max(angle_apart(same[0], one) for one in same) < 0.1:
        raise InputError(
            "does not say where the sound came from: give a table as --truth, or a bag in which the ears' frame "
            "turns in /tf, or name the neck in joint_states with --pan-joint"
        )
    unknown = np.full(3, np.nan)
    directions = [same[0] @ start @ turn[1] if turn and turn[0] == known[-1][0] else unknown for turn in turns]
    return Recording(audio, np.array(directions), channels)


def direction_of(azimuth_deg: float, elevation_deg: float) -> Array:
    if not (abs(azimuth_deg) <= 360 and abs(elevation_deg) <= 90):
        raise InputError(
            "the source's direction is out of range: give an azimuth within 360 and an elevation within 90"
        )
    return from_azimuth_elevation(math.radians(azimuth_deg), math.radians(elevation_deg))


def _by_truth(messages: Messages, channels: tuple[int, ...], truth: Truth) -> Recording:
    pieces, directions, start_s = [], [], 0.0
    for samples, moment in _pieces(messages, channels, truth.take):
        talkers = (truth.at(moment) if moment else None) or []
        pieces.append(samples)
        directions.append(talkers[0].direction if len(talkers) == 1 else np.full(3, np.nan))
        start_s = moment.stamp_s - moment.elapsed_s if moment else start_s
    audio = _joined(pieces)
    truth.check(start_s, audio.shape[1] / RATE, bool(np.isfinite(directions).any()))
    return Recording(audio, np.array(directions), channels)


def _joined(pieces: list[Array]) -> Array:
    if len(pieces) * PIECE < 5 * RATE:
        raise InputError("holds less than 5 s of audio: record about two minutes")
    return np.concatenate(pieces, 1)


def _pieces(
    messages: Messages, channels: tuple[int, ...], take: Callable[[str, Any], None]
) -> Iterator[tuple[Array, Moment | None]]:
    """Each piece and its middle, or None while the robot speaks. All other messages go to `take`."""
    waiting, is_speaking = deque[tuple[Array, Moment | None]](), False
    cutter, first_s = None, 0.0
    for role, item in messages:
        if role == "robot_speaking":
            is_speaking = item.data
        elif role != "audio":
            take(role, item)
        else:
            if cutter is None:
                cutter, first_s = BlockCutter(item.pcm.sample_rate, PIECE), item.stamp_s
            for samples, stamp_s in _cut(cutter, item, channels):
                waiting.append((samples, None if is_speaking else Moment(stamp_s, stamp_s - first_s, item.frame)))
            while len(waiting) * PIECE > WAIT_S * RATE:
                yield waiting.popleft()
    yield from waiting


def _cut(cutter: BlockCutter, chunk: Chunk, channels: tuple[int, ...]) -> Iterator[tuple[Array, float]]:
    if chunk.pcm.sample_rate != cutter.rate:
        raise InputError(f"changes from {cutter.rate} to {chunk.pcm.sample_rate} Hz: record it again at one rate")
    if cutter.time_s > LONGEST_WHOLE_S:
        raise InputError(f"is longer than {LONGEST_WHOLE_S // 60} minutes: about two are enough")
    origin_s = chunk.stamp_s - cutter.time_s - PIECE / RATE / 2
    for block in cutter.push(pick_ears(chunk.pcm.samples, channels)):
        yield block.samples, origin_s + block.end_s
