"""Values that arrive ahead of the moment that is being scored."""

from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")


def on_tick(time_s: float) -> float:
    """To a tenth of a millisecond, so that a time compares alike whether or not it has travelled in a message."""
    return round(time_s, 4)


class History(Generic[T]):
    """Is asked in the order of time, and forgets what has been passed."""

    def __init__(self) -> None:
        self._entries: deque[tuple[float, T]] = deque(maxlen=20_000)

    def add(self, time_s: float, value: T) -> None:
        self._entries.append((on_tick(time_s), value))

    def at(self, time_s: float, stale_s: float) -> tuple[float, T] | None:
        """The age and the value of the newest entry up to that time, if it is fresh."""
        entries, time_s = self._entries, on_tick(time_s)
        while len(entries) > 1 and entries[1][0] <= time_s:
            entries.popleft()
        if entries and 0 <= (age_s := on_tick(time_s - entries[0][0])) <= stale_s:
            return age_s, entries[0][1]
        return None
