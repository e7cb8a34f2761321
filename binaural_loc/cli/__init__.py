"""The `binaural-loc` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import os
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from binaural_loc.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
# A command is a module of this package that holds a function of its own name.
for module in iter_modules(__path__):
    if command := getattr(import_module(f"{__name__}.{module.name}"), module.name, None):
        app.command()(command)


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
