"""Scores `doa` against the truth, for a bag that it replays or for a live run, and writes the report."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from binaural_loc.audio.chunks import Chunk
from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.errors import InputError
from binaural_loc.evaluation.recordings import Recordings, choose_truth
from binaural_loc.evaluation.report import choose_page, shown
from binaural_loc.evaluation.results import Results
from binaural_loc.evaluation.session import Session
from binaural_loc.evaluation.settings import EvaluationSettings
from binaural_loc.io.bag_files import is_one_bag
from binaural_loc.io.streams import bag_stream
from binaural_loc.io.tables import Row, read_table
from binaural_loc.msg import DoaArray
from binaural_loc.ros.parameters import declare
from binaural_loc.ros.replay.bag_player import BagPlayer
from binaural_loc.ros.replay.remote_localizer import RemoteLocalizer, wait_for
from binaural_loc.ros.runner import Interrupted, Runner, run
from binaural_loc.ros.settings import AudioTopicSettings, FrameSettings
from binaural_loc.ros.topics.audio import AudioSubscriber
from binaural_loc.ros.topics.doa import to_sources
from binaural_loc.ros.topics.pose import subscribe_to_robot
from binaural_loc.ros.topics.qos import ANY_PUBLISHER
from binaural_loc.settings import LocalizerSettings, PoseSettings
from binaural_loc.stamped import LONGEST_WAIT_S
from binaural_loc.updates import Update

_DELIVERY_S = 0.2


class EvaluationNode:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._node, self._log = runner, runner.node, runner.node.get_logger()
        self._settings = settings = declare(self._node, EvaluationSettings)
        self._audio_topic = declare(self._node, AudioTopicSettings).audio_topic
        self._page = choose_page(settings.report, "evaluation")
        truth, self._truth_topic = choose_truth(settings, _table(settings))
        self._localizer = RemoteLocalizer(runner)
        self._used = self._localizer.parameters()
        self._frame_id = self._used.get("frame_id", FrameSettings.frame_id)
        self._pose = PoseSettings(
            **{one.name: self._used.get(one.name, one.default) for one in PoseSettings.describe()}
        )
        channels = tuple(self._used.get("channels", LocalizerSettings.channels))
        self._session = Session(truth, settings, channels, self._pose)
        self._player: BagPlayer | None = None
        self._periods_ms, self._doa_s = Counter[int](), 0.0
        self._node.create_subscription(DoaArray, "doa", self._score, 1000 if settings.bag else ANY_PUBLISHER)

    def replay(self) -> None:
        if not self._used.get("use_sim_time"):  # On the wall clock, it would drop audio that comes this fast.
            raise InputError(f"{self._localizer.name} is not on simulated time: start it with use_sim_time:=true")
        self._player = player = BagPlayer(self._runner, self._localizer, self._audio_topic)
        path, notes, played_s = str(Path(self._settings.bag).expanduser()), self._session.notes, 0.0
        self._log.info(f"replaying {path}")
        try:
            for role, item in bag_stream(
                path, self._settings.topic, self._frame_id, notes.setdefault, self._truth_topic
            ):
                self._session.take(role, item)
                if not self._session.has_jumped:
                    player.play(role, item)
                    played_s += item.end_s - item.stamp_s if role == "audio" else 0
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        player.settle()
        self._runner.spin(_DELIVERY_S)
        for period_ms, _ in self._periods_ms.most_common(1):
            if (answered_s := self._periods_ms.total() * period_ms / 1000) < played_s - LONGEST_WAIT_S - 0.2:
                notes[f"directions came for only {answered_s:.1f} of {played_s:.1f} s of audio"] = None

    def listen(self) -> None:
        node, take = self._node, self._session.take
        AudioSubscriber(node, self._audio_topic, self._hear, self._session.notes.setdefault)
        subscribe_to_robot(node, self._pose, take)
        if self._truth_topic:
            node.create_subscription(DoaArray, self._truth_topic, partial(take, "truth"), ANY_PUBLISHER)
        seconds = self._settings.duration_s
        self._log.info(f"scoring {self._localizer.name} " + (f"for {seconds:g} s" if seconds else "until Ctrl-C"))
        with suppress(Interrupted):
            wait_for(self._runner, lambda: self._session.seconds >= (seconds or math.inf), math.inf)

    def conclude(self) -> None:
        results, subject = Results(self._settings), self._settings.bag or "a live run"
        scores = self._session.finish()
        results.add(self._used.get("model", self._localizer.name), subject, scores, list(self._session.notes))
        report = results.report(subject, self._used)
        for name, value in (row for table in report.further_tables.values() for row in table[1:]):
            self._log.info(f"{name}: {shown(value)}")
        for note in report.notes:
            self._log.warning(note)
        report.write(self._page)
        self._log.info(f"wrote {self._page.resolve()}, with JSON and CSV beside it")
        if results.missed:
            raise InputError("; ".join(results.missed))

    @property
    def has_bag(self) -> bool:
        return bool(self._settings.bag)

    def _hear(self, chunk: Chunk) -> None:
        self._session.take("audio", replace(chunk, frame=chunk.frame or self._frame_id))

    def _score(self, message: DoaArray) -> None:
        time_s = stamp_seconds(message.header.stamp)
        self._periods_ms[round(1000 * (time_s - self._doa_s))] += 1
        self._doa_s = time_s
        self._session.report(Update(time_s, to_sources(message)))
        if self._player:
            self._player.answered(time_s)


def _table(settings: EvaluationSettings) -> tuple[list[Row], str] | None:
    if not settings.bag:
        return (read_table(Path(settings.truth).expanduser()), settings.truth) if settings.truth else None
    recordings = Recordings(settings.bag, settings.truth)
    if recordings.is_folder or not is_one_bag(recordings.paths[0]):
        raise InputError(f"{settings.bag} is not one bag: for sound files and folders, run binaural-loc evaluate")
    return recordings.table(recordings.paths[0])


def _serve(runner: Runner) -> None:
    node = EvaluationNode(runner)
    try:
        node.replay() if node.has_bag else node.listen()
    except Interrupted:  # Status 0 would pass for a bag that met its limits.
        raise InputError("interrupted, so no report was written") from None
    node.conclude()


def main() -> int:
    return run("evaluation_node", _serve)
