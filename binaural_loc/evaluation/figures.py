"""The names of the figures, and the limits that a user can set on them. docs/evaluation.md defines them."""

import difflib
import math
import re
from collections.abc import Mapping

from binaural_loc.errors import InputError
from binaural_loc.io.text import parse_number

FIGURES = {
    "lateral_f1": "F1 in lateral angle, %",
    "lateral_precision": "Precision in lateral angle, %",
    "lateral_recall": "Recall in lateral angle, %",
    "f1": "F1 on the sphere, %",
    "precision": "Precision on the sphere, %",
    "recall": "Recall on the sphere, %",
    "great_circle_error_deg": "Great-circle error, degrees",
    "lateral_error_deg": "Lateral error, degrees",
    "elevation_error_deg": "Elevation error, degrees",
    "front_back_rate": "Front taken for back or back for front, %",
    "sector_accuracy": "AuralNet's accuracy, %",
    "sector_f1": "AuralNet's sector F1, %",
    "azimuth_dae_deg": "AuralNet's azimuth DAE, degrees",
    "elevation_dae_deg": "AuralNet's elevation DAE, degrees",
    "rms_error_deg": "BiL's RMS error, degrees",
    "onset_delay_ms": "Median onset delay, ms",
    "turns": "Turns of speech",
    "missed_turns": "Turns never found",
    "false_tracks_per_minute": "False tracks a minute",
    "id_switches": "Id switches",
    "cpu_percent": "CPU, % of one core",
    "scored_s": "Seconds scored",
}
PAPERS = ("sector_accuracy", "sector_f1", "azimuth_dae_deg", "elevation_dae_deg", "rms_error_deg")
HEADLINES = {
    "lateral_recall": "Of the time that someone talked, they were found, %",
    "lateral_precision": "Of the directions reported, these were right, %",
    "lateral_error_deg": "Mean error to the left or right, degrees",
    "onset_delay_ms": "Usual time to notice a talker, ms",
    "false_tracks_per_minute": "False talkers a minute",
}
"""What a report opens with, in a robot builder's words."""


def read_limits(text: str, is_lowest: bool) -> dict[str, float]:
    """From text such as `lateral_f1=80, f1=50`."""
    limits = {}
    for item in filter(None, re.split(r"[;\s]|,(?!\d)", re.sub(r"\s*[=:]\s*", "=", text.lower()))):
        name, _, number = item.partition("=")
        if name not in FIGURES:
            (closest,) = difflib.get_close_matches(name, FIGURES, n=1, cutoff=0)
            raise InputError(f"there is no figure {name!r}: did you mean {closest!r}?")
        if (limit := parse_number(number, "%")) is None or limit < 0:
            raise InputError(f"the limit {item!r} has no number: write it like lateral_f1=80")
        limits[name] = limit
        if is_lowest and FIGURES[name].endswith("%") and 0 < limits[name] <= 1:  # It would pass whatever happened.
            raise InputError(f"{name} is in percent: write {name}={100 * limits[name]:g}")
    return limits


def missed_limits(figures: Mapping[str, float], at_least: str, at_most: str) -> list[str]:
    """A figure that could not be measured misses its limit."""
    missed = []
    for text, sign, word in ((at_least, 1, "least"), (at_most, -1, "most")):
        for name, limit in read_limits(text, sign > 0).items():
            if not sign * figures[name] >= sign * limit:
                value = "could not be measured" if math.isnan(figures[name]) else f"is {figures[name]:.5g}"
                missed.append(f"{name} {value}, and should be at {word} {limit:g}")
    return missed
