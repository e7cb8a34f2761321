"""The files of a ROS 2 bag, read one at a time, so that a missing or damaged one costs only its own messages."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from rosbags.rosbag2 import Reader

from binaural_loc.errors import InputError
from binaural_loc.io.salvage import Record, has_log, salvage, zstd
from binaural_loc.io.yaml_text import read_yaml

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_STORAGE = re.compile(r"(.*?)(?:_(0|[1-9]\d*))?\.(?:mcap|db3)(?:\.zstd)?", re.IGNORECASE)


def is_one_bag(path: Path) -> bool:
    """A storage file, or a folder that `ros2 bag record` made. A recorder that is killed writes no metadata."""
    if not path.is_dir():
        return bool(_STORAGE.fullmatch(path.name))
    if not (files := _storage_files(path)):
        return False
    stem, number, _ = files[0]
    is_series = {name for name, *_ in files} == {stem} and (number == 0 or stem == path.resolve().name)
    is_alone = all(other.name.startswith(stem) and other.is_file() for other in path.glob("[!.]*"))
    return (is_series and is_alone) or (path / "metadata.yaml").is_file()


def _storage_files(folder: Path) -> list[tuple[str, int, Path]]:
    """Each file's name before its number, that number, and its path. Of a file and its compressed copy, the file."""
    matches = ((_STORAGE.fullmatch(path.name), path) for path in sorted(folder.glob("[!.]*"), reverse=True))
    found = {(match[1], int(match[2] or -1)): path for match, path in matches if match}
    return sorted((*key, path) for key, path in found.items())


class BagFiles:
    def __init__(self, path: Path, scratch: Path) -> None:
        """Compressed files are unpacked into the folder `scratch`, one at a time."""
        if path.suffix.lower() == ".bag" and path.is_file():
            raise InputError(f"is a ROS 1 bag: convert it with `rosbags-convert --src {path.name} --dst NEW_FOLDER`")
        self._scratch = scratch
        self._unpacked: Path | None = None
        self.damage: dict[str, str] = {}
        """What is wrong with each file that could not be read to its end, by name."""
        self.types: dict[str, str] = {}
        self.counts: dict[str, int] = {}
        """The messages recorded on each topic, if the bag says."""
        self._paths = [path for *_, path in _storage_files(path)] if path.is_dir() else [path]
        if not self._read_metadata(path / "metadata.yaml"):
            if path.is_dir() and not is_one_bag(path):
                raise InputError("cannot be read as a bag (it has no metadata.yaml): name one bag's folder, or a file")
            for file in self._paths:
                self._read_topics(file)

    def messages(self, topics: Collection[str]) -> Iterator[Record]:
        """In the order of the times at which they were recorded."""
        for path in self._paths:
            try:
                for topic, kind, time_ns, data in self._records(self._plain(path), topics):
                    yield topic, kind, time_ns, zstd.decompress(data) if data[:4] == _ZSTD_MAGIC else data
            except Exception as error:  # noqa: BLE001 - A damaged file raises whatever its decoder does.
                self._note(path, error)

    def _read_metadata(self, file: Path) -> bool:
        """False if it is missing or unusable. The storage files say the same, only more slowly."""
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            about = read_yaml(file)["rosbag2_bagfile_information"]
            topics = [(one["topic_metadata"], int(one["message_count"])) for one in about["topics_with_message_count"]]
            paths = [file.parent / PurePath(name).name for name in about["relative_file_paths"]]
            self.types = {str(topic["name"]): str(topic["type"]) for topic, _ in topics}
            self.counts = {str(topic["name"]): count for topic, count in topics}
            self._paths = paths
        return bool(self.types)

    def _read_topics(self, path: Path) -> None:
        try:
            if reader := _opened(file := self._plain(path)):
                self.types |= {one.topic: one.msgtype for one in reader.connections}
                reader.close()
            else:
                for topic, kind, _, _ in salvage(file):
                    self.types[topic] = kind
        except Exception as error:  # noqa: BLE001
            self._note(path, error)

    def _records(self, file: Path, topics: Collection[str]) -> Iterator[Record]:
        if not (reader := _opened(file)):
            yield from (record for record in salvage(file) if record[0] in topics)
            return
        try:
            wanted = [one for one in reader.connections if one.topic in topics]
            for connection, time_ns, data in reader.messages(wanted) if wanted else ():
                yield connection.topic, connection.msgtype, time_ns, data
        finally:
            reader.close()

    def _plain(self, path: Path) -> Path:
        path.stat()  # So that a missing file is called missing.
        if path.suffix.lower() != ".zstd":
            return path
        plain = self._scratch / f"unpacked{Path(path.stem).suffix}"
        if self._unpacked != path:
            self._unpacked = path
            try:
                with plain.open("wb") as file, zstd.open(path) as packed:
                    while piece := packed.read1(2**16):
                        file.write(piece)
            except (EOFError, zstd.ZstdError) as error:
                self._note(path, error)
        return plain

    def _note(self, path: Path, error: Exception) -> None:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split()).rstrip(".") or type(error).__name__
        self.damage.setdefault(path.name, cause)


def _opened(file: Path) -> Reader | None:
    """None for a file that is not whole."""
    with suppress(Exception):
        if not has_log(file):
            reader = Reader(file)
            reader.open()
            return reader
    return None
