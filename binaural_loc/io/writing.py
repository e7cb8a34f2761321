"""The one way to write: whole or not at all, and never over something else unasked."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from binaural_loc.errors import InputError


def check_target(path: Path, overwrite: bool = False) -> None:
    """Refuse a path that cannot take a new file. Call it before long work, so that none is wasted."""
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long.
        if not path.is_file():
            raise InputError(f"{path} is not a plain file: give the name of a file to write")
        if not overwrite:
            raise InputError(f"{path} exists already: give another name, or remove it")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise InputError(f"cannot write in {path.parent}: make that folder, or give another")


def check_apart(path: Path, *inputs: str) -> None:
    """Refuse to replace one of a command's inputs, or a file in an input folder, whatever the user has allowed."""
    for given in (Path(one).expanduser() for one in inputs):
        if path.exists() and (path.samefile(given) or path.resolve().is_relative_to(given.resolve())):
            raise InputError(f"{path} is an input of this command: give another name to write to")


@contextmanager
def writing(path: Path, overwrite: bool = False) -> Iterator[BinaryIO]:
    """An open file that becomes `path` once the block has ended well. Until then, an old `path` stays as it is."""
    check_target(path, overwrite)
    target = path.resolve()  # A link keeps pointing at the file.
    partial = target.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        with _explained(path):
            with partial.open("x+b") as file:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            check_target(path, overwrite)
            partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def writing_folder(path: Path) -> Iterator[Path]:
    """A free path, at which to make a folder that becomes `path` once the block has ended well."""
    check_target(path)
    with _explained(path), TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        yield Path(scratch, path.name)
        check_target(path)
        Path(scratch, path.name).rename(path)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror or error}): check the folder and its space") from error
