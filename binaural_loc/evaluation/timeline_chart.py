"""The chart of a recording over time: the truth, each id's reports, the head's motion and the robot's speech."""

from collections import Counter
from typing import Any

import numpy as np

from binaural_loc.evaluation.charts import COLOURS, Chart
from binaural_loc.evaluation.scores import Point, Trace

_TALKER_COLOURS = COLOURS[:-1]
"""Black is the head's."""


def over_time(trace: Trace) -> Chart:
    def draw(axes: Any) -> None:
        points = trace.points
        true = [(point.time_s, azimuth) for point in points for azimuth in point.true_deg]
        _dots(
            axes, [(time_s, (360 - azimuth) % 360 - 180) for time_s, azimuth in true], "mirror of the truth", "#eceff3"
        )
        _dots(axes, true, "truth", "#a9b2be")
        _talkers(axes, points)
        _robot(axes, points)
        axes.set(
            xlabel="Time, s", ylabel="Azimuth, degrees (+90 is left)", ylim=(-188, 188), yticks=range(-180, 181, 90)
        )
        axes.set_xlim(0, points[-1].time_s if points else 1)

    return draw


def _dots(axes: Any, dots: list[tuple[float, float]], name: str | None, colour: str, style: str = "s") -> None:
    size = 7 if style == "s" else 2.5
    axes.plot(*np.reshape(dots, (-1, 2)).T, style, color=colour, markersize=size, label=name, rasterized=True)


def _talkers(axes: Any, points: list[Point]) -> None:
    """The ids heard most have a colour each. Any others share those colours, and stay out of the legend."""
    ids = [identity for identity, _ in Counter(one for point in points for one in point.said_deg).most_common()]
    count = len(_TALKER_COLOURS)
    for number, identity in enumerate(sorted(ids[:count])):
        shared = {identity, *ids[count + number :: count]}
        dots = [(point.time_s, at) for point in points for one, at in point.said_deg.items() if one in shared]
        _dots(axes, dots, f"id {identity}" + " and others" * (len(shared) > 1), _TALKER_COLOURS[number], "o")


def _robot(axes: Any, points: list[Point]) -> None:
    times = [point.time_s for point in points]
    headings = np.array([point.robot.heading_deg for point in points])
    if len(known := headings[np.isfinite(headings)]) and np.ptp(known) > 1:
        turned = (headings - known[0] + 180) % 360 - 180
        turned[1:][abs(np.diff(turned)) > 180] = np.nan
        axes.plot(times, turned, "--", color="black", linewidth=1, label="the head's turn")
    if any(speaking := [point.robot.is_speaking for point in points]):
        axes.fill_between(times, -188, 188, where=speaking, color="#fff0c2", zorder=0, label="the robot speaks")
