"""Updates as lines of text. Each line is printed as it is due, so that a live device or a pipe sees it at once."""

import json
import math
import sys
from dataclasses import fields
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from binaural_loc.updates import Update

_ROW = "{:>8}  {:>3}  {:>11}  {:>13}  {:>10}  {:>8}"


def complain(name: str, problem: object) -> None:
    print(f"{_printable(name)}: {problem}", file=sys.stderr, flush=True)


class Remarks:
    """What one recording's updates say besides directions, on standard error. Nothing is repeated within a minute."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._seen_s: dict[str, float] = {}

    def print(self, update: "Update") -> None:
        for text in filter(None, (update.problem, *update.warnings)):
            if update.time_s - self._seen_s.get(text, -math.inf) > 60:
                complain(self._name, text)
            self._seen_s[text] = update.time_s
        if update.notice:
            complain(self._name, update.notice)


def print_json(name: str, update: "Update") -> None:
    sources = [
        {field.name: (value := getattr(source, field.name)) and round(value, 4) for field in fields(source)}
        for source in update.sources
    ]
    print(json.dumps({"file": name, "time_s": round(update.time_s, 6), "sources": sources}), flush=True)


class Table:
    """One recording's table. Of a run of empty updates it shows only the first."""

    def __init__(self) -> None:
        self._last: Update | None = None

    def print(self, name: str, update: "Update") -> None:
        if self._last is None:
            print(_printable(name))
            print(_ROW.format("time s", "id", "azimuth deg", "elevation deg", "confidence", "in front"))
        time = f"{update.time_s:.2f}"
        for source in update.sources:
            elevation = "unknown" if source.elevation_deg is None else f"{source.elevation_deg:+.1f}"
            shares = f"{source.confidence:.0%}", f"{source.front_probability:.0%}"
            print(_ROW.format(time, source.id, f"{source.azimuth_deg:+.1f}", elevation, *shares))
        if not update.sources and (self._last is None or self._last.sources):
            print(f"{time:>8}  nobody")
        sys.stdout.flush()
        self._last = update


def _printable(name: str) -> str:
    """A file's name may hold control characters, or bytes that are no text."""
    return name if name.isprintable() else ascii(name)
