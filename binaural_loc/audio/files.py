"""Read sound files piece by piece."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import soundfile

from binaural_loc.arrays import Array
from binaural_loc.errors import InputError

_CHUNK_SAMPLES = 1 << 16


@contextmanager
def open_sound_file(path: str) -> Iterator[tuple[int, Iterator[Array]]]:
    """A file's sample rate, and its samples in chunks of (frames, channels)."""
    try:
        # libsndfile says only "System error" of a file it cannot open, and guesses formats from names.
        handle = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot be opened ({error.strerror}): check the path") from error
    try:
        with handle, soundfile.SoundFile(handle.fileno(), closefd=False) as sound:
            yield sound.samplerate, _chunks(sound)
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"cannot be read ({error.error_string.rstrip('.')}): give a whole WAV, FLAC or Ogg file"
        ) from error


def _chunks(sound: soundfile.SoundFile) -> Iterator[Array]:
    while len(chunk := sound.read(_CHUNK_SAMPLES // sound.channels, "float32", always_2d=True)):
        yield chunk
