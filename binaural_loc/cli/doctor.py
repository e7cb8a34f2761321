"""`binaural-loc doctor`."""

import re
import shlex
from contextlib import closing
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from binaural_loc.cli.printing import complain
from binaural_loc.errors import InputError
from binaural_loc.settings import LocalizerSettings

if TYPE_CHECKING:
    from binaural_loc.health.meters import Excerpt, Meter

WAIT_S = 3.0
_ROW = "{:>7}  {:>8}  {:>7}  {:>7}  {}"


class Side(str, Enum):
    left = "left"
    right = "right"


def doctor(
    recording: Annotated[str | None, typer.Argument(help="A sound file or a ROS 2 bag, in place of a device.")] = None,
    *,
    device: Annotated[str, typer.Option(help="Any part of the input's name.", show_default="the default input")] = "",
    channels: Annotated[
        str, typer.Option(metavar="A,B", help="The left and the right ear.", show_default="found by listening")
    ] = "",
    talker: Annotated[
        Side | None, typer.Option(help="The side on which the talker stands still.", show_default="left, at a device")
    ] = None,
    seconds: Annotated[float, typer.Option(min=2, max=25, help="How long to talk, at a device.")] = 8,
    topic: Annotated[str | None, typer.Option(help="A bag's audio topic, if it has several.")] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Only list the input devices.")] = False,
) -> None:
    """Check the microphones, find the two ears, and print the command to launch with."""
    if recording is not None and (device or only_list):
        raise InputError("name either a recording or a --device")
    given = _parse(channels)

    from binaural_loc.health.diagnosis import diagnose, find_ears
    from binaural_loc.health.meters import read_meters

    if recording is None:
        talker = talker or Side.left
        excerpt, device = _record(device, only_list, talker, seconds)
    else:
        excerpt = _read(recording, topic)
    meters = read_meters(excerpt)
    _show(meters, excerpt)
    if max(given, default=0) >= len(meters):
        raise InputError(f"the audio has no channel {max(given)}: choose two channels from 0 to {len(meters) - 1}")
    pair = given or find_ears(excerpt, meters)
    found = diagnose(excerpt, meters, pair, {Side.left: 1, Side.right: -1, None: 0}[talker])

    print("\nEars: channel {} is the left, and channel {} the right.".format(*found.channels))
    if not (talker or found.faults):
        print("That order is unchecked: record someone on the robot's left, and add --talker left.")
    for label, texts in (("Fault", found.faults), ("Warning", found.warnings)):
        for text in texts.values():
            print(f"{label}: {text}")
    if found.faults:
        print("Mend that, and run this again.")
        raise typer.Exit(1)
    _advise(excerpt, found.channels, recording, device)


def _parse(channels: str) -> tuple[int, ...]:
    numbers = re.split(r"[\s,]+", channels.strip("[] "))
    if channels and not all(re.fullmatch(r"[0-9]{1,9}", number) for number in numbers):
        raise InputError(f"channels cannot be {channels!r}: give two numbers with a comma between them")
    return LocalizerSettings(channels=tuple(map(int, numbers))).channels if channels else ()


def _record(name: str, only_list: bool, talker: Side, seconds: float) -> tuple["Excerpt", str]:
    """Also gives a name for the device that survives replugging."""
    from binaural_loc.calibration.guide import prompted
    from binaural_loc.health.meters import MOST_CHANNELS, Excerpt
    from binaural_loc.io.devices import Microphone, SoundSystem, find_device

    with closing(SoundSystem()) as system:
        devices = system.inputs()
        print("Inputs:" if devices else "There are no inputs.")
        for one in devices:
            print(f"  {one.name!r}: {one.channel_count} channels, {one.sample_rate} Hz{', default' * one.is_default}")
        if only_list:
            raise typer.Exit
        device = find_device(name, devices, 2)
        microphone = Microphone(device, min(device.channel_count, MOST_CHANNELS), system=system)
        prompts = [
            (0.0, f"\nTesting {device.name!r}. Go 1 m out from the robot's own {talker.value} ear, and be quiet."),
            (WAIT_S, f"Now stand still and talk for {seconds:g} s."),
            (WAIT_S + seconds, "Thank you."),
        ]
        excerpt = Excerpt.of(chunk.pcm for _, chunk in prompted(microphone, prompts, partial(print, flush=True)))
    lasting = re.sub(r" \(hw:\d+,\d+\)$", "", device.name)
    is_unique = sum(lasting.casefold() in one.name.casefold() for one in devices) == 1
    return excerpt, lasting if is_unique else device.name


def _read(path: str, topic: str | None) -> "Excerpt":
    from binaural_loc.health.meters import Excerpt
    from binaural_loc.io.streams import read_recording

    try:
        messages = read_recording(path, topic, "", partial(complain, path))
        return Excerpt.of(item.pcm for role, item in messages if role == "audio")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _show(meters: list["Meter"], excerpt: "Excerpt") -> None:
    print(f"\n{excerpt.raw.shape[1] / excerpt.rate:.1f} s at {excerpt.rate} Hz, in dB of full scale:")
    print(_ROW.format("channel", "quiet", "loud", "peak", "").rstrip())
    for number, meter in enumerate(meters):
        notes = ["dead"] * meter.is_dead + [f"a copy of {meter.copy_of}"] * (meter.copy_of is not None)
        notes += ["a mix of others"] * meter.is_mix + ["clips"] * meter.clips + ["has an offset"] * meter.has_offset
        figures = ("-" if db < -199 else f"{db:.0f}" for db in (meter.quiet_db, meter.loud_db, meter.peak_db))
        bar = "#" * round(min(max(meter.loud_db + 80, 0), 80) / 4)
        print(_ROW.format(number, *figures, f"{bar:20}  {', '.join(notes)}").rstrip())


def _advise(excerpt: "Excerpt", channels: tuple[int, ...], recording: str | None, device: str) -> None:
    from binaural_loc.localizer import Localizer

    localizer = Localizer(excerpt.rate, channels=channels)
    localizer.process(excerpt.raw.T)
    azimuths = ", ".join(f"{source.azimuth_deg:+.0f}" for source in localizer.summary().sources)
    print(f"Heard: talk at {azimuths} degrees (+90 is left)." if azimuths else "Heard: nobody.")
    if localizer.head_name != "human":
        print(f"The microphones sound like the head {localizer.head_name}. If that is right, set head to it.")
    pair = "{},{}".format(*channels)
    print("\nUse:")
    if recording is not None:
        print(f"  binaural-loc localize {shlex.quote(recording)} --channels {pair}")
    arguments = [f"device:={device}"] * (recording is None) + [f"channels:=[{pair}]"]
    print(f"  ros2 launch binaural_loc localize.launch.py {shlex.join(arguments)}")
