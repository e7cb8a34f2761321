"""A stretch of every channel of an input, and what each channel shows by itself."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import soxr

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio import health, levels
from binaural_loc.audio.blocks import check_rate
from binaural_loc.audio.ears import pick_ears
from binaural_loc.audio.pcm import Pcm
from binaural_loc.errors import InputError

MOST_CHANNELS = 32
SHORTEST_S, LONGEST_S = 1, 30
MOST_SAMPLES = 50_000_000
BLOCK_S = 0.05


@dataclass(frozen=True)
class Channel:
    """Levels are in dB of full scale."""

    quiet_db: float
    loud_db: float
    peak_db: float
    is_dead: bool
    copy_of: int | None
    clips: bool
    has_offset: bool


@dataclass(frozen=True)
class Sample:
    raw: Array
    """(channels, frames), as it arrived."""
    rate: int
    was_corrupt: bool = False

    @classmethod
    def of(cls, chunks: Iterable[Pcm], longest_s: float = LONGEST_S) -> "Sample":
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

    def plain_fault(self, channels: tuple[int, ...], among: slice | Array = slice(None)) -> str | None:
        """Silent, dead or duplicated, throughout or for a while, just as a `Localizer` would judge."""
        judge, seen = health.Health(), None
        for block in self.blocks[among]:
            judge.check(block[list(channels)], BLOCK_S)
            seen = seen or (judge.problem if judge.problem != health.SILENT else None)
        return judge.verdict or seen


def read_meters(sample: Sample) -> list[Channel]:
    blocks = sample.blocks
    levels_db = 10 * np.log10((blocks - blocks[..., :1]).var(-1) + 1e-20)
    (quiet_db, loud_db), loudest = np.quantile(levels_db, [0.1, 0.95], 0), np.argsort(levels_db.max(1))[-10:]
    is_dead = (loud_db < loud_db.max() - health.DEAD_DB) | (loud_db < -199)
    clips, has_offset = (
        np.mean([flaw(block) for block in blocks[loudest]], 0) for flaw in (levels.clipped, levels.offset)
    )
    peaks_db, meters = 20 * np.log10(np.abs(sample.raw).max(1) + 1e-10), list[Channel]()
    for number in range(len(sample.raw)):
        originals = [other for other, meter in enumerate(meters) if not meter.is_dead and meter.copy_of is None]
        copied = (other for other in originals if sample.plain_fault((other, number), loudest) == health.DUPLICATED)
        quiet, loud, peak = map(float, (quiet_db[number], loud_db[number], peaks_db[number]))
        flaws = bool(is_dead[number]), next(copied, None), bool(clips[number] > 0.15), bool(has_offset[number] > 0.5)
        meters.append(Channel(quiet, loud, peak, *flaws))
    return meters
