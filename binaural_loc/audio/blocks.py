"""Cut a stream into a model's blocks, the same ones however it arrives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio import HIGHEST_RATE, LOWEST_RATE
from binaural_loc.audio.resampling import Resampler
from binaural_loc.errors import InputError


def check_rate(rate: float) -> None:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise InputError(f"the sample rate is {rate!r}: use audio from {LOWEST_RATE} to {HIGHEST_RATE} Hz")


@dataclass(frozen=True)
class Block:
    end_s: float
    raw: Array
    """The two ears as they arrived."""
    samples: Array
    """The two ears at `arrays.RATE`."""
    reference: Array | None
    """What the loudspeaker played meanwhile, at the same rate, if the stream has such a channel."""
    duration_s: float
    was_corrupt: bool
    """Whether any sample was NaN. Those are zeros now."""
    is_muted: bool
    """Whether the block holds the robot's own speech, and is not to be listened to."""


class BlockCutter:
    def __init__(self, rate: float, hop: int, has_reference: bool = False) -> None:
        check_rate(rate)
        self.rate, self._hop = round(rate), hop
        self._resampler = Resampler(self.rate, hop)
        length = self._resampler.history + self._resampler.frames_before(1)
        self._buffer = np.zeros((2 + has_reference, length), np.float32)
        self.muted_until_s = -math.inf
        """Blocks that start before this time are muted."""
        self._block = 0
        self._frames = 0

    @property
    def time_s(self) -> float:
        """The time of the newest sample."""
        return self._frames / self.rate

    def push(self, rows: Array) -> Iterator[Block]:
        """The blocks that these samples complete. The rows are the left ear, the right ear and any reference."""
        while rows.shape[1]:
            start, end = self._bounds()
            count = min((end if self._frames >= start else start) - self._frames, rows.shape[1])
            if self._frames >= start:  # Otherwise `flush` has already sent these frames' block.
                at = self._resampler.history + self._frames - start
                self._buffer[:, at : at + count] = rows[:, :count]
            self._frames += count
            rows = rows[:, count:]
            if self._frames == end:
                yield self._cut()

    def flush(self) -> Iterator[Block]:
        """The block that has begun, if any, filled up with silence."""
        if self._frames > self._bounds()[0]:
            yield self._cut()

    def skip(self, seconds: float) -> None:
        """Move on by a stretch that was lost."""
        self._frames += round(seconds * self.rate)
        block = self._frames * RATE // (self._hop * self.rate)
        if block > self._block:
            self._block = block
            self._buffer[:] = 0

    def _bounds(self) -> tuple[int, int]:
        return self._resampler.frames_before(self._block), self._resampler.frames_before(self._block + 1)

    def _cut(self) -> Block:
        (start, end), history, frames = self._bounds(), self._resampler.history, self._buffer
        if was_corrupt := math.isnan(np.vdot(frames, frames)):
            np.nan_to_num(frames, copy=False)
        self._buffer = np.zeros_like(frames)
        self._buffer[:, :history] = frames[:, end - start : end - start + history]
        samples = self._resampler(frames, self._block)
        self._block += 1
        return Block(
            end_s=self.time_s,
            raw=frames[:2, history : history + self._frames - start],
            samples=samples[:2],
            reference=samples[2] if len(samples) > 2 else None,
            duration_s=(self._frames - start) / self.rate,
            was_corrupt=was_corrupt,
            is_muted=start / self.rate < self.muted_until_s - 1e-9,
        )
