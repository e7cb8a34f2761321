"""The recent history of a few numbers that change smoothly."""

import math
from bisect import bisect_left
from collections.abc import Sequence

KEPT_S = 10.0
FORESIGHT_S = 0.1
"""How far past its newest entry a timeline is extrapolated. Beyond that it is taken to have stopped there."""
JUMP_BACK_S = 0.5
"""A time this much older than the newest is not late: the clock was set back."""


class Timeline:
    def __init__(self) -> None:
        self._times: list[float] = []
        self._values: list[Sequence[float]] = []

    def __bool__(self) -> bool:
        return bool(self._times)

    @property
    def newest_s(self) -> float:
        return self._times[-1]

    @property
    def newest(self) -> Sequence[float]:
        return self._values[-1]

    def add(self, time_s: float, values: Sequence[float]) -> None:
        """Entries that are not finite, or not newer than the newest, are dropped."""
        if not math.isfinite(time_s + sum(values)):
            return
        if self and time_s <= self.newest_s:
            if time_s > self.newest_s - JUMP_BACK_S:
                return
            self._times, self._values = [], []
        self._times.append(time_s)
        self._values.append(values)
        if time_s - self._times[0] > 2 * KEPT_S:
            old = bisect_left(self._times, time_s - KEPT_S) - 1
            del self._times[:old], self._values[:old]

    def at(self, time_s: float) -> Sequence[float]:
        times = self._times
        if time_s <= times[0]:
            return self._values[0]
        after = min(bisect_left(times, time_s), len(times) - 1)
        # Stamps jitter, so a slope is taken over at least as long as it is carried forward.
        ahead_s = max(time_s - times[after], 0.0)
        before = max(bisect_left(times, times[after] - ahead_s) - 1, 0)
        if ahead_s > FORESIGHT_S or ahead_s > 2 * (times[after] - times[before]):
            return self.newest
        share = (time_s - times[before]) / (times[after] - times[before])
        return [old + share * (new - old) for old, new in zip(self._values[before], self._values[after], strict=True)]
