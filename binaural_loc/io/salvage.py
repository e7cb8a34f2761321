"""What can still be read from a bag's file that was cut short. `rosbags` refuses such a file whole.

Each function yields (topic, type, time in nanoseconds, data) in the order written, and raises at the damage.
"""

import io
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

import lz4.frame
from mcap.exceptions import EndOfFile
from mcap.records import Channel, Chunk, DataEnd, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["Record", "has_log", "salvage", "zstd"]

Record = tuple[str, str, int, bytes]

_MOST_BYTES = 2**28
"""Of one record. A greater length is damage."""
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {"zstd": zstd.ZstdDecompressor, "lz4": lz4.frame.LZ4FrameDecompressor}


def salvage(path: Path) -> Iterator[Record]:
    return _from_mcap(path) if path.suffix.lower() == ".mcap" else _from_sqlite(path)


def _from_sqlite(path: Path) -> Iterator[Record]:
    # Immutable, so that nothing is written beside the file; unless the last messages are still in its log.
    mode = "mode=ro" if has_log(path) else "immutable=1"
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as database:
        database.execute("PRAGMA writable_schema=ON")  # Lets a file be shorter than its header says.
        topics = {key: rest for key, *rest in database.execute("SELECT id, name, type FROM topics")}
        for key, time_ns, data in database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id"):
            yield topics[key][0], topics[key][1], time_ns, data


def has_log(path: Path) -> bool:
    """Whether a recorder that was killed has left messages in SQLite's write-ahead log."""
    log = path.with_name(f"{path.name}-wal")
    return log.is_file() and log.stat().st_size > 0


def _from_mcap(path: Path) -> Iterator[Record]:
    types, channels = dict[int, str](), dict[int, Channel]()
    with path.open("rb") as file, suppress(EndOfFile, struct.error):
        for record in _mcap_records(file):
            if isinstance(record, Schema):
                types[record.id] = record.name
            elif isinstance(record, Channel):
                channels[record.id] = record
            elif isinstance(record, Message):
                channel = channels[record.channel_id]
                yield channel.topic, types.get(channel.schema_id, ""), record.log_time, record.data
            elif isinstance(record, DataEnd):
                return
    raise EOFError("it ends too soon")


class _CutFile:
    """Answers the first read past its end with zeros, which makes the library hand over the record that was cut."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._has_ended = file, False

    def read(self, size: int) -> bytes:
        if (data := self._file.read(min(size, _MOST_BYTES))) or self._has_ended:
            return data
        self._has_ended = True
        return bytes(min(size, _MOST_BYTES))


def _mcap_records(file: BinaryIO) -> Iterator[McapRecord]:
    """Chunks are opened here, because the library unpacks only whole ones."""
    for record in StreamReader(
        cast("BinaryIO", _CutFile(file)), emit_chunks=True, record_size_limit=_MOST_BYTES
    ).records:
        if not isinstance(record, Chunk):
            yield record
            continue
        data = record.data
        if record.compression:
            data = _DECOMPRESSORS[record.compression]().decompress(data, _MOST_BYTES)
        with suppress(EndOfFile):
            yield from StreamReader(io.BytesIO(data), True, emit_chunks=True, record_size_limit=_MOST_BYTES).records
