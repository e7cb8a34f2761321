"""What can still be read from a bag's file that was cut short. `rosbags` refuses such a file whole.

Each function yields (topic, type, time in nanoseconds, data) in the order written, and raises at the damage.
"""

import io
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["Record", "has_log", "salvage", "zstd"]

Record = tuple[str, str, int, bytes]

_MAGIC = b"\x89MCAP0\r\n"
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 3, 4, 5, 6, 15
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
    schemas, channels = dict[int, str](), dict[int, tuple[str, str]]()
    with path.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            raise ValueError("it is no MCAP file")
        for code, body in _records(file):
            if code == _SCHEMA:
                schemas[struct.unpack_from("<H", body)[0]] = _text(body, 2)
            elif code == _CHANNEL:
                key, schema = struct.unpack_from("<HH", body)
                channels[key] = _text(body, 4), schemas.get(schema, "")
            elif code == _MESSAGE:
                key, _, time_ns = struct.unpack_from("<HIQ", body)
                yield *channels[key], time_ns, body[22:]
            elif code == _DATA_END:
                return
    raise EOFError("it ends too soon")


def _records(file: BinaryIO, may_nest: bool = True) -> Iterator[tuple[int, bytes]]:
    """Whole records, those in chunks included, even in a chunk whose end is missing."""
    while len(head := file.read(9)) == 9:
        code, size = struct.unpack("<BQ", head)
        if not code or size > _MOST_BYTES:
            return
        body = file.read(size)
        if code == _CHUNK and may_nest:
            compression = _text(body, 28)
            packed = body[40 + len(compression) :]
            plain = _DECOMPRESSORS[compression]().decompress(packed, _MOST_BYTES) if compression else packed
            yield from _records(io.BytesIO(plain), may_nest=False)
        elif len(body) == size:
            yield code, body


def _text(body: bytes, offset: int) -> str:
    return body[offset + 4 :][: struct.unpack_from("<I", body, offset)[0]].decode()
