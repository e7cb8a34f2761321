"""One recording or live run: messages and updates in, scores out. The command and the node both go through it."""

import math
from collections import deque
from typing import Any

from binaural_loc.audio.chunks import Chunk
from binaural_loc.audio.ears import pick_ears
from binaural_loc.errors import InputError
from binaural_loc.evaluation.history import History, on_tick
from binaural_loc.evaluation.loudness import Loudness
from binaural_loc.evaluation.scores import RobotState, Scores
from binaural_loc.evaluation.scoring import Scorer
from binaural_loc.evaluation.settings import EvaluationSettings
from binaural_loc.evaluation.truth import Moment, Truth
from binaural_loc.settings import PoseSettings
from binaural_loc.tracking.pose import HEADS_FRAME, HeadPose
from binaural_loc.tracking.rotations import heading
from binaural_loc.tracking.timeline import JUMP_BACK_S
from binaural_loc.updates import Update

PATIENCE_S = 2.0
"""How long an update waits for its truth, so that the order in which they arrive changes nothing."""
LONGEST_PERIOD_S = 0.2


class Session:
    def __init__(
        self, truth: Truth, settings: EvaluationSettings, channels: tuple[int, ...], pose: PoseSettings | None = None
    ) -> None:
        self._pose, self._speaking = HeadPose(pose), History[bool]()
        self._truth, self._scorer, self._channels = truth, Scorer(settings), channels
        self._loudness, self._waiting = Loudness(), deque[Update]()
        self._newest: Chunk | None = None
        self._start_s = self._scored_until_s = 0.0
        self._unknown_s, self._was_known, self.has_jumped = 0.0, False, False
        self.notes: dict[str, None] = {}
        """In the order in which they were first made."""

    @property
    def seconds(self) -> float:
        """From the first audio to the newest."""
        return self._newest.end_s - self._start_s if self._newest else 0.0

    def take(self, role: str, item: Any) -> None:
        """As in a `Stream`."""
        if self.has_jumped:
            return
        now_s = self._newest.end_s if self._newest else 0.0
        if role == "robot_speaking":
            self._speaking.add(now_s, bool(item.data))
        elif role != "audio":
            self._truth.take(role, item)
            if role != "truth":
                self._pose.receive(role, item, now_s)
        elif self._newest is None:
            self._start_s = item.stamp_s
            self._hear(item)
        elif item.stamp_s > self._newest.stamp_s:
            self._hear(item)
        elif item.stamp_s < self._newest.stamp_s - JUMP_BACK_S:
            self.has_jumped = True
            self.notes[f"the audio's stamps jump back after {self.seconds:.1f} s, so the rest was not scored"] = None

    def report(self, update: Update) -> None:
        """Its time is on the clock of the stamps."""
        if self._newest and not self.has_jumped:
            self._waiting.append(update)
            self.notes |= dict.fromkeys(filter(None, (update.problem, *update.warnings)))

    def finish(self) -> Scores:
        if not self._newest:
            raise InputError("no audio arrived: check that audio_stamped and audio_info are published")
        self._score(self._newest.end_s + LONGEST_PERIOD_S, self._newest.frame)
        if not self._scored_until_s:
            raise InputError(f"no directions were reported for {self.seconds:.2f} s of audio: is it long enough?")
        self.notes |= dict.fromkeys(self._truth.check(self._start_s, self.seconds, self._was_known))
        if self._unknown_s > 0.05 * self.seconds:
            self.notes[f"the truth is unknown for {self._unknown_s:.1f} s, which were not scored"] = None
        scores = self._scorer.finish()
        scores.sums["audio_s"] = self.seconds
        if not self._truth.tells_when:
            scores.delays_s, scores.sums["missed_turns"] = [], 0
        return scores

    def _hear(self, chunk: Chunk) -> None:
        self._newest = chunk
        self._loudness.hear(pick_ears(chunk.pcm.samples, self._channels), chunk.pcm.sample_rate, chunk.stamp_s)
        self._score(chunk.stamp_s - PATIENCE_S, chunk.frame)

    def _score(self, until_s: float, frame: str) -> None:
        while self._waiting and self._waiting[0].time_s <= until_s:
            update = self._waiting.popleft()
            moment = Moment(update.time_s, on_tick(update.time_s - self._start_s), frame)
            if (seconds := min(moment.elapsed_s - self._scored_until_s, LONGEST_PERIOD_S)) <= 0:
                continue
            self._scored_until_s = moment.elapsed_s
            if (talkers := self._truth.at(moment)) is None:
                self._unknown_s += seconds
            else:
                self._was_known = True
                snr_db, robot = self._loudness.snr_db(update.time_s), self._robot_at(moment)
                self._scorer.add(moment.elapsed_s, seconds, talkers, update.sources, snr_db, robot)

    def _robot_at(self, moment: Moment) -> RobotState:
        fixed = self._pose.fixed_frame(moment.frame, moment.stamp_s)
        heading_deg = math.nan if fixed == HEADS_FRAME else math.degrees(heading(fixed.orientation_at(moment.stamp_s)))
        speaking = self._speaking.at(moment.stamp_s, math.inf)
        return RobotState(heading_deg, bool(speaking and speaking[1]))
