"""Live capture from a sound card, chosen by name."""

import os
import select
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import numpy as np

from binaural_loc.audio.chunks import Chunk
from binaural_loc.audio.pcm import Pcm
from binaural_loc.errors import InputError

CHUNK_S = 0.05
"""One chunk an update: each message costs a ROS node about a millisecond."""
MOST_OPENED = 32
"""A device is opened with all its channels, up to a sound server's most. Asked for fewer, a server mixes them."""
_BACKLOG_S = 0.4
_WATCHDOG_S = 1.0
_START_S = 5.0
_GLANCE_S = 0.1


@dataclass(frozen=True)
class InputDevice:
    name: str
    channel_count: int
    sample_rate: int
    is_default: bool
    index: int
    """PortAudio's number for it, which holds only until something is plugged in or out."""


class SoundSystem:
    """PortAudio's process. It serves any number of searches and then one `Microphone`.

    `meanwhile` is called again and again during every wait, and may end the wait by raising.
    """

    def __init__(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        self._meanwhile, self._has_listed = meanwhile, False
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, Path(__file__).with_name("portaudio.py")],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={"PIPEWIRE_PROPS": "{ stream.dont-remix=true }", **os.environ},  # Raw channels, in their order.
                start_new_session=True,  # Ctrl-C is for the caller to handle.
            )

    def inputs(self) -> list[InputDevice]:
        """The devices that are there now."""
        if self._has_listed:
            self.send(None)
        self._has_listed = True
        answer = self.receive(2 * _START_S)
        if not isinstance(answer, list):
            raise InputError(answer or "the sound system does not answer: restart PulseAudio or PipeWire")
        return [InputDevice(*fields) for fields in answer]

    def send(self, request: dict[str, int] | None) -> None:
        with suppress(ConnectionError):  # `receive` will tell.
            self._connection.send(request)

    def receive(self, patience_s: float) -> Any:
        """The next answer, or None if the process is stuck or has ended."""
        for _ in range(round(patience_s / _GLANCE_S)):  # Counted, so that a stall of the whole computer is no fault.
            if select.select([self._connection], [], [], _GLANCE_S)[0]:
                with suppress(EOFError, OSError):
                    return self._connection.recv()
                break
            self._meanwhile()
        return None

    def close(self) -> None:
        self._process.kill()
        with suppress(subprocess.TimeoutExpired):  # A driver can hold on to it.
            self._process.wait(_WATCHDOG_S)
        self._connection.close()


def input_devices() -> list[InputDevice]:
    with closing(SoundSystem()) as system:
        return system.inputs()


def find_device(name: str, devices: list[InputDevice] | None = None, channel_count: int = 1) -> InputDevice:
    """The one input with that name, or with it as a part; if it is empty, the default. Never another."""
    devices = input_devices() if devices is None else devices
    candidates = f"Inputs found: {', '.join(repr(device.name) for device in devices) or 'none'}"
    wanted = name.strip().casefold()
    if wanted:
        found = [device for device in devices if wanted == device.name.casefold()]
        found = found or [device for device in devices if wanted in device.name.casefold()]
    else:
        found = [device for device in devices if device.is_default]
    if len(found) != 1:
        cause = f"no single input device is named {name!r}" if wanted else "there is no default input device"
        raise InputError(f"{cause}: plug it in, or name another. {candidates}")
    (device,) = found
    if device.channel_count < channel_count:
        raise InputError(
            f"the device {device.name!r} has {device.channel_count} of the {channel_count} channels needed: "
            f"choose other channels or another device. {candidates}"
        )
    return device


class Microphone:
    """An open input device. Iterating gives its int16 chunks for ever; a slow reader loses the oldest.

    Their stamps count from the start of capture, by the samples. `arrival_s` is when the newest came in, by
    `time.monotonic`.

    `name` is as for `find_device`, or a device that `system` has just listed. `sample_rate` defaults to the device's.
    """

    def __init__(
        self,
        name: str | InputDevice = "",
        channel_count: int = 2,
        sample_rate: int | None = None,
        system: SoundSystem | None = None,
    ) -> None:
        self._system, self._channel_count = system or SoundSystem(), channel_count
        try:
            device = find_device(name, self._system.inputs(), channel_count) if isinstance(name, str) else name
            self.name, self.sample_rate = device.name, sample_rate or device.sample_rate
            self._opened_count = max(min(device.channel_count, MOST_OPENED), channel_count)
            self._first = self._open(device.index)
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[Chunk]:
        while answer := self._first or self._system.receive(_WATCHDOG_S):
            self._first = None
            data, first_frame, self.arrival_s = answer
            if time.monotonic() - self.arrival_s < _BACKLOG_S:
                samples = np.frombuffer(data, np.int16).reshape(-1, self._opened_count)[:, : self._channel_count]
                yield Chunk(Pcm(samples.copy(), self.sample_rate), first_frame / self.sample_rate)
        raise InputError(f"the device {self.name!r} has stopped sending audio: check its cable")

    def close(self) -> None:
        """Release the device, at once."""
        self._system.close()

    def _open(self, index: int) -> Any:
        rate, count = self.sample_rate, self._opened_count
        self._system.send({"device": index, "channels": count, "samplerate": rate, "blocksize": round(CHUNK_S * rate)})
        answer = self._system.receive(_START_S)
        if isinstance(answer, str):
            raise InputError(
                f"the device {self.name!r} does not open with {count} channels at {rate} Hz ({answer}): "
                "close whatever else records from it, or try another rate"
            )
        return answer
