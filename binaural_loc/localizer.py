"""The streaming core: samples in, talkers out."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.blocks import Block, BlockCutter
from binaural_loc.audio.ears import pick_ears
from binaural_loc.audio.health import Health
from binaural_loc.errors import InputError
from binaural_loc.heads import Head, load_head
from binaural_loc.models import load_model
from binaural_loc.models.base import MOST_TALKERS
from binaural_loc.settings import LocalizerSettings
from binaural_loc.summary import RecapSummary, TrackSummary
from binaural_loc.tracking.ignoring import is_ignored
from binaural_loc.tracking.tracker import Tracker
from binaural_loc.updates import Source, Update

OrientationAt = Callable[[float], Array | None]
"""Gives the rotation matrix from the head's frame to a fixed one at a time in the stream, or None for no news."""


class Localizer:
    """Finds the talkers in a stream of samples, and follows them.

    Keyword arguments such as `model`, `head` and `channels` change `settings`; `head` may also be a loaded `Head`.
    With `sources`, the number of talkers is known, and exactly that many are reported, however faint.
    """

    def __init__(
        self,
        sample_rate: int,
        settings: LocalizerSettings | None = None,
        *,
        head: str | Head | None = None,
        sources: int | None = None,
        **changes: Any,
    ) -> None:
        if sources not in (None, *range(1, MOST_TALKERS + 1)):
            raise InputError(f"sources cannot be {sources!r}: give 1 to {MOST_TALKERS}, or leave it out")
        if head is not None:
            changes["head"] = head.name if isinstance(head, Head) else head
        self.settings = (settings or LocalizerSettings()).changed(**changes)
        self._count = sources and int(sources)
        self._model = load_model(self.settings.model, head if isinstance(head, Head) else load_head(self.settings.head))
        self.period_s = self._model.hop / RATE
        """The time between updates."""
        self._blocks = BlockCutter(sample_rate, self._model.hop)
        self.reset()

    @property
    def sample_rate(self) -> int:
        return self._blocks.rate

    @property
    def time_s(self) -> float:
        """The time of the newest sample."""
        return self._blocks.time_s

    @property
    def head_name(self) -> str:
        """The head now in use, as the setting that would select it."""
        return self.settings.head

    def change(self, **changes: Any) -> None:
        """Change settings that are declared `live`, in mid-stream. If one is refused, none changes."""
        self.settings = self.settings.retuned(**changes)
        self._tracker._memory_s = self.settings.memory_s

    def process(
        self, samples: ArrayLike, orientation_at: OrientationAt | None = None, robot_speaking: bool = False
    ) -> list[Update]:
        """Take (frames, channels) of any length and type, and return the updates that they complete."""
        ears = pick_ears(samples, self.settings.channels)
        if robot_speaking:
            self._deaf_until_s = self.time_s + ears.shape[1] / self.sample_rate + self.settings.speaking_tail_s
        return [self._update(block, orientation_at) for block in self._blocks.push(ears)]

    def summary(self) -> Update:
        """One answer for everything since `reset`, as the head points now. A begun block is completed with silence."""
        for block in self._blocks.flush():
            self._update(block, None)
        if self._tracks.has_turned:
            sources = self._tracks.sources(self._count, self._orientation)
        else:
            self._recap(recaps := deepcopy(self._recaps))
            sources = recaps.sources(self._count)
        return Update(self.time_s, self._wanted(sources), self._health.verdict)

    def skip(self, seconds: float) -> None:
        """Account for audio that was lost. Talkers keep their ids."""
        self._blocks.skip(seconds)

    def forget_talkers(self) -> None:
        """Drop every track, as when the fixed frame has become another one."""
        self._tracker.forget()

    def reset(self, sample_rate: int | None = None) -> None:
        """Start a new stream, perhaps at another rate. Much quicker than making a new `Localizer`."""
        self._blocks = BlockCutter(self.sample_rate if sample_rate is None else sample_rate, self._model.hop)
        self._model.reset()
        self._health = Health()
        self._tracker = Tracker(self.period_s, self.settings.memory_s, reports_all=bool(self._count))
        self._recaps, self._tracks = RecapSummary(), TrackSummary()
        self._orientation: Array = np.eye(3)
        self._deaf_until_s = -np.inf
        self._steps, self._usable_s = 0, 0.0

    def _update(self, block: Block, orientation_at: OrientationAt | None) -> Update:
        seconds = block.raw.shape[1] / self.sample_rate
        self._health.check(block.raw, seconds)

        # The model never hears the robot's own voice, so it cannot remember it either.
        if block.end_s - seconds < self._deaf_until_s - 1e-9:
            return Update(block.end_s, (), self._health.problem)
        detections = self._model.step(block.samples, self._count)

        # Keep the evidence for a summary.
        self._steps += 1
        self._usable_s += seconds * self._health.usable
        if self._steps == self._model.span:
            self._recap(self._recaps)
            self._steps, self._usable_s = 0, 0.0

        # Follow the talkers in the fixed frame, and report them in the head's.
        if orientation_at and (orientation := orientation_at(block.end_s)) is not None:
            self._orientation = np.array(orientation, float)
        sources = self._tracker.step(block.end_s, detections if self._health.usable else [], self._orientation)
        if self._tracker.motion.outrun:
            self._model.fade(self._tracker.motion.still_true)
        self._tracks.add(sources, self._orientation, seconds)
        return Update(block.end_s, self._wanted(sources), self._health.problem)

    def _recap(self, summary: RecapSummary) -> None:
        if self._usable_s:
            summary.add(self._model.recap(self._count), self._usable_s)

    def _wanted(self, sources: list[Source]) -> tuple[Source, ...]:
        return tuple(source for source in sources if not is_ignored(source, self._orientation, self.settings))
