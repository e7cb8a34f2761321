"""Folders of speech and noise, held in memory and cut at random."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soundfile
import soxr

from binaural_loc.arrays import RATE, Array
from binaural_loc.errors import InputError
from binaural_loc.simulation.filters import BLOCK, unit_power

AUDIO = (".wav", ".flac", ".ogg", ".opus", ".mp3")
MOST_HOURS = 20
"""Of one folder: about 4.6 GB of memory."""


def find_files(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """The file itself, or those of these types anywhere below the folder. Hidden files are passed over."""
    paths = [folder] if folder.is_file() else sorted(folder.rglob("[!.]*"))
    found = [path for path in paths if path.suffix.lower() in suffixes and path.is_file()]
    if not found:
        raise InputError(f"{folder} holds no {', '.join(suffixes)} files; name a folder that does")
    return found


def read_sounds(paths: Sequence[Path]) -> list[Array]:
    """The first channel of each file at RATE and unit power."""
    try:
        hours = sum(soundfile.info(path).duration for path in paths) / 3600
        if hours > MOST_HOURS:
            raise InputError(f"the files beside {paths[0]} last {hours:.0f} hours; name at most {MOST_HOURS} hours")
        with ThreadPoolExecutor() as pool:
            return list(pool.map(_read, paths))
    except soundfile.SoundFileError as error:
        raise InputError(f"{error} Remove that file, or save it again as WAV or FLAC") from error


def _read(path: Path) -> Array:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    if not samples[:, 0].any() or not np.isfinite(samples).all():
        raise InputError(f"{path} is empty, silent or damaged; remove it")
    return unit_power(soxr.resample(samples[:, 0] - samples[:, 0].mean(), rate, RATE))


def block_powers(signal: Array) -> Array:
    blocks = signal[: len(signal) // BLOCK * BLOCK].reshape(-1, BLOCK)
    return np.asarray(np.einsum("ij,ij->i", blocks, blocks) / BLOCK)


class Sounds:
    """Recordings at unit power. Long ones are drawn more often, but not in proportion."""

    def __init__(self, clips: Sequence[Array]) -> None:
        self.clips = clips
        self._loud = [np.flatnonzero(block_powers(np.pad(clip, (0, BLOCK))) > 0.2) * BLOCK for clip in clips]
        self._odds = np.cumsum([len(clip) ** 0.5 for clip in clips])

    def pick(self, rng: np.random.Generator) -> int:
        return int(np.searchsorted(self._odds, rng.random() * self._odds[-1]))

    def excerpt(self, rng: np.random.Generator, length: int, speed: float = 1.0, lead: int = 0) -> Array:
        """`length` samples, played at this speed, that are loud about `lead` samples in."""
        index = self.pick(rng)
        loud = self._loud[index]
        start = loud[rng.integers(len(loud))] - lead if len(loud) else 0
        return _played(_cut(self.clips[index], start, length, speed), length, speed)

    def layered(self, rng: np.random.Generator, length: int, speed: float, layers: int, index: int | None) -> Array:
        """The sum of several stretches of one clip or, without an index, of any."""
        clips = [self.clips[self.pick(rng) if index is None else index] for _ in range(layers)]
        cuts = [_cut(clip, int(rng.integers(len(clip))), length, speed) for clip in clips]
        return _played(sum(cuts[1:], cuts[0]), length, speed)


def _cut(clip: Array, start: int, length: int, speed: float) -> Array:
    """Enough of the clip to play for `length` samples, wrapping round its end."""
    needed = int(length * speed) + 8
    cut = clip[start % len(clip) :][:needed]
    return cut if len(cut) == needed else np.concatenate([cut, np.resize(clip[:needed], needed - len(cut))])


def _played(cut: Array, length: int, speed: float) -> Array:
    return np.asarray((cut if speed == 1 else soxr.resample(cut, speed, 1, "QQ"))[:length])
