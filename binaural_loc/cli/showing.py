"""A report in the terminal."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pathlib import Path

    from binaural_loc.evaluation.report import Report

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object. Write no page unless --report is given.")]


def deliver(report: "Report", page: "Path | None", as_json: bool = False) -> None:
    """Print the report, and write it if there is a `page`."""
    from binaural_loc.evaluation.report import shown

    if page:  # First, so that a closed pipe does not lose it.
        report.write(page)
    for note in report.notes:
        typer.echo(note if note.isprintable() else ascii(note), err=True)
    if as_json:
        print(report.as_json())
    else:
        import rich
        from rich.box import SIMPLE_HEAD
        from rich.table import Column, Table
        from rich.text import Text

        for heading, (names, *rows) in (report.tables | report.further_tables).items():
            columns = (
                Column(Text(str(name)), justify="right" if n else "left", overflow="fold")
                for n, name in enumerate(names)
            )
            table = Table(*columns, title=heading, title_justify="left", box=SIMPLE_HEAD)
            for row in rows:
                table.add_row(*(Text(shown(cell)) for cell in row))
            rich.print(table)
    if page:
        typer.echo(f"Wrote {page}, with JSON and CSV beside it.", err=True)
