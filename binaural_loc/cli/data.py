"""What `simulate`, `train` and `reproduce` share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from binaural_loc.errors import InputError

Heads = Annotated[
    list[str],
    typer.Option(help="A folder of SOFA files, one such file, human, pair:METRES or sphere:METRES. May be repeated."),
]
Speech = Annotated[Path, typer.Option(help="A folder of dry speech, one talker to a file.")]
Noise = Annotated[
    Path, typer.Option(help="A folder of other sounds. Those in a subfolder 'ambient' come from all sides.")
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same scenes.")]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="SECTION.SETTING=VALUE", help="Change the recipe, as in scenes.seconds=2."),
]


@contextmanager
def needing_train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"training needs {error.name}; install the train extra: pip install '.[train]'") from error
