"""Live capture from a sound card, chosen by name."""

import queue
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from binaural_loc.arrays import Array
from binaural_loc.errors import InputError

CHUNK_S = 0.05
"""One chunk an update: each message costs a ROS node about a millisecond."""
_BACKLOG_S = 0.4
_WATCHDOG_S = 2.0


@dataclass(frozen=True)
class Chunk:
    samples: Array
    """(frames, channels)."""
    first_frame: int
    """Counted from the start of capture, dropped frames included."""
    arrival: float
    """When the last sample came in, by `time.monotonic`."""


class Microphone:
    """An open input device. Iterating gives its int16 chunks for ever; a slow reader loses the oldest.

    `name` is any part of the device's name, and empty for the system's default. No other device is ever taken
    in its place. `sample_rate` defaults to the device's own.
    """

    def __init__(self, name: str = "", channel_count: int = 2, sample_rate: int | None = None) -> None:
        sounddevice = _portaudio()
        device = _find(sounddevice, name)
        self.name: str = device["name"]
        self.sample_rate = sample_rate or round(device["default_samplerate"])
        if device["max_input_channels"] < channel_count:
            raise InputError(
                f"the device {self.name!r} has {device['max_input_channels']} of the {channel_count} channels needed: "
                f"choose other channels or another device. {_candidates(sounddevice)}"
            )
        self._frames = 0
        self._chunks: queue.Queue[Chunk] = queue.Queue(round(_BACKLOG_S / CHUNK_S))
        try:
            self._stream = sounddevice.InputStream(
                samplerate=self.sample_rate,
                blocksize=round(CHUNK_S * self.sample_rate),
                device=device["index"],
                channels=channel_count,
                dtype="int16",
                callback=self._keep,
            )
            self._stream.start()
        except sounddevice.PortAudioError as error:
            raise InputError(
                f"the device {self.name!r} does not open with {channel_count} channels at {self.sample_rate} Hz "
                f"({error.args[0]}): close whatever else records from it, or try another rate"
            ) from error

    def __iter__(self) -> Iterator[Chunk]:
        try:
            while True:
                yield self._chunks.get(timeout=_WATCHDOG_S)
        except queue.Empty:  # PortAudio raises nothing when a device goes or its server freezes.
            raise InputError(f"the device {self.name!r} has stopped sending audio: check its cable") from None

    def close(self) -> None:
        self._stream.close()

    def _keep(self, samples: Array, frames: int, _times: Any, _status: Any) -> None:
        if self._chunks.full():
            with suppress(queue.Empty):
                self._chunks.get_nowait()
        self._chunks.put_nowait(Chunk(samples.copy(), self._frames, time.monotonic()))
        self._frames += frames


def _portaudio() -> Any:
    """sounddevice, with a fresh list of devices."""
    try:
        import sounddevice  # Importing it loads PortAudio, which only live capture needs.
    except OSError as error:
        raise InputError(f"{error}: install it with `sudo apt install libportaudio2`") from error
    # PortAudio lists devices only when it starts, and sounddevice has no public way to restart it.
    sounddevice._terminate()
    sounddevice._initialize()
    return sounddevice


def _find(sounddevice: Any, name: str) -> Any:
    try:
        return sounddevice.query_devices(name or None, "input")
    except (ValueError, sounddevice.PortAudioError) as error:
        cause = f"no single input device is named {name!r}" if name else "there is no default input device"
        raise InputError(f"{cause}: plug it in, or name another. {_candidates(sounddevice)}") from error


def _candidates(sounddevice: Any) -> str:
    names = [repr(device["name"]) for device in sounddevice.query_devices() if device["max_input_channels"]]
    return f"Inputs found: {', '.join(names) or 'none'}"
