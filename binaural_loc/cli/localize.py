"""`binaural-loc localize`."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from binaural_loc.cli.options import with_settings
from binaural_loc.cli.printing import Remarks, Table, complain, print_json
from binaural_loc.errors import InputError
from binaural_loc.settings import LocalizerSettings, PoseSettings

if TYPE_CHECKING:
    from binaural_loc.localizer import Localizer
    from binaural_loc.updates import Update


@with_settings("speaking_tail_s", "command_delay_s")
def localize(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE", help="WAV, FLAC or Ogg files, or ROS 2 bags.")
    ] = None,
    *,
    summary: Annotated[bool, typer.Option("--summary", help="Give one answer for each file.")] = False,
    sources: Annotated[int | None, typer.Option(help="Report exactly this many talkers, however faint.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each update.")] = False,
    device: Annotated[
        str | None, typer.Option(help="Listen to the input device with this in its name, until Ctrl-C.")
    ] = None,
    settings: LocalizerSettings,
    topic: Annotated[str | None, typer.Option(help="A bag's audio topic, if it has several.")] = None,
    frame_id: Annotated[str, typer.Option(help="The ears' frame, for a bag's audio that names none.")] = "",
    pose_settings: PoseSettings,
    ear_noise_seed: Annotated[
        int | None,
        typer.Option(min=0, help="Add BiL's in-ear noise, with this seed, to sound files of up to 10 minutes."),
    ] = None,
) -> None:
    """Find the talkers in recordings, replayed as if live, or at a live device."""
    if bool(files) == (device is not None):
        raise InputError("name either files or a --device")
    if device is not None and (summary or ear_noise_seed is not None):
        raise InputError("--summary and --ear-noise-seed need a whole recording: leave them out, or name a file")

    from binaural_loc.arrays import RATE
    from binaural_loc.evaluation import replay
    from binaural_loc.io.streams import bag_stream, is_bag
    from binaural_loc.localizer import Localizer

    localizer = Localizer(RATE, settings, sources=sources)
    if device is not None:
        _report(device, replay.listen(localizer, device), localizer, summary, as_json)
    failed = False
    for name in files or ():
        try:
            if ear_noise_seed is not None:
                updates = replay.play_with_ear_noise(localizer, name, ear_noise_seed)
            elif is_bag(name):
                updates = replay.play_stream(
                    localizer, bag_stream(name, topic, frame_id, partial(complain, name)), pose_settings
                )
            else:
                updates = replay.play_file(localizer, name)
            _report(name, updates, localizer, summary, as_json)
        except InputError as error:
            complain(name, error)
            failed = True
    raise typer.Exit(int(failed))


def _report(name: str, updates: Iterator["Update"], localizer: "Localizer", summary: bool, as_json: bool) -> None:
    show = print_json if as_json else Table().print
    remarks, is_shown = Remarks(name), False
    for update in updates:
        remarks.print(update)
        if not summary:
            show(name, update)
            is_shown = True
    whole = localizer.summary()
    remarks.print(whole)
    if not is_shown:  # Also a file shorter than one update.
        show(name, whole)
