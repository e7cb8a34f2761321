"""The `binaural-loc` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import os
import sys

import typer

from binaural_loc.cli.localize import localize
from binaural_loc.cli.simulate import simulate
from binaural_loc.cli.train import train
from binaural_loc.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(localize)
app.command()(simulate)
app.command()(train)


@app.callback()
def _introduce() -> None:
    """Hear where people talk, with two microphones."""


def main() -> None:
    # numpy's BLAS reads this as it loads. More threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except InputError as error:
        sys.exit(f"binaural-loc: {error}")
