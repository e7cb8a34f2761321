"""Time stamps: those in messages, and those for captured audio."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any

_WINDOW = 20
"""Chunks among which at least one is taken to arrive promptly."""
_STEP_S = 0.015
"""A larger error would take too long to slew away."""
_PATIENCE_S = 0.9
MOST_DRIFT = 500e-6


def stamp_seconds(stamp: Any) -> float:
    """The time in a `builtin_interfaces/Time`."""
    return float(stamp.sec + stamp.nanosec * 1e-9)


class SampleClock:
    """Stamps chunks from the sample count, so that stamps carry none of the jitter of arrival times.

    A sound card's clock drifts from the system's, so the stamps are slewed towards the promptest recent arrival.
    After the first second, they step only when samples were lost unseen, or when a backlog had made them late.
    """

    def __init__(self) -> None:
        self._origins: deque[float] = deque(maxlen=_WINDOW)
        self._origin = self._late_since_s = math.inf

    def stamp(self, start_s: float, duration_s: float, arrival_s: float) -> float:
        """The time of a chunk's first sample, which lies `start_s` into the stream by the sample count."""
        origin = arrival_s - duration_s - start_s
        is_settling = len(self._origins) < _WINDOW
        self._origins.append(origin)
        error = min(self._origins) - self._origin
        # Chunks that were held up come in a burst. After a loss they come late at the usual pace.
        self._late_since_s = min(self._late_since_s, arrival_s) if origin - self._origin > _STEP_S else math.inf
        if is_settling or error < -_STEP_S or (error > _STEP_S and arrival_s - self._late_since_s > _PATIENCE_S):
            self._origin = min(self._origins)
        else:
            limit = MOST_DRIFT * duration_s
            self._origin += max(-limit, min(error, limit))
        return self._origin + start_s


class ClockOffset:
    """How far a clock that may be set is ahead of `time.monotonic`, free of the jitter of reading the two in turn."""

    def __init__(self, now_s: Callable[[], float]) -> None:
        self._now_s, self._offset_s = now_s, 0.0

    def read_s(self) -> float:
        before, now_s, after = time.monotonic(), self._now_s(), time.monotonic()
        self._offset_s = min(max(self._offset_s, now_s - after), now_s - before)
        return self._offset_s
