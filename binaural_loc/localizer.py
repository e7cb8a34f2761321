"""The streaming core: samples in, talkers out."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.blocks import Block, BlockCutter
from binaural_loc.audio.ears import pick_ears
from binaural_loc.audio.health import Health
from binaural_loc.audio.spectra import Seconds
from binaural_loc.errors import InputError
from binaural_loc.heads import Head
from binaural_loc.listener import Listener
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
        head: str | Path | Head | None = None,
        sources: int | None = None,
        **changes: Any,
    ) -> None:
        if sources not in (None, *range(1, MOST_TALKERS + 1)):
            raise InputError(f"sources cannot be {sources!r}: give 1 to {MOST_TALKERS}, or leave it out")
        if head is not None:
            changes["head"] = head.name if isinstance(head, Head) else head
        self.settings = (settings or LocalizerSettings()).changed(**changes)
        self._count = sources and int(sources)
        self._listener = Listener(self.settings.model, head if isinstance(head, Head) else self.settings.head)
        self.period_s = self._listener.model.hop / RATE
        """The time between updates."""
        self._blocks = BlockCutter(sample_rate, self._listener.model.hop)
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
        return self._listener.head.name

    def change(self, **changes: Any) -> None:
        """Change settings that are declared `live`, in mid-stream. If one is refused, none changes."""
        old, self.settings = self.settings, self.settings.retuned(**changes)
        if self.settings.channels != old.channels:  # Nothing that was learned holds for other microphones.
            self._forget()
        self._tracker.memory_s = self.settings.memory_s

    def process(
        self, samples: ArrayLike, orientation_at: OrientationAt | None = None, robot_speaking: bool = False
    ) -> list[Update]:
        """Take (frames, channels) of any length and type, and return the updates that they complete."""
        ears = pick_ears(samples, self._channels, corrupt=np.nan)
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
        problem = self._health.verdict or self._listener.problem
        return Update(self.time_s, () if problem else self._wanted(sources), problem, self._health.warnings)

    def skip(self, seconds: float) -> None:
        """Account for audio that was lost. Talkers keep their ids."""
        self._blocks.skip(seconds)

    def forget_talkers(self) -> None:
        """Drop every track, as when the fixed frame has become another one."""
        self._tracker.forget()

    def reset(self, sample_rate: int | None = None, same_microphones: bool = False) -> None:
        """Start a new stream, perhaps at another rate. Much quicker than making a new `Localizer`.

        With `same_microphones`, what `auto` has learned of the head is kept.
        """
        self._blocks = BlockCutter(self.sample_rate if sample_rate is None else sample_rate, self._listener.model.hop)
        self._tracker = Tracker(self.period_s, self.settings.memory_s, reports_all=bool(self._count))
        self._orientation: Array = np.eye(3)
        self._deaf_until_s = -np.inf
        self._forget(same_microphones)

    def _forget(self, same_microphones: bool = False) -> None:
        self._listener.reset(same_microphones)
        given, found = self.settings.channels, self._listener.head.channels
        self._channels = found if found == given[::-1] else given
        self._tracker.forget()
        self._health, self._seconds = Health(self._listener.balance_db), Seconds()
        self._recaps, self._tracks = RecapSummary(), TrackSummary()
        self._steps, self._usable_s = 0, 0.0

    def _update(self, block: Block, orientation_at: OrientationAt | None) -> Update:
        health, listener, seconds = self._health, self._listener, block.raw.shape[1] / self.sample_rate
        health.check(block.raw, seconds, block.was_corrupt)

        # The model never hears the robot's own voice, so it cannot remember it either.
        if block.end_s - seconds < self._deaf_until_s - 1e-9:
            return Update(block.end_s, (), health.problem or listener.problem, health.warnings)

        # Once a second, check the channels against each other, and the head against what is heard.
        spectra = self._seconds.push(block.samples)
        notice = None if spectra is None else self._review(spectra)
        detections, is_usable = listener.step(block.samples, self._count), health.usable and not listener.problem

        # Keep the evidence for a summary.
        self._steps += 1
        self._usable_s += seconds * is_usable
        if self._steps == listener.model.span:
            self._recap(self._recaps)
            self._steps, self._usable_s = 0, 0.0

        # Follow the talkers in the fixed frame, and report them in the head's.
        if orientation_at and (orientation := orientation_at(block.end_s)) is not None:
            self._orientation = np.array(orientation, float)
        sources = self._tracker.step(block.end_s, detections if is_usable else [], self._orientation)
        if self._tracker.motion.outrun:
            listener.model.fade(self._tracker.motion.still_true)
        self._tracks.add(sources, self._orientation, seconds)
        problem = health.problem or listener.problem
        return Update(block.end_s, () if problem else self._wanted(sources), problem, health.warnings, notice)

    def _review(self, spectra: Array) -> str | None:
        self._health.review(spectra)
        kind = self._listener.head.kind
        notice = self._listener.learn(spectra, self._health.usable)
        if self._listener.head.kind != kind:  # What was found so far has the wrong angles.
            self._tracker.forget()
            self._recaps, self._tracks = RecapSummary(), TrackSummary()
        return notice

    def _recap(self, summary: RecapSummary) -> None:
        if self._usable_s:
            summary.add(self._listener.model.recap(self._count), self._usable_s)

    def _wanted(self, sources: list[Source]) -> tuple[Source, ...]:
        return tuple(source for source in sources if not is_ignored(source, self._orientation, self.settings))
