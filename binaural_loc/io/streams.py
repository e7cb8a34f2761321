"""A sound file or a bag as one stream of messages, each with its role. Audio has the role "audio", and is a `Chunk`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from binaural_loc.audio.chunks import Chunk, ChunkReader
from binaural_loc.audio.pcm import Pcm, needs_info
from binaural_loc.errors import InputError
from binaural_loc.io.sound_files import NO_AUDIO, open_sound_file

Stream = Iterator[tuple[str, Any]]
Complain = Callable[[str], object]


def is_bag(path: str | Path) -> bool:
    return Path(path).is_dir() or Path(path).suffix.lower() in (".mcap", ".db3", ".zstd", ".bag")


def read_recording(path: str, topic: str | None, frame_id: str, complain: Complain) -> Stream:
    return bag_stream(path, topic, frame_id, complain) if is_bag(path) else file_stream(path)


def bag_stream(
    path: str, topic: str | None, frame_id: str, complain: Complain | None = None, truth_topic: str = ""
) -> Stream:
    """As `read_bag`. `frame_id` is the ears' frame, for audio that names none."""
    from binaural_loc.io.bags import read_bag  # Slow to import, and only bags need it.

    info, chunk, reader = None, None, ChunkReader()
    for role, message, recorded_s in read_bag(path, topic, complain, truth_topic):
        if role == "audio_info":
            info = message
        elif role != "audio":
            yield role, message
        elif needs_info(message) and info is None:
            raise InputError("does not say what format its audio has: record the topic audio_info as well")
        else:
            yield role, (chunk := reader.read(message, info, frame_id, recorded_s))
    if chunk is None:
        raise InputError(NO_AUDIO)


def file_stream(path: str) -> Stream:
    """Its stamps start at 0."""
    frames = 0
    with open_sound_file(path) as (rate, pieces):
        for samples in pieces:
            yield "audio", Chunk(Pcm(samples, rate), frames / rate)
            frames += len(samples)
