"""Time stamps for captured audio."""

from collections import deque

_WINDOW = 20
"""Chunks among which at least one is taken to arrive promptly."""
_STEP_S = 0.05
_MOST_DRIFT = 500e-6


class SampleClock:
    """Stamps chunks from the sample count, so that stamps carry none of the jitter of arrival times.

    A sound card's clock drifts from the system's, so the stamps are slewed towards the promptest recent arrival.
    They step only when samples were lost unseen or the system's clock was set.
    """

    def __init__(self) -> None:
        self._origins: deque[float] = deque(maxlen=_WINDOW)
        self._origin = -float("inf")

    def stamp(self, start_s: float, duration_s: float, arrival_s: float) -> float:
        """The time of a chunk's first sample, which lies `start_s` into the stream by the sample count."""
        self._origins.append(arrival_s - duration_s - start_s)
        error = min(self._origins) - self._origin
        if abs(error) > _STEP_S:
            self._origin = min(self._origins)
        else:
            limit = _MOST_DRIFT * duration_s
            self._origin += max(-limit, min(error, limit))
        return self._origin + start_s
