"""`binaural-loc simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from binaural_loc.cli.data import Changes, Heads, Noise, Seed, Speech
from binaural_loc.errors import InputError


def simulate(
    heads: Heads,
    speech: Speech,
    noise: Noise,
    out: Annotated[Path, typer.Option(help="A new or empty folder for the recordings and their truth.")],
    recipe: Annotated[str, typer.Argument(help="A shipped recipe's name, or a YAML file.")] = "scenes",
    count: Annotated[int, typer.Option(min=1, help="How many scenes to make.")] = 10,
    bags: Annotated[bool, typer.Option("--bags", help="Write ROS 2 bags, with truth and transforms.")] = False,
    changes: Changes = None,
    seed: Seed = 0,
) -> None:
    """Render scenes as stereo WAV files or bags, each beside a table of who talks when and where."""
    import numpy as np
    from rich.progress import track

    from binaural_loc.simulation.bag_writing import write_bag
    from binaural_loc.simulation.corpus import Corpus
    from binaural_loc.simulation.recipe import read_recipe
    from binaural_loc.simulation.scenes import make_scene
    from binaural_loc.simulation.settings import SceneSettings
    from binaural_loc.simulation.writing import write_sound, write_table

    if out.is_file() or any(out.glob("*")):
        raise InputError(f"{out} is not an empty folder; give another --out")
    settings = SceneSettings().changed(**read_recipe(recipe, changes or ())["scenes"])
    corpus = Corpus.load(heads, speech, noise, settings, seed)
    try:
        out.mkdir(parents=True, exist_ok=True)
        for number in track(range(count), "Rendering"):
            scene, stem = (
                make_scene(corpus, settings, np.random.default_rng([seed, number])),
                out / f"scene_{number:05}",
            )
            write_table(scene, stem.with_suffix(".csv"))
            if bags:
                write_bag(scene, stem)
            else:
                write_sound(scene, stem.with_suffix(".wav"))
    except OSError as error:
        raise InputError(f"cannot write to {out} ({error.strerror}); give another --out") from error
