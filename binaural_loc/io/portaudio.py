"""PortAudio, as a program that `device.py` starts and talks to through a socket on standard input.

When a device goes or its server freezes, PortAudio prints, hangs or crashes. Here that harms nothing, and killing the
process always releases the device. It imports nothing from the package, nor numpy, so it is small and starts quickly.
"""

import os
import queue
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

_BACKLOG_CHUNKS = 8


class _Capture:
    """A thread only copies, into a queue that loses its oldest chunk rather than grow.

    It reads in place of being called back, because only a reader can ask how much audio waits behind a chunk. Through
    a sound server that is anything up to a chunk, for as long as the stream lasts, and stamps would be that late.
    """

    def __init__(self, sounddevice: Any, **options: Any) -> None:
        self.chunks: queue.Queue[tuple[bytes, int, float] | None] = queue.Queue(_BACKLOG_CHUNKS)
        stream = sounddevice.RawInputStream(dtype="int16", **options)
        stream.start()
        threading.Thread(target=self._copy, args=[stream, options["blocksize"], options["samplerate"]]).start()

    def _copy(self, stream: Any, size: int, rate: int) -> None:
        frames, arrival = 0, 0.0
        try:
            while True:
                samples, has_overflowed = stream.read(size)
                waiting_s = stream.read_available / rate
                before, arrival = arrival, time.monotonic() - waiting_s
                if has_overflowed and frames:  # The card does not say how much it lost.
                    frames += max(round((arrival - before) * rate) - size, 0)
                self._keep((bytes(samples), frames, arrival))
                frames += size
        finally:
            self._keep(None)

    def _keep(self, chunk: tuple[bytes, int, float] | None) -> None:
        if self.chunks.full():
            with suppress(queue.Empty):
                self.chunks.get_nowait()
        self.chunks.put_nowait(chunk)


def _inputs(sounddevice: Any) -> list[tuple[str, int, int, bool, int]]:
    default = sounddevice.default.device[0]
    return [
        (one["name"], one["max_input_channels"], round(one["default_samplerate"]), index == default, index)
        for index, one in enumerate(sounddevice.query_devices())
        if one["max_input_channels"]
    ]


def _exit_when_closed(connection: Connection) -> None:
    connection.poll(None)
    os._exit(0)


def _serve(connection: Connection) -> None:
    """Send the inputs, and again for each None received. Given a stream's options, send its chunks, then None.

    A failure is sent as text.
    """
    try:
        import sounddevice
    except OSError as error:
        connection.send(f"{error}: install it with `sudo apt install libportaudio2`")
        return
    connection.send(_inputs(sounddevice))
    while (options := connection.recv()) is None:
        # PortAudio lists devices only when it starts, and sounddevice has no public way to restart it.
        sounddevice._terminate()
        sounddevice._initialize()
        connection.send(_inputs(sounddevice))
    threading.Thread(target=_exit_when_closed, args=[connection], daemon=True).start()
    try:
        capture = _Capture(sounddevice, **options)
    except sounddevice.PortAudioError as error:
        connection.send(str(error.args[0]))
        return
    while chunk := capture.chunks.get():
        connection.send(chunk)
    connection.send(None)


if __name__ == "__main__":
    try:
        _serve(Connection(0))
    finally:
        os._exit(0)  # PortAudio's own clean-up can hang.
