"""Publishes audio from a sound card, or from a file at the pace of one."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.audio.stamps import ClockOffset, SampleClock
from binaural_loc.errors import InputError
from binaural_loc.io.devices import CHUNK_S, InputDevice, Microphone, SoundSystem, find_device
from binaural_loc.io.sound_files import open_sound_file
from binaural_loc.ros.parameters import Tunable
from binaural_loc.ros.runner import Runner, run
from binaural_loc.ros.settings import AudioTopicSettings, CaptureSettings, FrameSettings, ListeningSettings
from binaural_loc.ros.status import Status
from binaural_loc.ros.switch import Switch
from binaural_loc.ros.times import header_at, now_s
from binaural_loc.ros.topics.audio import AudioPublisher
from binaural_loc.settings import Settings

DEMO = Path(__file__).parents[2] / "demo" / "demo.flac"
_RETRY_S = 0.5
_MOMENT_S = 0.001
_DELIVERY_S = 0.5
_CLOCK_JUMP_S = 5.0
_DROPPING = "audio is dropped, because this node gets too little CPU: lighten the load"


class _Released(BaseException):
    """A callback has closed the device."""


class Capture:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._node = runner, runner.node
        self._settings = Tunable(self._node, "capture_node", self._retune)
        self._system: SoundSystem | None = None
        self._rate, self._openings, self._dropped_s = 0, 0, 0.0
        self._status = Status(self._node, describe=self._describe)
        self._switch = Switch(self._node, self._settings[ListeningSettings].start_listening, self._switched)
        self._switched()
        self._publisher = AudioPublisher(self._node, self._settings[AudioTopicSettings].audio_topic)

    def serve(self) -> None:
        if file := self._settings[CaptureSettings].file:
            self._play(str(DEMO) if file == "demo" else file)
            return
        while True:
            self._wait_while_paused()
            openings = self._openings
            self._system = SoundSystem(self._attend)
            try:
                with suppress(_Released):
                    self._record(self._system)
                continue
            except InputError as error:
                self._status.report(str(error))
            finally:
                self._release()
            self._runner.spin(2 * _RETRY_S if openings == self._openings else 0)

    def _record(self, system: SoundSystem) -> None:
        settings = self._settings[CaptureSettings]
        channel_count = max((1, *settings.channels)) + 1
        device = self._wait_for(system, settings.device, channel_count)
        microphone = Microphone(device, channel_count, settings.sample_rate, system)
        rate, clock, offset = microphone.sample_rate, SampleClock(), ClockOffset(partial(now_s, self._node))
        due_s = None
        for chunk in microphone:
            if due_s is None:
                self._node.get_logger().info(f"capturing from {device.name!r} at {rate} Hz")
                self._status.hardware, self._rate, self._openings = device.name, rate, self._openings + 1
                self._status.report(None)
            elif chunk.stamp_s > due_s + 0.5 / rate:
                self._dropped_s += chunk.stamp_s - due_s
                self._status.mishap(_DROPPING)
            due_s = chunk.end_s
            stamp_s = clock.stamp(chunk.stamp_s, chunk.duration_s, microphone.arrival_s)
            self._publish(stamp_s + offset.read_s(), chunk.pcm.samples, rate)
            self._attend()

    def _wait_for(self, system: SoundSystem, name: str, channel_count: int) -> InputDevice:
        while True:
            devices = system.inputs()
            try:
                return find_device(name, devices, channel_count)
            except InputError as error:
                self._status.report(str(error))
                self._attend(_RETRY_S)

    def _play(self, path: str) -> None:
        due_s = math.inf
        for samples, rate in _file_chunks(path, self._settings[CaptureSettings].loop):
            if not self._openings:
                self._node.get_logger().info(f"playing {Path(path).name} once something subscribes")
                self._status.hardware, self._rate, self._openings = Path(path).name, rate, 1
                self._publisher.announce(samples, rate)
                while not self._publisher.is_heard():
                    self._runner.spin(CHUNK_S)
            if not self._switch.is_on or not -_CLOCK_JUMP_S < due_s - now_s(self._node) < CHUNK_S:
                self._wait_while_paused()
                due_s = now_s(self._node)
            stamp_s, due_s = due_s, due_s + len(samples) / rate
            self._runner.spin_until(due_s)
            self._publish(stamp_s, samples, rate)
        self._runner.spin(_DELIVERY_S)

    def _publish(self, stamp_s: float, samples: Array, rate: int) -> None:
        self._publisher.publish(header_at(stamp_s, self._settings[FrameSettings].frame_id), samples, rate)

    def _attend(self, seconds: float = _MOMENT_S) -> None:
        self._runner.spin(seconds)
        if self._system is None:
            raise _Released

    def _wait_while_paused(self) -> None:
        while not self._switch.is_on:
            self._runner.spin(2 * CHUNK_S)

    def _release(self) -> None:
        if self._system:
            self._system.close()
        self._system = None

    def _switched(self) -> None:
        self._release()
        self._status.set_paused(not self._switch.is_on)

    def _retune(self, settings: Settings) -> None:
        if isinstance(settings, CaptureSettings):
            self._release()

    def _describe(self) -> dict[str, object]:
        return {"sample_rate": self._rate, "openings": self._openings, "dropped_s": self._dropped_s}


def _file_chunks(path: str, loop: bool) -> Iterator[tuple[Array, int]]:
    try:
        while True:
            with open_sound_file(path) as (rate, pieces):
                size, rest = math.ceil(CHUNK_S * rate), None
                for piece in pieces:
                    joined = piece if rest is None else np.concatenate([rest, piece])
                    *whole, rest = np.split(joined, range(size, len(joined), size))
                    yield from ((chunk, rate) for chunk in whole)
                if rest is not None:
                    yield rest, rate
            if not loop:
                return
    except InputError as error:
        raise InputError(f"{path} {error}") from error


def main() -> int:
    return run("capture_node", lambda runner: Capture(runner).serve())
