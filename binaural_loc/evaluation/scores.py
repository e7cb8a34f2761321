"""Running sums, and the figures that they give. Memory does not grow with the length of a recording."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import median
from typing import Any, NamedTuple

from binaural_loc.evaluation.figures import FIGURES
from binaural_loc.evaluation.matching import SECTORS

MOST_POINTS = 4000


class RobotState(NamedTuple):
    heading_deg: float = math.nan
    """Where the head points in the fixed frame, if that is known."""
    is_speaking: bool = False


class Point(NamedTuple):
    time_s: float
    true_deg: list[float]
    said_deg: dict[int, float]
    """The reported azimuths, by id."""
    robot: RobotState


@dataclass
class Trace:
    """Points for a chart. When there are too many, every other one goes."""

    points: list[Point] = field(default_factory=list)
    gap_s: float = 0.0

    def add(self, point: Point) -> None:
        if not self.points or point.time_s - self.points[-1].time_s >= self.gap_s:
            self.points.append(point)
        if len(self.points) > MOST_POINTS:
            self.points, self.gap_s = self.points[::2], 2 * point.time_s / MOST_POINTS


@dataclass
class Scores:
    sums: defaultdict[Any, float] = field(default_factory=lambda: defaultdict(float))
    """A key is a name, or (grouping, group, name)."""
    delays_s: list[float] = field(default_factory=list)
    trace: Trace = field(default_factory=Trace)

    def note(self, key: Any, value: float) -> None:
        """One more value for a mean."""
        self.sums[key] += value
        self.sums[key, "count"] += 1

    def mean(self, key: Any) -> float:
        return _ratio(self.sums[key], self.sums[key, "count"])

    def add(self, other: "Scores") -> None:
        """As if its recording followed."""
        for point in other.trace.points:
            self.trace.add(point._replace(time_s=self.sums["audio_s"] + point.time_s))
        for key, value in other.sums.items():
            self.sums[key] += value
        self.delays_s += other.delays_s

    def figures(self) -> dict[str, float]:
        """NaN where there was nothing to measure. A figure that is not named here is a plain mean."""
        sums = self.sums
        true, said = sums["true"], sums["said"]
        found = {
            "sector_accuracy": 100
            - 100 * _ratio(true + said - 2 * sums["sector_hits"], math.prod(SECTORS) * sums["updates"]),
            "rms_error_deg": math.sqrt(self.mean("square_error")),
            "onset_delay_ms": 1000 * median(self.delays_s or [math.nan]),
            "turns": int(sums["missed_turns"]) + len(self.delays_s),
            "missed_turns": int(sums["missed_turns"]),
            "false_tracks_per_minute": 60 * _ratio(sums["false_tracks"], sums["scored_s"]),
            "id_switches": int(sums["id_switches"]),
            "cpu_percent": 100 * _ratio(sums["cpu_s"], sums["audio_s"]) or math.nan,
            "scored_s": sums["scored_s"],
        }
        for kind in ("lateral_", "", "sector_"):
            hits = 100 * sums[f"{kind}hits"]
            found[f"{kind}precision"], found[f"{kind}recall"] = _ratio(hits, said), _ratio(hits, true)
            found[f"{kind}f1"] = _ratio(2 * hits, true + said)
        return {name: found[name] if name in found else self.mean(name) for name in FIGURES}

    def grouped(self, grouping: str) -> list[dict[str, float]]:
        """Errors and recall for each group of `azimuth_deg` or of `snr_db`."""
        groups = sorted({key[1] for key in self.sums if len(key) == 3 and key[0] == grouping})
        names = "lateral_error_deg", "great_circle_error_deg", "lateral_recall"
        return [
            {grouping: group, "updates": int(self.sums[(grouping, group, "lateral_recall"), "count"])}
            | {name: self.mean((grouping, group, name)) for name in names}
            for group in groups
        ]


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan
