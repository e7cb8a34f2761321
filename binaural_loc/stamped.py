"""The localiser on a robot's clock: stamped chunks in, stamped updates out. Nodes and bags both go through it."""

import math
from collections import deque
from dataclasses import replace

from binaural_loc.audio.backlog import Heard
from binaural_loc.audio.pcm import Pcm
from binaural_loc.localizer import Localizer
from binaural_loc.tracking.pose import HeadPose, Reference
from binaural_loc.tracking.timeline import FORESIGHT_S, JUMP_BACK_S
from binaural_loc.updates import Update

GAP_S = 0.04
"""A chunk that starts this much later than expected follows lost audio. Less is jitter."""
BREAK_S = 60.0
"""A longer gap is a break in the stream, or a clock that was set, rather than lost audio."""
SLEW = 0.2
"""The share of a chunk's jitter that the stamps follow, so that they keep up with a drifting clock."""
LONGEST_WAIT_S = 0.35
"""How long audio waits for a late transform."""


class StampedLocalizer:
    """The `time_s` of its updates is on the clock of the stamps."""

    def __init__(self, localizer: Localizer, pose: HeadPose) -> None:
        self.localizer, self.pose = localizer, pose
        self.lost_s = 0.0
        """How much audio has gone missing so far."""
        self.breaks = 0
        """How often the stream has stopped for long, or its clock has jumped."""
        self.reference: Reference = pose.reference("")
        """How the head's motion is known at present."""
        self._waiting: deque[Heard] = deque()
        self._newest: Heard | None = None
        self._origin_s: float | None = None
        self._skipped_until_s = -math.inf

    def hear(self, pcm: Pcm, stamp_s: float, frame: str, robot_speaking: bool = False) -> list[Update]:
        """Take a chunk whose first sample was at `stamp_s`, or 0 if it has no stamp."""
        if pcm.sample_rate != self.localizer.sample_rate:
            self._restart(pcm.sample_rate)
        if last := self._newest:
            stamp_s = stamp_s or last.end_s
            if stamp_s < last.end_s - JUMP_BACK_S and stamp_s != last.stamp_s:
                self._restart(pcm.sample_rate)
                self.breaks += 1
            elif stamp_s <= last.stamp_s:  # Repeated, or overtaken.
                return []
        self._newest = chunk = Heard(pcm, stamp_s, frame, robot_speaking)
        self._waiting.append(chunk)

        reference = self.pose.reference(frame)
        if reference.description != self.reference.description:
            self.localizer.forget_talkers()
        self.reference = reference
        # Wait for a transform that is late, but not for one that has stopped.
        known_s = reference.newest_s + FORESIGHT_S
        return self._release(known_s if chunk.end_s - known_s < LONGEST_WAIT_S else chunk.end_s)

    def skip_to(self, stamp_s: float) -> None:
        """Leave out the audio before this time, on purpose. It does not count as lost."""
        self._waiting.clear()
        self._skipped_until_s = stamp_s

    def finish(self) -> list[Update]:
        """The updates of audio that is still waiting for a transform."""
        return self._release(math.inf)

    def _restart(self, sample_rate: int) -> None:
        self.localizer.reset(sample_rate, same_microphones=True)
        self._waiting.clear()
        self._newest = self._origin_s = None
        self._skipped_until_s = -math.inf

    def _release(self, until_s: float) -> list[Update]:
        updates = []
        while self._waiting and self._waiting[0].end_s <= until_s:
            updates += self._process(self._waiting.popleft())
        return updates

    def _process(self, chunk: Heard) -> list[Update]:
        stamped_origin_s = chunk.stamp_s - self.localizer.time_s
        origin_s = stamped_origin_s if self._origin_s is None else self._origin_s
        late_s = stamped_origin_s - origin_s
        if late_s > GAP_S:
            # Begin a block with this chunk, so that updates still come the moment that their chunks do.
            time_s, period_s = self.localizer.time_s, self.localizer.period_s
            self.localizer.skip(
                max(round((time_s + late_s) / period_s), math.ceil(time_s / period_s)) * period_s - time_s
            )
            origin_s = chunk.stamp_s - self.localizer.time_s
            if chunk.stamp_s > self._skipped_until_s:
                self.lost_s += late_s if late_s <= BREAK_S else 0.0
                self.breaks += late_s > BREAK_S
        else:
            origin_s += SLEW * max(late_s, -GAP_S)
        self._origin_s = origin_s
        updates = self.localizer.process(
            chunk.pcm.samples, lambda time_s: self.reference.orientation_at(origin_s + time_s), chunk.robot_speaking
        )
        return [replace(update, time_s=origin_s + update.time_s) for update in updates]
