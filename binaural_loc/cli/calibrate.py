"""`binaural-loc calibrate`."""

import shlex
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from binaural_loc.cli.options import with_settings
from binaural_loc.cli.printing import complain
from binaural_loc.errors import InputError
from binaural_loc.io.writing import check_apart, check_target, writing
from binaural_loc.settings import LocalizerSettings, PoseSettings

if TYPE_CHECKING:
    from binaural_loc.calibration.recording import Recording

ALL_BUT_CHANNELS = [setting.name for setting in LocalizerSettings.describe() if setting.name != "channels"]
SWEEPS_S = 180


@with_settings(*ALL_BUT_CHANNELS)
def calibrate(
    recording: Annotated[str | None, typer.Argument(help="A sound file or a ROS 2 bag of about two minutes.")] = None,
    *,
    out: Annotated[Path, typer.Option("--out", "-o", help="The SOFA file to write.")] = Path("head.sofa"),
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    settings: LocalizerSettings,
    truth: Annotated[
        Path | None,
        typer.Option(help="A table of times and directions.", show_default="the recording's name with .csv"),
    ] = None,
    source_frame: Annotated[str, typer.Option(help="The source's frame in a bag's transforms.")] = "",
    azimuth_deg: Annotated[float, typer.Option(help="With neither: where the source is as the bag starts.")] = 0,
    elevation_deg: Annotated[float, typer.Option(help="And how far above the ears.")] = 0,
    topic: Annotated[str | None, typer.Option(help="A bag's audio topic, if it has several.")] = None,
    frame_id: Annotated[str, typer.Option(help="The ears' frame, for a bag's audio that names none.")] = "ears",
    pose_settings: PoseSettings,
    device: Annotated[str | None, typer.Option(help="Be guided round the robot, at this input device.")] = None,
    positions: Annotated[int, typer.Option(min=6, max=24, help="How many places the guide asks for.")] = 12,
    move_s: Annotated[float, typer.Option(min=0.1, max=10, help="The time to reach each.")] = 4,
    talk_s: Annotated[float, typer.Option(min=0.5, max=14, help="The time to talk at each.")] = 6,
    write_sweeps: Annotated[Path | None, typer.Option(help="Only write a WAV file for a loudspeaker to play.")] = None,
) -> None:
    """Learn the robot's head from a talker or a loudspeaker, and write a SOFA file for `head`."""
    if [recording, device, write_sweeps].count(None) != 2:
        raise InputError("name one of a recording, a --device and --write-sweeps")
    if (truth and source_frame) or (recording is None and (truth or source_frame)):
        raise InputError(
            "--truth and --source-frame each say where a recording's source was: give one, with a recording"
        )
    if (target := write_sweeps or out).is_file() and not overwrite:
        raise InputError(f"{target} exists already: give another name, or add --overwrite")
    check_target(target, overwrite)
    if write_sweeps:
        _write_sweeps(write_sweeps, overwrite)
        return

    from binaural_loc.calibration import recording as reading
    from binaural_loc.calibration.result import calibrate_recording
    from binaural_loc.evaluation.recordings import Recordings
    from binaural_loc.io.streams import read_recording

    if recording is None:
        result = calibrate_recording(_guided(device or "", settings.channels, positions, move_s, talk_s))
    else:
        start = reading.direction_of(azimuth_deg, elevation_deg)
        recordings = Recordings(recording, str(truth or ""))
        messages = read_recording(recording, topic, frame_id, partial(complain, recording))
        try:
            table = None if source_frame else recordings.table(Path(recording).expanduser())
            check_apart(out, recording, *(table[1:] if table else ()))
            if table:
                heard = reading.by_table(messages, settings.channels, *table)
            elif source_frame:
                heard = reading.by_frame(messages, settings.channels, source_frame)
            else:
                heard = reading.by_motion(messages, settings.channels, pose_settings, start)
            result = calibrate_recording(heard)
        except InputError as error:
            raise InputError(f"{recording}: {error}") from error
    if not result.beats_human:
        print(
            *result.notes, "That is no better than the head human, so nothing was written. Use head:=human,", sep="\n"
        )
        print("or calibrate again with sweeps, more directions, or further from the walls.")
        return
    result.write(out, overwrite)
    arguments = [f"head:={out.resolve()}", "channels:=[{},{}]".format(*result.channels)]
    print(*result.notes, f"Wrote {out}. Use it with:", sep="\n")
    print(f"  ros2 launch binaural_loc localize.launch.py {shlex.join(arguments)}")


def _write_sweeps(path: Path, overwrite: bool) -> None:
    import soundfile

    from binaural_loc.arrays import RATE
    from binaural_loc.calibration.sweeps import sweeps

    with writing(path, overwrite) as file:
        soundfile.write(file, sweeps(SWEEPS_S), RATE, format="WAV")
    print(f"Wrote {path}. Play it from one loudspeaker, as loud as a voice, while you record.")


def _guided(device: str, channels: tuple[int, ...], positions: int, move_s: float, talk_s: float) -> "Recording":
    from binaural_loc.calibration.guide import prompted, round_the_head
    from binaural_loc.calibration.recording import by_table
    from binaural_loc.io.devices import Microphone

    rows, prompts = round_the_head(positions, move_s, talk_s)
    with closing(Microphone(device, max(channels) + 1)) as microphone:
        print(f"Keep the robot still. Stay 1 m from it, level with its ears, and face it, for {rows[-1].end_s:.0f} s.")
        return by_table(prompted(microphone, prompts, partial(print, flush=True)), channels, rows, "the guide")
