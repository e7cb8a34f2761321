"""A stretch of every channel of an input, and what each channel shows by itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import soxr

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.blocks import check_rate
from binaural_loc.audio.ears import pick_ears
from binaural_loc.audio.pcm import Pcm
from binaural_loc.errors import InputError
from binaural_loc.health import levels
from binaural_loc.health.findings import Finding
from binaural_loc.health.signals import DEAD_DB, SignalMonitor

MOST_CHANNELS = 32
SHORTEST_S, LONGEST_S = 1, 30
MOST_SAMPLES = 50_000_000
BLOCK_S = 0.05


@dataclass(frozen=True)
class Meter:
    """Levels are in dB of full scale."""

    quiet_db: float
    loud_db: float
    peak_db: float
    is_dead: bool
    copy_of: int | None
    is_mix: bool
    """Whether it is only a sum of other channels."""
    clips: bool
    has_offset: bool

    @property
    def is_microphone(self) -> bool:
        return not (self.is_dead or self.is_mix) and self.copy_of is None


@dataclass(frozen=True)
class Excerpt:
    raw: Array
    """(channels, frames), as it arrived."""
    rate: int
    was_corrupt: bool = False

    @classmethod
    def of(cls, chunks: Iterable[Pcm], longest_s: float = LONGEST_S) -> "Excerpt":
        """The start of a stream, up to any change of its format."""
        pieces, frames, form = list[Array](), 0, (0, 0)
        for chunk in chunks:
            rate, count = chunk.sample_rate, chunk.samples.shape[1]
            if pieces and ((rate, count) != form or frames >= min(longest_s * rate, MOST_SAMPLES / count)):
                break
            check_rate(rate)
            if count > MOST_CHANNELS:
                raise InputError(f"has {count} channels: give at most {MOST_CHANNELS}")
            pieces.append(pick_ears(chunk.samples, tuple(range(count)), np.nan))
            form, frames = (rate, count), frames + len(chunk.samples)
        if not frames or frames < SHORTEST_S * form[0]:
            raise InputError(f"holds less than {SHORTEST_S} s of audio: record someone talking for about 10 s")
        raw = np.concatenate(pieces, 1)
        return cls(np.nan_to_num(raw), form[0], bool(np.isnan(raw).any()))

    @cached_property
    def audio(self) -> Array:
        """At `arrays.RATE`, without any offset."""
        return np.ascontiguousarray(soxr.resample((self.raw.T - self.raw.mean(1)), self.rate, RATE).T)

    @property
    def blocks(self) -> Array:
        """(blocks, channels, frames)."""
        size = round(BLOCK_S * self.rate)
        return self.raw[:, : self.raw.shape[1] // size * size].reshape(len(self.raw), -1, size).swapaxes(0, 1)

    def signal_fault(self, channels: tuple[int, ...], among: slice | Array = slice(None)) -> Finding | None:
        """What a `Localizer` would find wrong with these two channels' blocks, throughout or for a while."""
        monitor, seen = SignalMonitor(), None
        for block in self.blocks[among]:
            monitor.add(block[list(channels)], BLOCK_S)
            seen = seen or (monitor.fault if monitor.fault is not Finding.SILENT else None)
        return monitor.fault_throughout or seen


def read_meters(excerpt: Excerpt) -> list[Meter]:
    blocks = excerpt.blocks
    levels_db = 10 * np.log10((blocks - blocks[..., :1]).var(-1) + 1e-20)
    (quiet_db, loud_db), loudest = np.quantile(levels_db, [0.1, 0.95], 0), np.argsort(levels_db.max(1))[-10:]
    is_dead = (loud_db < loud_db.max() - DEAD_DB) | (loud_db < -199)
    clips, has_offset = (
        np.mean([flaw(block) for block in blocks[loudest]], 0) for flaw in (levels.clipped, levels.offset)
    )
    peaks_db, meters = 20 * np.log10(np.abs(excerpt.raw).max(1) + 1e-10), list[Meter]()
    for number in range(len(excerpt.raw)):
        originals = [other for other, meter in enumerate(meters) if not meter.is_dead and meter.copy_of is None]
        copied = (other for other in originals if excerpt.signal_fault((other, number), loudest) is Finding.DUPLICATED)
        quiet, loud, peak = map(float, (quiet_db[number], loud_db[number], peaks_db[number]))
        flaws = (
            bool(is_dead[number]),
            next(copied, None),
            False,
            bool(clips[number] > 0.15),
            bool(has_offset[number] > 0.5),
        )
        meters.append(Meter(quiet, loud, peak, *flaws))
    distinct = [number for number, meter in enumerate(meters) if not meter.is_dead and meter.copy_of is None]
    for row in _mixes(np.concatenate(blocks[loudest][:, distinct], 1)):
        meters[distinct[row]] = replace(meters[distinct[row]], is_mix=True)
    return meters


def _mixes(audio: Array) -> Iterator[int]:
    """The rows that others add up to. Treble is stressed, because near microphones hear much the same bass."""
    changes = np.diff(audio).astype(float)
    for row in range(len(audio) if len(audio) > 2 else 0):
        others = np.delete(changes, row, 0)
        weights = np.linalg.lstsq(others @ others.T, others @ changes[row], rcond=None)[0]
        if weights.min() > -0.01 and (changes[row] - weights @ others).var() < 1e-3 * changes[row].var():
            yield row
