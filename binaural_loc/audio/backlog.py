"""Live audio that waits for a CPU."""

import math
from collections import deque
from dataclasses import dataclass

from binaural_loc.audio.pcm import Pcm

LONGEST_LAG_S = 0.2
_MOST_CHUNKS = 1000
_HABITUATION = 0.1
"""The share of a chunk's lateness that counts as usual from then on: its clock may have been set, or paused."""


@dataclass(frozen=True)
class Heard:
    """A chunk, and what was known when it came."""

    pcm: Pcm
    stamp_s: float
    frame: str
    robot_speaking: bool

    @property
    def duration_s(self) -> float:
        return len(self.pcm.samples) / self.pcm.sample_rate

    @property
    def end_s(self) -> float:
        return self.stamp_s + self.duration_s


class Backlog:
    """A queue that skips to its newest chunk when it has fallen behind.

    It is behind when much audio waits and the oldest is later than chunks usually are. So stamps may be on any clock,
    and neither a slow source nor a burst from a fast one loses anything.
    """

    def __init__(self) -> None:
        self.dropped_s = 0.0
        self._chunks: deque[tuple[Heard, float]] = deque()
        self._end_s, self._usual_age_s = 0.0, math.inf

    def __bool__(self) -> bool:
        return bool(self._chunks)

    def add(self, chunk: Heard) -> None:
        self._end_s = (chunk.stamp_s or self._end_s) + chunk.duration_s
        self._chunks.append((chunk, self._end_s))

    def awaits_more(self, now_s: float) -> bool:
        """Whether even the newest chunk is late, so that newer ones are likely on their way."""
        return bool(self._chunks) and self._late_s(self._end_s, now_s) > LONGEST_LAG_S

    def pop(self, now_s: float) -> Heard:
        """The chunk to work on. `now_s` is on a steady clock."""
        chunk, end_s = self._chunks.popleft()
        is_late = self._late_s(end_s, now_s) > LONGEST_LAG_S
        is_behind = is_late and sum(newer.duration_s for newer, _ in self._chunks) >= LONGEST_LAG_S
        if is_behind or len(self._chunks) > _MOST_CHUNKS:
            while self._chunks:
                self.dropped_s += chunk.duration_s
                chunk, end_s = self._chunks.popleft()
        if (late_s := self._late_s(end_s, now_s)) > LONGEST_LAG_S:
            self._usual_age_s += _HABITUATION * late_s
        self._usual_age_s = min(self._usual_age_s, now_s - end_s)
        return chunk

    def clear(self) -> None:
        self._chunks.clear()

    def _late_s(self, end_s: float, now_s: float) -> float:
        return now_s - end_s - self._usual_age_s
