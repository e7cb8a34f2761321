"""A report: one self-contained page, with its figures as JSON and CSV beside it."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

from binaural_loc.errors import InputError
from binaural_loc.evaluation.charts import Chart, as_svg
from binaural_loc.io.writing import check_target, writing

Table = Sequence[Sequence[object]]
"""The first row names the columns."""

_START = '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="generator" content="binaural_loc">'
_STARTS = {
    ".json": r'\{\n  "(model": .*,\n  "lateral_f1"|by_snr"|conditions"): ',
    ".csv": r"(model|enhancer),(recording,lateral_f1|(parameters,steps,)?talkers,snr_db,rooms|snr_db,rms_error_deg),",
}
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 62em; margin: 2em auto;
  padding: 0 1em; overflow-wrap: break-word }
h1 { font-size: 1.5em } h2 { font-size: 1.15em; margin-top: 2em } svg { width: 100%; height: auto }
div { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .8em; border-bottom: 1px solid #dde2e8; text-align: left } .number { text-align: right }
h2:first-of-type + div td.number { font-size: 1.3em; font-weight: 600 }
.note { background: #fff4d6; border-left: 4px solid #d99a00; padding: .5em .8em }
"""


@dataclass(frozen=True)
class Report:
    title: str
    record: dict[str, Any]
    """What the JSON file holds."""
    rows: Sequence[dict[str, Any]]
    """What the CSV file holds."""
    tables: dict[str, Table]
    """The main figures, by heading. The terminal shows them too."""
    details: dict[str, Chart | Table] = field(default_factory=dict)
    notes: Sequence[str] = ()
    further_tables: dict[str, Table] = field(default_factory=dict)
    """They follow the details. The terminal shows them too."""
    settings: dict[str, Any] = field(default_factory=dict)

    def as_json(self, indent: int | None = None) -> str:
        return json.dumps(_plain(self.record | {"notes": list(self.notes)}), indent=indent)

    def write(self, page: Path) -> None:
        """`page` comes from `choose_page`."""
        texts = {page: self._page(), page.with_suffix(".json"): self.as_json(2), page.with_suffix(".csv"): self._csv()}
        for path, text in texts.items():
            with writing(path, overwrite=_is_earlier_report(path)) as file:
                file.write(text.encode(errors="backslashreplace"))

    def _page(self) -> str:
        parts = [_START, '<meta name="viewport" content="width=device-width">', f"<style>{_STYLE}</style>"]
        parts += [f"<{tag}>{escape(self.title)}</{tag}>" for tag in ("title", "h1")]
        parts += [f'<p class="note">{escape(note)}</p>' for note in self.notes]
        settings = {"Settings": _settings_table(self.settings)} if self.settings else {}
        for heading, content in (self.tables | self.details | self.further_tables | settings).items():
            parts += [f"<h2>{escape(heading)}</h2>", as_svg(content) if callable(content) else _html_table(content)]
        return "\n".join([*parts, "</html>\n"])

    def _csv(self) -> str:
        writer = csv.DictWriter(text := io.StringIO(), list({name: None for row in self.rows for name in row}))
        writer.writeheader()
        writer.writerows({name: _no_formula(value) for name, value in row.items()} for row in _plain(self.rows))
        return text.getvalue()


def choose_page(given: str, name: str) -> Path:
    """Where a report may go: where the user said, if only an earlier report would be replaced; or at a free name."""
    if not given:
        pages = (Path(f"{name}-{number}.html" if number > 1 else f"{name}.html") for number in count(1))
        given = str(next(page for page in pages if not any(path.exists() for path in _files(page))))
    page = Path(given).expanduser()
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report cannot be {given!r}: give a name that ends in .html")
    for path in _files(page):
        check_target(path, overwrite=_is_earlier_report(path))
    return page


def _is_earlier_report(path: Path) -> bool:
    """Each of a report's three files is known by its own start, since any of them may have been replaced since."""
    if not (os.access(path, os.R_OK) and path.is_file()):
        return False
    with path.open("rb") as file:
        return bool(re.match(_STARTS.get(path.suffix, re.escape(_START)).encode(), file.read(1000)))


def _files(page: Path) -> list[Path]:
    return [page, page.with_suffix(".json"), page.with_suffix(".csv")]


def _settings_table(settings: dict[str, Any]) -> Table:
    """Those that are not empty."""
    return [
        ["Name", "Value"],
        *([name, str(value)] for name, value in settings.items() if value not in ("", (), [], None)),
    ]


def shown(cell: object) -> str:
    """A table's cell, for people."""
    if isinstance(cell, float):
        return f"{cell:.1f}" if math.isfinite(cell) else "-"
    return "-" if cell is None else str(cell)


def _html_table(table: Table) -> str:
    is_text = [any(isinstance(cell, str) for cell in column) for column in zip(*table[1:], strict=True)]
    classes = ["" if text else ' class="number"' for text in is_text] or [""] * len(table[0])
    rows = (
        "".join(f"<{tag}{kind}>{escape(shown(cell))}</{tag}>" for cell, kind in zip(row, classes, strict=True))
        for tag, row in zip(["th", *["td"] * len(table)], table, strict=False)
    )
    return "<div><table>" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table></div>"


def _plain(value: Any) -> Any:
    """With numbers rounded, and None for those that are unknown."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return round(value, 3) if math.isfinite(value) else None
    return value


def _no_formula(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
