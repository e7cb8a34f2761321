"""The one way to write a file: whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from binaural_loc.errors import InputError


def check_target(path: Path, overwrite: bool = True) -> None:
    """Refuse a path that cannot take a new file. Call it before long work, so that none is wasted."""
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long.
        if not path.is_file():
            raise InputError(f"{path} is not a plain file: give the name of a file to write")
        if not overwrite:
            raise InputError(f"{path} exists already: give another name, or remove it")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise InputError(f"cannot write in {path.parent}: make that folder, or give another")


@contextmanager
def writing(path: Path, overwrite: bool = True) -> Iterator[BinaryIO]:
    """An open file that becomes `path` once the block has ended well. Until then, an old `path` stays as it is."""
    check_target(path, overwrite)
    target = path.resolve()  # A link keeps pointing at the file.
    partial = target.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        with partial.open("x+b") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        check_target(path, overwrite)
        partial.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror or error}): check the folder and its space") from error
    finally:
        with suppress(OSError):
            partial.unlink()
