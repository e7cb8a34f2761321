"""Publishes audio from a sound card, or from a file at the pace of one."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.audio.device import CHUNK_S, Microphone
from binaural_loc.audio.files import open_sound_file
from binaural_loc.audio.stamps import SampleClock
from binaural_loc.errors import InputError
from binaural_loc.ros.audio_topics import AudioPublisher
from binaural_loc.ros.parameters import declare
from binaural_loc.ros.runner import Runner, run
from binaural_loc.ros.settings import CaptureSettings, FrameSettings
from binaural_loc.ros.status import Status
from binaural_loc.ros.times import header_at, now_s

DEMO = Path(__file__).parents[1] / "demo" / "demo.flac"
_RETRY_S = 0.5
_DELIVERY_S = 0.5


class Capture:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._node = runner, runner.node
        self._settings = declare(self._node, CaptureSettings)
        self._frame_id = declare(self._node, FrameSettings).frame_id
        self._status = Status(self._node)
        self._publisher = AudioPublisher(self._node)

    def serve(self) -> None:
        if self._settings.file:
            self._play(str(DEMO) if self._settings.file == "demo" else self._settings.file)
            return
        channel_count = max((1, *self._settings.channels)) + 1
        while True:
            with ExitStack() as stack:
                try:
                    microphone = Microphone(self._settings.device, channel_count, self._settings.sample_rate)
                    self._record(stack.enter_context(closing(microphone)))
                except InputError as error:  # Told before the device is closed, which waits for a frozen server.
                    self._status.report(str(error))
                    self._runner.spin(_RETRY_S)

    def _record(self, microphone: Microphone) -> None:
        rate, clock = microphone.sample_rate, SampleClock()
        self._node.get_logger().info(f"capturing from {microphone.name!r} at {rate} Hz")
        for chunk in microphone:
            arrival_s = now_s(self._node) - (time.monotonic() - chunk.arrival)
            stamp_s = clock.stamp(chunk.first_frame / rate, len(chunk.samples) / rate, arrival_s)
            self._publisher.publish(header_at(stamp_s, self._frame_id), chunk.samples, rate)
            self._status.report(None)
            self._runner.spin(0)

    def _play(self, path: str) -> None:
        due_s = None
        for samples, rate in _file_chunks(path, self._settings.loop):
            if due_s is None:
                self._node.get_logger().info(f"playing {Path(path).name} once something subscribes")
                while not self._publisher.is_heard():
                    self._runner.spin(CHUNK_S)
                due_s = now_s(self._node)
            header = header_at(due_s, self._frame_id)
            due_s += len(samples) / rate
            self._runner.spin_until(due_s)
            self._publisher.publish(header, samples, rate)
        self._runner.spin(_DELIVERY_S)


def _file_chunks(path: str, loop: bool) -> Iterator[tuple[Array, int]]:
    try:
        while True:
            with open_sound_file(path) as (rate, pieces):
                size, rest = math.ceil(CHUNK_S * rate), None
                for piece in pieces:
                    joined = piece if rest is None else np.concatenate([rest, piece])
                    *whole, rest = np.split(joined, range(size, len(joined), size))
                    yield from ((chunk, rate) for chunk in whole)
                if rest is None:
                    raise InputError("holds no audio: give another file")
                yield rest, rate
            if not loop:
                return
    except InputError as error:
        raise InputError(f"{path} {error}") from error


def main() -> int:
    return run("capture_node", lambda runner: Capture(runner).serve())
