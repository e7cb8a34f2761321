"""Sound files, read piece by piece or whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from binaural_loc.arrays import Array
from binaural_loc.audio.ears import pick_ears
from binaural_loc.errors import InputError

LONGEST_WHOLE_S = 600
"""Of a recording that has to be held in memory."""
NO_AUDIO = "holds no audio: record it again"
_PIECE_SAMPLES = 1 << 16
_LONGEST_HEADER = 4096


@contextmanager
def open_sound_file(path: str) -> Iterator[tuple[int, Iterator[Array]]]:
    """A file's sample rate, and its samples in pieces of (frames, channels). There is at least one."""
    try:
        # libsndfile says only "System error" of a file it cannot open, and guesses formats from names.
        handle = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot be opened ({error.strerror}): check the path") from error
    try:
        with handle, soundfile.SoundFile(handle.fileno(), closefd=False) as sound:
            yield sound.samplerate, _pieces(sound, os.fstat(handle.fileno()).st_size)
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"cannot be read ({error.error_string.rstrip('.')}): give a whole WAV, FLAC or Ogg file"
        ) from error


def read_ears(path: str, channels: tuple[int, ...]) -> tuple[Array, int]:
    """Two channels of a whole file, (2, frames), and their rate."""
    pieces, frames = [], 0
    with open_sound_file(path) as (rate, all_channels):
        for piece in all_channels:
            pieces.append(pick_ears(piece, channels))
            if (frames := frames + len(piece)) > LONGEST_WHOLE_S * rate:
                raise InputError(f"is too long: cut it into pieces of at most {LONGEST_WHOLE_S // 60} minutes")
    return np.concatenate(pieces, 1), rate


def _pieces(sound: soundfile.SoundFile, size: int) -> Iterator[Array]:
    is_empty = True
    while len(piece := sound.read(_PIECE_SAMPLES // sound.channels, "float32", always_2d=True)):
        is_empty = False
        yield piece
    if is_empty and size > _LONGEST_HEADER:
        raise InputError(
            "has a header that gives its length as 0, as when the recorder was killed: "
            "mend it with `sox --ignore-length THIS.wav MENDED.wav`"
        )
    if is_empty:
        raise InputError(NO_AUDIO)
