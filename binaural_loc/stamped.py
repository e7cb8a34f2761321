"""The localiser on a robot's clock: stamped chunks in, stamped updates out. Nodes and bags both go through it."""

import math
from collections import deque
from dataclasses import replace
from typing import Any

from binaural_loc.audio.chunks import Chunk, Stamper
from binaural_loc.audio.pcm import Pcm
from binaural_loc.localizer import Localizer
from binaural_loc.tracking.pose import HEADS_FRAME, HeadPose
from binaural_loc.tracking.timeline import FORESIGHT_S, JUMP_BACK_S
from binaural_loc.updates import Update

GAP_S = 0.04
"""A chunk that starts this much later than expected follows lost audio. Less is jitter."""
BREAK_S = 60.0
"""A longer gap is a break in the stream, or a clock that was set, rather than lost audio."""
OVERLAP_S = 0.25
"""A chunk that starts this much earlier than expected covers time that other audio has covered already."""
SLEW = 0.2
"""The share of a chunk's jitter that the stamps follow, so that they keep up with a drifting clock."""
LONGEST_WAIT_S = 0.35
"""How long audio waits for a late transform."""
_REVIEW_S = 1.0
_OVERLAPPING = (
    "more audio arrives than its stamps allow, as when two nodes publish on one topic: "
    "leave one publisher, and check that it states the true sample rate"
)
_SPEECH_EXPIRED = (
    "robot_speaking has been true for longer than longest_speech_s, so it is ignored: "
    "publish false when the robot stops, and repeat true during a long speech"
)


class RobotSpeech:
    """What `robot_speaking` says. A `true` runs out, so that a publisher that crashes cannot deafen the robot."""

    def __init__(self, localizer: Localizer) -> None:
        self._localizer = localizer
        self.set(False)

    def set(self, is_speaking: bool) -> None:
        self._is_set, self._lasted_s = is_speaking, 0.0

    @property
    def has_expired(self) -> bool:
        return self._is_set and self._lasted_s > self._localizer.settings.longest_speech_s

    @property
    def is_speaking(self) -> bool:
        return self._is_set and not self.has_expired

    def covers(self, seconds: float) -> bool:
        """Whether the robot speaks in the next chunk, of this length. Call it once for each, as it arrives."""
        is_speaking = self.is_speaking
        self._lasted_s += seconds
        return is_speaking


class StampedLocalizer:
    """The `time_s` of its updates is on the clock of the stamps."""

    def __init__(self, localizer: Localizer, pose: HeadPose) -> None:
        self.localizer, self.pose, self.robot_speech = localizer, pose, RobotSpeech(localizer)
        self.lost_s = 0.0
        """How much audio has gone missing so far."""
        self.breaks = 0
        """How often the stream has stopped for long, or its clock has jumped."""
        self.fixed_frame = HEADS_FRAME
        """The frame that talkers are tracked in at present."""
        self._stamper, self._waiting = Stamper(), deque[Chunk]()
        self._newest: Chunk | None = None
        self._origin_s: float | None = None
        self._skipped_until_s = -math.inf
        self._overlaps = self._unreviewed_s = 0.0
        self._unused_motion = deque[str | None]([None], maxlen=2)

    def receive(self, topic: str, message: Any) -> None:
        """Take a message of robot_speaking, or of one of the topics of `HeadPose.receive`."""
        if topic == "robot_speaking":
            self.robot_speech.set(message.data)
        else:
            self.pose.receive(topic, message, self._newest.end_s if self._newest else 0.0)

    def hear(self, pcm: Pcm, stamp_s: float, frame: str, robot_speaking: bool = False) -> list[Update]:
        """Take a chunk whose first sample was at `stamp_s`, or 0 if it has no stamp."""
        chunk = Chunk(pcm, self._stamper.stamp(pcm, stamp_s), frame, robot_speaking)
        if pcm.sample_rate != self.localizer.sample_rate:
            self._restart(pcm.sample_rate)
        if last := self._newest:
            if chunk.stamp_s < last.end_s - JUMP_BACK_S and chunk.stamp_s != last.stamp_s:
                self._restart(pcm.sample_rate)
                self.breaks, self._overlaps = self.breaks + 1, self._overlaps + 1
            elif chunk.stamp_s <= last.stamp_s:  # Repeated, or overtaken.
                return []
        self._newest = chunk
        self._waiting.append(chunk)
        self._follow_pose(chunk)

        # Wait for a transform that is late, but not for one that has stopped.
        known_s = self.fixed_frame.newest_s + FORESIGHT_S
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

    def _follow_pose(self, chunk: Chunk) -> None:
        old, self.fixed_frame = self.fixed_frame, self.pose.fixed_frame(chunk.frame, chunk.stamp_s)
        if self.fixed_frame != old:
            self.localizer.forget_talkers()
        self._unreviewed_s += chunk.duration_s
        if self._unreviewed_s > _REVIEW_S - 1e-6:
            self._unreviewed_s = 0.0
            self._unused_motion.append(self.pose.unused_motion(chunk.frame, chunk.stamp_s))

    def _release(self, until_s: float) -> list[Update]:
        updates = []
        while self._waiting and self._waiting[0].end_s <= until_s:
            updates += self._process(self._waiting.popleft())
        return updates

    def _process(self, chunk: Chunk) -> list[Update]:
        if (origin_s := self._align(chunk)) is None:
            self._overlaps += 1
            return []
        self._overlaps *= math.exp(-chunk.duration_s)
        updates = self.localizer.process(
            chunk.pcm.samples, lambda time_s: self.fixed_frame.orientation_at(origin_s + time_s), chunk.robot_speaking
        )
        return [self._stamped(update, origin_s) for update in updates]

    def _align(self, chunk: Chunk) -> float | None:
        """The time of the stream's first sample by this chunk's stamp, smoothed. None if the chunk has no place."""
        stamped_origin_s = chunk.stamp_s - self.localizer.time_s
        origin_s = stamped_origin_s if self._origin_s is None else self._origin_s
        late_s = stamped_origin_s - origin_s
        if late_s < -OVERLAP_S:
            return None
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
        return origin_s

    def _stamped(self, update: Update, origin_s: float) -> Update:
        # Unused motion counts once it has been seen twice, since transforms may start a moment after the audio.
        unused = self._unused_motion[-1] if all(self._unused_motion) else None
        warnings = (*update.warnings, *filter(None, (unused, _SPEECH_EXPIRED * self.robot_speech.has_expired)))
        update = replace(update, time_s=origin_s + update.time_s, warnings=warnings)
        return update.with_problem(_OVERLAPPING) if self._overlaps > 3 else update
