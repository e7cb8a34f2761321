"""The streaming core: samples in, talkers out."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.blocks import Block, BlockCutter
from binaural_loc.audio.ears import pick_ears
from binaural_loc.errors import InputError
from binaural_loc.heads import Head
from binaural_loc.health.monitor import ChannelMonitor, Health
from binaural_loc.models.base import MOST_TALKERS
from binaural_loc.models.detector import Detector
from binaural_loc.settings import LocalizerSettings
from binaural_loc.tracking.ignoring import is_ignored
from binaural_loc.tracking.motion import Motion
from binaural_loc.tracking.summary import Summary, as_source
from binaural_loc.tracking.tracker import Tracker
from binaural_loc.updates import Source, Talker, Update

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
        self._detector = Detector(
            self.settings.model, head if isinstance(head, Head) else self.settings.head, self._count
        )
        self.period_s = self._detector.model.hop / RATE
        """The time between updates."""
        self._blocks = BlockCutter(sample_rate, self._detector.model.hop)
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
        return self._detector.head.name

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
            self._blocks.muted_until_s = self.time_s + ears.shape[1] / self.sample_rate + self.settings.speaking_tail_s
        return self._run(self._blocks.push(ears), orientation_at)

    def _run(self, blocks: Iterable[Block], orientation_at: OrientationAt | None) -> list[Update]:
        updates = [self._update(block, orientation_at) for block in blocks]
        for update in updates:
            self._summary.add(update)
        return updates

    def _update(self, block: Block, orientation_at: OrientationAt | None) -> Update:
        # Check that the two channels can carry a direction.
        health = self._monitor.check(block)
        # Learn what lies between the microphones.
        notice = self._adapt_head(health)
        # Find the voices, in the head's frame.
        detections = self._detector.detect(block, health, self._motion.retention)
        # Find where the head points.
        self._motion.step(block.end_s, orientation_at(block.end_s) if orientation_at else None)
        # Give each voice an id, and a place in the fixed frame.
        talkers = self._tracker.track(block.end_s, detections, self._motion)
        return self._report(block, health, talkers, notice)

    def summary(self) -> Update:
        """One answer for everything since `reset`, as the head points now. A begun block is completed with silence."""
        self._run(self._blocks.flush(), None)
        sources = self._summary.sources(self._count)
        # A clip that the model remembers whole is better judged at once than from its updates.
        if sources and not self._summary.has_turned and (recap := self._detector.recap()):
            sources = [as_source(identity, detection) for identity, detection in enumerate(recap, 1)]
        warnings = tuple(warning.value for warning in self._monitor.warnings)
        whole = Update(self.time_s, self._without_ignored(sources), warnings=warnings)
        fault = self._monitor.fault_throughout
        return whole.with_problem(fault.value if fault else self._detector.problem)

    def skip(self, seconds: float) -> None:
        """Account for audio that was lost. Talkers keep their ids."""
        self._blocks.skip(seconds)

    def forget_talkers(self) -> None:
        """Drop every track, as when the fixed frame has become another one."""
        self._tracker.forget()
        self._motion.restart()

    def reset(self, sample_rate: int | None = None, same_microphones: bool = False) -> None:
        """Start a new stream, perhaps at another rate. Much quicker than making a new `Localizer`.

        With `same_microphones`, what `auto` has learned of the head is kept.
        """
        self._blocks = BlockCutter(self.sample_rate if sample_rate is None else sample_rate, self._detector.model.hop)
        self._motion, self._tracker = Motion(self.period_s), Tracker(self.settings.memory_s, bool(self._count))
        self._forget(same_microphones)

    def _forget(self, same_microphones: bool = False) -> None:
        self._detector.reset(same_microphones)
        given, found = self.settings.channels, self._detector.head.channels
        self._channels = found if found == given[::-1] else given
        self._monitor, self._summary = ChannelMonitor(self._detector.balance_db), Summary(self.period_s)
        self.forget_talkers()

    def _adapt_head(self, health: Health) -> str | None:
        if not (old := self._detector.adapt(health)):
            return None
        head = self._detector.head
        if head.kind != old.kind:  # The tracks have the wrong angles.
            self.forget_talkers()
        return (
            f"the microphones sound like the head {head.name}, which is used from now on: "
            "set head to it to skip the wait"
        )

    def _report(self, block: Block, health: Health, talkers: tuple[Talker, ...], notice: str | None) -> Update:
        sources = self._without_ignored(one.source for one in talkers if one.is_speaking and not block.is_muted)
        warnings = tuple(warning.value for warning in health.warnings)
        update = Update(
            block.end_s, sources, None, warnings, notice, talkers, self._motion.orientation, self._detector.head.kind
        )
        return update.with_problem(health.fault.value if health.fault else self._detector.problem)

    def _without_ignored(self, sources: Iterable[Source]) -> tuple[Source, ...]:
        return tuple(one for one in sources if not is_ignored(one, self._motion.orientation, self.settings))
