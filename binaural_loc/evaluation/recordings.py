"""Finds the recordings in a folder, and the truth of each."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from binaural_loc.errors import InputError
from binaural_loc.evaluation.frame_truth import FrameTruth
from binaural_loc.evaluation.settings import EvaluationSettings
from binaural_loc.evaluation.truth import TableTruth, TopicTruth, Truth
from binaural_loc.io.bag_files import is_one_bag
from binaural_loc.io.tables import Row, read_table
from binaural_loc.simulation.sounds import AUDIO

TRUTH_TOPIC = "truth"
_TABLES = (".csv", ".CSV", ".tsv", ".TSV")


class Recordings:
    """A sound file, a bag, or all those below a folder. `truth` is a table, a folder of tables, or empty."""

    def __init__(self, given: str, truth: str) -> None:
        root, self._truth = Path(given).expanduser(), Path(truth).expanduser() if truth else None
        for path in filter(None, (root, self._truth)):
            if not path.exists():
                raise InputError(f"{path} does not exist: check the path")
        self.is_folder = root.is_dir() and not is_one_bag(root)
        self.paths = list(_below(root)) if self.is_folder else [root]
        self._root = root if self.is_folder else root.parent
        if not self.paths:
            raise InputError(f"{root} holds no bags and no {', '.join(AUDIO)} files: name a folder that does")
        if self._truth and self._truth.is_file() and len(self.paths) > 1 and "" in self._by_file:
            raise InputError(
                f"{self._truth} does not say which of {len(self.paths)} recordings each row is of: "
                "add a column named file, or give each recording a table of its own name"
            )

    def key(self, path: Path) -> PurePosixPath:
        """The recording's place below the folder, without its ending. Its table and its enhanced copies share it."""
        relative = PurePosixPath(*path.relative_to(self._root).parts or [path.resolve().name])
        return relative if path.is_dir() else relative.with_suffix("")

    def table(self, path: Path) -> tuple[list[Row], str] | None:
        """The recording's rows and their file's name. None if no truth was given and none lies beside it."""
        key = self.key(path)
        if self._truth and self._truth.is_file():
            return self._rows_of(path, self._by_file, self._truth), str(self._truth)
        for file in ((self._truth or self._root) / f"{key}{suffix}" for suffix in _TABLES):
            if file.is_file():
                by_file = _by_file(file)  # A table of the recording's own name need not name it again.
                return self._rows_of(path, by_file, file) if len(by_file) > 1 else by_file.popitem()[1], str(file)
        if self._truth:
            raise InputError(f"has no table: add {self._truth / key}.csv")
        return None

    def _rows_of(self, path: Path, by_file: dict[str, list[Row]], table: Path) -> list[Row]:
        key = self.key(path)
        for name in (str(key), f"{key}{path.suffix}", key.name, path.name, str(path), ""):
            if name.casefold() in by_file:
                return by_file[name.casefold()]
        raise InputError(f"has no row in {table}: name it in the column file")

    @cached_property
    def _by_file(self) -> dict[str, list[Row]]:
        return _by_file(Path(str(self._truth)))


def _by_file(table: Path) -> dict[str, list[Row]]:
    """The rows by the recording that they name, or all under the empty name."""
    rows: dict[str, list[Row]] = {}
    for row in read_table(table):
        rows.setdefault(row.others.get("file", "").replace("\\", "/").removeprefix("./").casefold(), []).append(row)
    if "" in rows and len(rows) > 1:
        raise InputError(f"{table} names no file in the row at {rows[''][0].start_s:g} s: fill in every row")
    return rows or {"": []}


def _below(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("[!.]*")):
        if is_one_bag(path) or (path.is_file() and path.suffix.lower() in AUDIO):
            yield path
        elif path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):  # A link may lead back up.
            yield from _below(path)


def choose_truth(settings: EvaluationSettings, table: tuple[list[Row], str] | None) -> tuple[Truth, str]:
    """The truth, and the topic that it needs, if any."""
    if settings.truth_frames:
        return FrameTruth(settings.truth_frames), ""
    if table and not settings.truth_topic:
        return TableTruth(*table), ""
    return TopicTruth(topic := settings.truth_topic or TRUTH_TOPIC), topic
