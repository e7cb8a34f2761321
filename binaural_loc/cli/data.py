"""The options that `simulate` and `train` share."""

from pathlib import Path
from typing import Annotated

import typer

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
