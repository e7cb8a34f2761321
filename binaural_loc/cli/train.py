"""`binaural-loc train`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from binaural_loc.cli.data import Changes, Heads, Noise, Seed, Speech, needing_train_extra
from binaural_loc.errors import InputError


def train(
    recipe: Annotated[str, typer.Argument(help="steered, auralnet, bil, or a YAML file.")],
    heads: Heads,
    speech: Speech,
    noise: Noise,
    out: Annotated[Path, typer.Option(help="The model file to write, such as mine.npz.")],
    start: Annotated[str | None, typer.Option("--from", help="Fine-tune this shipped model or model file.")] = None,
    changes: Changes = None,
    seed: Seed = 0,
    workers: Annotated[int, typer.Option(min=0, help="Processes that make scenes.")] = (os.cpu_count() or 2) // 2,
) -> None:
    """Train a model on simulated scenes. After an interruption, the same command resumes."""
    if out.exists():
        raise InputError(f"{out} exists already; give another --out, or remove it")
    with needing_train_extra():
        from binaural_loc.training.run import Job, train_to_file
    from binaural_loc.simulation.recipe import read_recipe

    train_to_file(Job(read_recipe(recipe, changes or ()), heads, speech, noise, seed, start), out, workers)
