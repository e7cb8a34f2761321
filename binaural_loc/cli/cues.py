"""`binaural-loc cues`."""

from typing import Annotated

import typer

from binaural_loc.cli.showing import AsJson, deliver
from binaural_loc.errors import InputError


def cues(
    noisy: Annotated[str, typer.Argument(help="A folder of noisy recordings, each of one talker; or one file.")],
    enhanced: Annotated[
        list[str] | None, typer.Argument(help="For each enhancer, a folder of its outputs under the same names.")
    ] = None,
    *,
    truth: Annotated[
        str, typer.Option(help="A table, or a folder of tables, unless they lie beside NOISY's files.")
    ] = "",
    ear_noise: Annotated[bool, typer.Option(help="Listen with a person's threshold of hearing.")] = True,
    audiogram: Annotated[
        list[str] | None,
        typer.Option(metavar="HZ:DB,...", help="Hearing loss, such as 500:20,4000:60. Twice: left ear, then right."),
    ] = None,
    references: Annotated[bool, typer.Option(help="Add spectral subtraction and a common-gain enhancer.")] = True,
    model: Annotated[str, typer.Option(help="The localiser that listens.")] = "bil",
    head: Annotated[str, typer.Option(help="The head that the recordings were made with.")] = "human",
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same in-ear noise.")] = 0,
    report: Annotated[str, typer.Option(help="The HTML page to write. If empty: cues.html, or a free name.")] = "",
    as_json: AsJson = False,
) -> None:
    """Measure how well speech enhancers keep the cues of direction."""
    if audiogram and not ear_noise:
        raise InputError("an audiogram acts through the in-ear noise: leave out --no-ear-noise")

    from binaural_loc.evaluation.audiogram import Audiogram
    from binaural_loc.evaluation.cues import CueListener, CueTest
    from binaural_loc.evaluation.report import choose_page
    from binaural_loc.heads import load_head
    from binaural_loc.models import load_model

    page = None if as_json and not report else choose_page(report, "cues")
    test, loss = CueTest(noisy, enhanced or [], truth, references), Audiogram(audiogram) if audiogram else None
    listener = CueListener(load_model(model, load_head(head)), ear_noise, loss, seed)
    used = {"noisy": noisy, "model": model, "head": head, "ear_noise": ear_noise, "audiogram": audiogram, "seed": seed}
    deliver(test.report(listener, used), page, as_json)
    raise typer.Exit(int(bool(test.failures)))
