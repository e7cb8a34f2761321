"""Tables of who talks when and where, as people type them or save them from a spreadsheet."""

import csv
import difflib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from binaural_loc.errors import InputError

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
_SPELLINGS = {name.partition("_")[0]: name for name in _RANGES}
_TITLE_ROWS = 50
_COMMENT = re.compile(r"#(?!##+$|[^\Wa-z]+(/\w+)?[!?]$|N/?[AV]$)")
"""A spreadsheet's errors, such as #REF!, #N/A and ####, are no comments."""
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)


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
        with Path(path).open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise InputError(f"is larger than {MOST_BYTES // 10**6} MB: split it")
        return list(_rows(data.decode("utf-8-sig", "backslashreplace")))
    except OSError as error:
        raise InputError(f"{path} cannot be opened ({error.strerror}): check the path") from error
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}): save it as CSV in UTF-8") from error
    except InputError as error:
        raise InputError(f"{path} {error}") from error


def _rows(text: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None).readlines()
    title_rows, separator, names = _header(lines)
    reader = csv.reader(lines[title_rows + 1 :], delimiter=separator, skipinitialspace=separator != "\t", strict=True)
    marks: set[str] = set()
    for cells in reader:
        cells = [cell.strip() for cell in cells]  # noqa: PLW2901
        if not any(cells) or _COMMENT.match(cells[0]) or (cells[0][:1].isalpha() and _names(cells) == names):
            continue
        try:
            if any(cells[len(names) :]):
                raise InputError("there are more cells than names: with decimal commas, put semicolons between cells")
            yield _row(dict(zip(names, cells, strict=False)), marks)
        except InputError as error:
            raise InputError(f"line {title_rows + 1 + reader.line_num}: {error}") from error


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
    names = ("_".join(re.findall(r"[^\W_]+", cell.lower())) for cell in cells)
    return [_SPELLINGS.get(re.sub("^(start|end)_sec(onds)?$|_degrees$", r"\1", name), name) for name in names]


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
    digits = cell.replace("\N{MINUS SIGN}", "-").removesuffix("°" if name.endswith("deg") else "s").strip()
    if not _NUMBER.fullmatch(digits):
        raise InputError(f"{name} is {cell[:40]!r}: give a plain number, with no mark between the thousands")
    marks.update({",", "."} & set(digits))
    if len(marks) > 1:
        raise InputError(f"{name} is {cell[:40]!r}, and other numbers use another decimal mark: use one throughout")
    value, (low, high) = float(digits.replace(",", ".")), _RANGES[name]
    if not low <= value <= high:
        raise InputError(f"{name} is {value:g}: give a number from {low:g} to {high:g}")
    return value
