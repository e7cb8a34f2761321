"""Evaluate recordings without ROS."""

import time
from itertools import islice
from pathlib import Path

from binaural_loc.errors import InputError
from binaural_loc.evaluation.recordings import Recordings, choose_truth
from binaural_loc.evaluation.replay import Player
from binaural_loc.evaluation.results import Results
from binaural_loc.evaluation.scores import Scores
from binaural_loc.evaluation.session import Session
from binaural_loc.evaluation.settings import EvaluationSettings
from binaural_loc.evaluation.truth import TableTruth
from binaural_loc.io.streams import bag_stream, file_stream, is_bag
from binaural_loc.localizer import Localizer
from binaural_loc.settings import PoseSettings

BATCH = 100
"""Messages that are read, then localised, then scored. Taking turns at each would empty the processor's caches."""


class Evaluation:
    def __init__(self, recording: str, settings: EvaluationSettings, pose: PoseSettings, frame_id: str) -> None:
        self._recordings = Recordings(recording, settings.truth)
        self._settings, self._pose, self._frame_id = settings, pose, frame_id

    def run(self, localizers: dict[str, Localizer], results: Results) -> None:
        """In a folder, a recording that cannot be used is left out for every model, and the others still count."""
        for path in self._recordings.paths:
            try:
                outcomes = {model: self._scored(path, localizer) for model, localizer in localizers.items()}
            except InputError as error:
                results.failures.append(f"{path}: {error}")
                continue
            for model, (scores, notes) in outcomes.items():
                results.add(model, str(path), scores, notes)
        if not results.totals:
            raise InputError(results.failures[0])

    def _scored(self, path: Path, localizer: Localizer) -> tuple[Scores, list[str]]:
        truth, truth_topic = choose_truth(self._settings, self._recordings.table(path))
        session = Session(truth, self._settings, localizer.settings.channels, self._pose)
        player = Player(localizer, self._pose)
        if is_bag(path):
            items = bag_stream(str(path), self._settings.topic, self._frame_id, session.notes.setdefault, truth_topic)
        elif isinstance(truth, TableTruth):
            items = file_stream(str(path))
        else:
            raise InputError(f"has no table of the truth: give --truth FILE, or add {path.with_suffix('.csv')}")
        cpu_s = 0.0
        while batch := list(islice(items, BATCH)):
            before_s = time.thread_time()
            answers = [player.take(role, item) for role, item in batch]
            cpu_s += time.thread_time() - before_s
            for (role, item), updates in zip(batch, answers, strict=True):
                session.take(role, item)
                for update in updates:
                    session.report(update)
        for update in player.finish():
            session.report(update)
        scores = session.finish()
        scores.sums["cpu_s"] = cpu_s
        return scores, list(session.notes)
