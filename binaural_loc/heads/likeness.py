"""Whether two heads are alike enough for a model that learned one to serve the other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.heads.base import Head
from binaural_loc.heads.measured import arrival_times

BESIDE = from_azimuth_elevation(np.radians([50, 70, 110, 130, -50, -70, -110, -130]), 0)


def signature(head: Head) -> tuple[float, float]:
    """For sound from the sides: the delay between the ears in ms, and the head's shadow above 2 kHz in dB."""
    side = np.sign(BESIDE[:, 1:2])
    delay_ms = 1000 * np.diff(arrival_times(head.impulse_responses(BESIDE))) * side
    powers = (np.abs(head.response(BESIDE, np.linspace(2000, 7000, 20))) ** 2).mean(-1)
    return float(np.median(delay_ms)), float(np.mean(-np.diff(10 * np.log10(powers)) * side))


@dataclass(frozen=True)
class Family:
    """The range of some heads' signatures."""

    delay_ms: Sequence[float]
    shadow_db: Sequence[float]
    shapes: Sequence[str]
    """Which of `pair` and `sphere` are among them. Those lack pinnae, whatever their signature."""

    @classmethod
    def of(cls, heads: Sequence[Head]) -> "Family":
        delays, shadows = zip(*map(signature, heads), strict=True)
        shapes = sorted({head.kind for head in heads} & {"pair", "sphere"})
        return cls((min(delays), max(delays)), (min(shadows), max(shadows)), shapes)

    def admits(self, head: Head, slack: float = 0.06) -> bool:
        if head.kind in {"pair", "sphere"} and head.kind not in self.shapes:
            return False
        delay_ms, shadow_db = signature(head)
        return (
            self.delay_ms[0] * (1 - slack) <= delay_ms <= self.delay_ms[1] * (1 + slack)
            and self.shadow_db[0] - 35 * slack <= shadow_db <= self.shadow_db[1] + 35 * slack
        )
