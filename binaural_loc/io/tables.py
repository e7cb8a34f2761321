"""Tables of who talks when and where, as people type them or save them from a spreadsheet."""

import csv
import difflib
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from binaural_loc.errors import InputError
from binaural_loc.io.text import parse_number, read_limited

MOST_BYTES = 20_000_000
LONGEST_S = 1e10
"""Leaves room for times since 1970."""
_RANGES = {
    "start_s": (-LONGEST_S, LONGEST_S),
    "end_s": (-LONGEST_S, LONGEST_S),
    "azimuth_deg": (-360, 360),
    "elevation_deg": (-90, 90),
}
_NEEDED = ("start_s", "end_s", "azimuth_deg")
_OPTIONAL = ("talker", "file", "snr_db")
_SPELLINGS = {
    "start_s": r"start(_s|_sec|_seconds)?",
    "end_s": r"end(_s|_sec|_seconds)?",
    "azimuth_deg": r"az(i|im|imuth)?(_deg|_degrees)?",
    "elevation_deg": r"el(e|ev|evation)?(_deg|_degrees)?",
    "talker": "speaker",
    "file": "filename|recording",
    "snr_db": "snr",
}
_TITLE_ROWS = 50
_COMMENT = re.compile(r"#(?!##+$|[^\Wa-z]+(/\w+)?[!?]$|N/?[AV]$)")
"""A spreadsheet's errors, such as #REF!, #N/A and ####, are no comments."""


@dataclass(frozen=True)
class Row:
    """One stretch in which someone talks from one direction."""

    start_s: float
    end_s: float
    azimuth_deg: float
    """From -180 to 180."""
    elevation_deg: float | None = None
    """None where the cell is empty, or the column is missing."""
    others: dict[str, str] = field(default_factory=dict)
    """Further columns, such as `talker`, by their names in lower case."""


def read_table(path: str | Path) -> list[Row]:
    """The rows in the file's order. There may be none. Errors name the file."""
    try:
        return list(_rows(read_limited(Path(path), MOST_BYTES).decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        raise InputError(f'{path} is not UTF-8 text: save it again as "CSV UTF-8"') from error
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}): save it as CSV in UTF-8") from error
    except InputError as error:
        raise InputError(f"{path} {error}") from error


def unread_columns(rows: Sequence[Row]) -> list[str]:
    return sorted({name for row in rows for name in row.others} - {*_OPTIONAL})


def _rows(text: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None).readlines()
    title_rows, separator, names = _header(lines)
    reader = csv.reader(lines[title_rows + 1 :], delimiter=separator, skipinitialspace=separator != "\t", strict=True)
    marks: set[str] = set()
    for cells in reader:
        cells = [cell.strip() for cell in cells]  # noqa: PLW2901
        if not any(cells) or (cells[0][:1].isalpha() and _names(cells) == names):
            continue
        try:
            if _is_comment(cells, names):
                continue
            if any(cells[len(names) :]):
                raise InputError("there are more cells than names: with decimal commas, put semicolons between cells")
            yield _row(dict(zip(names, cells, strict=False)), marks)
        except InputError as error:
            raise InputError(f"line {title_rows + 1 + reader.line_num}: {error}") from error


def _is_comment(cells: list[str], names: list[str]) -> bool:
    """Where the first column holds names, a whole row that starts with `#2` is of a talker of that name."""
    if not _COMMENT.match(cells[0]):
        return False
    numbers = [parse_number(cell.rstrip("s°")) for name, cell in zip(names, cells, strict=False) if name in _NEEDED]
    if names[0] in _RANGES or len(numbers) < len(_NEEDED) or None in numbers:
        return True
    if not cells[0][1:].isdigit():
        raise InputError(f"{cells[0][:40]!r} could be a name or start a comment: remove the #, or the row")
    return False


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The number of lines above the names, the separator, and the names."""
    tried = [
        (number, separator, _names(next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=False), [])))
        for number, line in enumerate(lines[:_TITLE_ROWS])
        for separator in ",;\t|"
    ]
    number, separator, names = max(tried, key=lambda one: len(_RANGES.keys() & one[2]), default=(0, ",", []))
    if not _RANGES.keys() & names:
        raise InputError(f"has no row that names the columns {', '.join(_RANGES)}: add one, and save as CSV in UTF-8")
    for name in _RANGES:
        if names.count(name) > 1:
            raise InputError(f"has two columns {name}: remove one")
        if name not in names:
            for near in difflib.get_close_matches(name, set(names) - _RANGES.keys(), 1, 0.75):
                raise InputError(f"has a column {near!r} and no {name}: did you mean that?")
            if name in _NEEDED:
                raise InputError(f"has no column {name}: add it")
    return number, separator, names


def _names(cells: list[str]) -> list[str]:
    """`Start (s)` and `start` are `start_s`."""
    names = ["_".join(re.findall(r"[^\W_]+", cell.lower())) for cell in cells]
    for proper, spellings in _SPELLINGS.items():
        names = [proper if proper not in names and re.fullmatch(spellings, name) else name for name in names]
    return names


def _row(cells: dict[str, str], marks: set[str]) -> Row:
    start_s, end_s, azimuth_deg = (_number(name, cells.get(name, ""), marks) for name in _NEEDED)
    if end_s <= start_s:
        raise InputError(f"end_s is {end_s:g} and start_s is {start_s:g}: give an end after the start")
    elevation_deg = _number("elevation_deg", cells["elevation_deg"], marks) if cells.get("elevation_deg") else None
    if abs(azimuth_deg) > 180:
        azimuth_deg = (azimuth_deg + 180) % 360 - 180
    others = {name: cell for name, cell in cells.items() if name and name not in _RANGES}
    return Row(start_s, end_s, azimuth_deg, elevation_deg, others)


def _number(name: str, cell: str, marks: set[str]) -> float:
    """`marks` collects the decimal marks met so far. With two, 1,234 could be either of two numbers."""
    if (value := parse_number(cell, "°" if name.endswith("deg") else "s")) is None:
        raise InputError(f"{name} is {cell[:40]!r}: give a plain number, with no mark between the thousands")
    marks.update({",", "."} & set(cell))
    if len(marks) > 1:
        raise InputError(f"{name} is {cell[:40]!r}, and other numbers use another decimal mark: use one throughout")
    low, high = _RANGES[name]
    if not low <= value <= high:
        raise InputError(f"{name} is {value:g}: give a number from {low:g} to {high:g}")
    return value
