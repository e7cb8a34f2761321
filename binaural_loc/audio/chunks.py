"""Audio as it arrives, in pieces of any length, and the time of each."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from binaural_loc.audio.pcm import Pcm, decode
from binaural_loc.audio.stamps import MOST_DRIFT, stamp_seconds

_LOST_S = 1.0
"""Unstamped audio that arrives this much later than its sample count says has lost some on the way."""


@dataclass(frozen=True)
class Chunk:
    pcm: Pcm
    stamp_s: float
    """The time of the first sample."""
    frame: str = ""
    robot_speaking: bool = False

    @property
    def duration_s(self) -> float:
        return len(self.pcm.samples) / self.pcm.sample_rate

    @property
    def end_s(self) -> float:
        return self.stamp_s + self.duration_s


class Stamper:
    """Passes stamps through, and counts samples where they are missing or stand still."""

    def __init__(self) -> None:
        self._last: Chunk | None = None
        self._given_s, self._is_counting = 0.0, False

    def stamp(self, pcm: Pcm, given_s: float, arrival_s: float | None = None) -> float:
        """`given_s` is the chunk's own stamp, or 0. Counted stamps follow the clock of `arrival_s`, if there is one."""
        last, is_same, self._given_s = self._last, given_s == self._given_s, given_s
        if last and is_same and given_s and not self._is_counting and np.array_equal(pcm.samples, last.pcm.samples):
            return given_s  # The same chunk again.
        self._is_counting = is_same or not given_s
        chunk = Chunk(pcm, given_s)
        if self._is_counting:
            counted_s = last.end_s if last else 0.0
            late_s = 0.0 if arrival_s is None else arrival_s - chunk.duration_s - counted_s
            most_s = MOST_DRIFT * chunk.duration_s
            chunk = Chunk(pcm, counted_s + (late_s if late_s > _LOST_S else min(max(late_s, -most_s), most_s)))
        self._last = chunk
        return chunk.stamp_s


class ChunkReader:
    """Chunks from the audio messages of one topic, live or in a bag."""

    def __init__(self) -> None:
        self._stamper = Stamper()

    def read(self, message: Any, info: Any, frame_id: str, arrival_s: float) -> Chunk:
        """`frame_id` is the ears' frame, for audio that names none."""
        pcm, header = decode(message, info), getattr(message, "header", None)
        stamp_s = self._stamper.stamp(pcm, stamp_seconds(header.stamp) if header else 0.0, arrival_s)
        return Chunk(pcm, stamp_s, (header and header.frame_id) or frame_id)
