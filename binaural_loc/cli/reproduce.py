"""`binaural-loc reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from binaural_loc.cli.data import Changes, Seed, needing_train_extra
from binaural_loc.cli.showing import deliver
from binaural_loc.errors import InputError


def reproduce(
    recipe: Annotated[str, typer.Argument(help="auralnet, bil, or a YAML file.")],
    out: Annotated[Path, typer.Option(help="A folder for the report, and for results that a later run can reuse.")],
    test_speech: Annotated[Path, typer.Option(help="A folder of dry speech to test on.")],
    head: Annotated[Path | None, typer.Option(help="A SOFA file: auralnet's one head, or that of bil's rooms.")] = None,
    speech: Annotated[Path | None, typer.Option(help="For auralnet: a folder of other voices to train on.")] = None,
    noise: Annotated[Path | None, typer.Option(help="For auralnet: a folder of ambient noise to train on.")] = None,
    test_noise: Annotated[Path | None, typer.Option(help="For auralnet: other noise to test on.")] = None,
    rooms: Annotated[
        list[Path] | None, typer.Option(help="For bil: a SOFA file of room responses, or a folder. May be repeated.")
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="A model to compare with. May be repeated.", show_default="steered"),
    ] = None,
    training: Annotated[bool, typer.Option(help="For auralnet: whether to include the paper's five networks.")] = True,
    changes: Changes = None,
    seed: Seed = 0,
) -> None:
    """Run the experiments of the AuralNet or the BiL paper. After an interruption, the same command resumes."""
    from binaural_loc.evaluation.report import choose_page
    from binaural_loc.simulation.recipe import SHIPPED, read_recipe

    settings = read_recipe(recipe, changes or (), SHIPPED / "papers", ("protocol", "training", "network"))
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {out} ({error.strerror}); give another --out") from error
    page, models = choose_page(str(out / "report.html"), ""), models or ["steered"]
    if settings.get("model") == "bil":
        from binaural_loc.reproduction import bil

        if not rooms:
            raise InputError("bil is tested in measured rooms: give --rooms")
        experiment = bil.Experiment(settings, [one.resolve() for one in rooms], test_speech.resolve(), out, seed)
        report = experiment.report(models, head.resolve() if head else None)
    elif settings.get("model") == "auralnet":
        with needing_train_extra():
            from binaural_loc.reproduction import auralnet

        if not (head and speech and noise and test_noise):
            raise InputError("auralnet is trained and tested: give --head, --speech, --noise and --test-noise")
        data = auralnet.Data(*(path.resolve() for path in (head, speech, noise, test_speech, test_noise)))
        report = auralnet.Experiment(settings, data, out, seed).report(models, training)
    else:
        raise InputError(f"the recipe's model is {settings.get('model')!r}; write 'model:' and auralnet or bil")
    deliver(report, page)
