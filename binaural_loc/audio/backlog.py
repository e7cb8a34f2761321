"""Live audio that waits for a CPU."""

import math
from collections import deque

from binaural_loc.audio.chunks import Chunk

LONGEST_LAG_S = 0.2
_MOST_CHUNKS, _LONGEST_STALL_S = 1000, 60.0
_HABITUATION = 0.1
"""The share of a chunk's lateness that counts as usual from then on: its clock may have been set, or paused."""


class Backlog:
    """A queue that skips to its newest chunk when it has fallen behind.

    It is behind when much audio waits and the oldest is later than chunks usually are. So stamps may be on any clock,
    and neither a slow source nor a burst from a fast one loses anything.
    """

    def __init__(self) -> None:
        self.dropped_s = 0.0
        self._chunks: deque[Chunk] = deque()
        self._usual_age_s = math.inf

    def __bool__(self) -> bool:
        return bool(self._chunks)

    def add(self, chunk: Chunk) -> None:
        self._chunks.append(chunk)

    def awaits_more(self, now_s: float) -> bool:
        """Whether even the newest chunk is late, so that newer ones are likely on their way."""
        return bool(self._chunks) and self._late_s(self._chunks[-1].end_s, now_s) > LONGEST_LAG_S

    def pop(self, now_s: float) -> Chunk:
        """The chunk to work on. `now_s` is on a steady clock."""
        chunk = self._chunks.popleft()
        is_late = self._late_s(chunk.end_s, now_s) > LONGEST_LAG_S
        is_behind = is_late and sum(newer.duration_s for newer in self._chunks) >= LONGEST_LAG_S
        if is_behind or len(self._chunks) > _MOST_CHUNKS:
            while self._chunks:
                dropped, chunk = chunk, self._chunks.popleft()
                span_s = chunk.stamp_s - dropped.stamp_s  # In a long stall, DDS has dropped some in between.
                self.dropped_s += span_s if dropped.duration_s < span_s < _LONGEST_STALL_S else dropped.duration_s
        if (late_s := self._late_s(chunk.end_s, now_s)) > LONGEST_LAG_S:
            self._usual_age_s += _HABITUATION * late_s
        self._usual_age_s = min(self._usual_age_s, now_s - chunk.end_s)
        return chunk

    def clear(self) -> None:
        self._chunks.clear()

    def _late_s(self, end_s: float, now_s: float) -> float:
        return now_s - end_s - self._usual_age_s
