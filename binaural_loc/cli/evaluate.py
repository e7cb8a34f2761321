"""`binaural-loc evaluate`."""

from dataclasses import asdict
from typing import Annotated

import typer

from binaural_loc.cli.options import with_settings
from binaural_loc.cli.showing import AsJson, deliver
from binaural_loc.evaluation.settings import EvaluationSettings
from binaural_loc.settings import LocalizerSettings, PoseSettings


@with_settings("model", "bag", "duration_s")
def evaluate(
    recording: Annotated[str, typer.Argument(help="A ROS 2 bag, a sound file, or a folder of either.")],
    *,
    evaluation: EvaluationSettings,
    as_json: AsJson = False,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", help="steered, auralnet, bil, srp, or a file. Repeat it to compare.", show_default="steered"
        ),
    ] = None,
    settings: LocalizerSettings,
    frame_id: Annotated[str, typer.Option(help="The ears' frame, for a bag's audio that names none.")] = "ears",
    pose_settings: PoseSettings,
) -> None:
    """Score the directions found in recordings against the truth, and write a report."""
    from binaural_loc.arrays import RATE
    from binaural_loc.evaluation.offline import Evaluation
    from binaural_loc.evaluation.report import choose_page
    from binaural_loc.evaluation.results import Results
    from binaural_loc.localizer import Localizer

    page = None if as_json and not evaluation.report else choose_page(evaluation.report, "evaluation")
    job, results = Evaluation(recording, evaluation, pose_settings, frame_id), Results(evaluation)
    localizers = {model: Localizer(RATE, settings, model=model) for model in models or [settings.model]}
    job.run(localizers, results)
    used = asdict(settings) | {"model": ", ".join(localizers), "frame_id": frame_id} | asdict(pose_settings)
    deliver(results.report(recording, used), page, as_json)
    raise typer.Exit(int(bool(results.missed or results.failures)))
