"""AuralNet's Table 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.evaluation.matching import SECTORS, Tally, sector_errors
from binaural_loc.evaluation.report import Report
from binaural_loc.geometry import to_azimuth_elevation
from binaural_loc.localizer import Localizer
from binaural_loc.models.auralnet import from_sectors
from binaural_loc.models.base import MOST_TALKERS
from binaural_loc.reproduction.cafeteria import ROOMS, SNRS_DB, TALKER_COUNTS, Cafeteria, Trial, on_grid
from binaural_loc.reproduction.settings import AuralNetProtocol
from binaural_loc.reproduction.store import Store, fingerprint
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.training.settings import AuralNetSettings, TrainingSettings
from binaural_loc.training.stored import Contestant, Features, compute_features

VARIANTS: dict[str, dict[str, Any]] = {
    "AuralNet": {},
    "AuralNet-NC": {"branches": "nested"},
    "AuralNet-NH": {"branches": "flat"},
    "AuralNet-RL": {"masked_loss": False},
    "DeepEar": {"encoder": "recurrent", "branches": "split"},
}
FIGURES = ("accuracy", "f1", "azimuth_dae_deg", "elevation_dae_deg")
PUBLISHED = {
    "AuralNet": (94.87, 70.27, 2.92, 3.99),
    "AuralNet-NC": (94.58, 68.17, 3.49, 4.71),
    "AuralNet-NH": (94.58, 68.13, 3.47, 4.57),
    "AuralNet-RL": (94.23, 64.44, 18.95, 19.66),
    "DeepEar": (93.63, 54.59, 8.44, 9.73),
}
"""The means of the paper's Table 1."""
CONDITIONS = list(product(TALKER_COUNTS, SNRS_DB, ROOMS))

Row = dict[str, Any]


@dataclass(frozen=True)
class Data:
    head: Path
    speech: Path
    noise: Path
    test_speech: Path
    test_noise: Path


class Experiment:
    def __init__(self, recipe: dict[str, Any], data: Data, folder: Path, seed: int) -> None:
        self._protocol = AuralNetProtocol().changed(**recipe["protocol"])
        self._training = TrainingSettings().changed(**recipe["training"]).changed(echoes=0)
        self._network = AuralNetSettings().changed(**recipe["network"])
        self._data, self._seed = data, seed
        self._store = Store(folder, data, seed, self._network.azimuth_sectors, self._network.elevation_sectors)
        self._tests = self._store.given(self._protocol.test_scenes)
        self._corpus = cache(lambda speech, noise: Corpus.load([str(data.head)], speech, noise, SceneSettings(), seed))

    def report(self, models: Sequence[str], training: bool) -> Report:
        """`models` are scored as they are, with the head given."""
        prints = [fingerprint(model) for model in models]
        rate = self._protocol.final_learning_rate
        rounds = [self._training.changed(steps=steps, learning_rate=rate) for steps in self._protocol.final_steps]
        runs: list[tuple[str, list[TrainingSettings]]] = [(name, []) for name in VARIANTS]
        runs += [("AuralNet", rounds)] if rounds else []
        results = {}
        for name, further in runs if training else ():
            store = self._tests.given(self._protocol.training_scenes, self._training, self._network, *further)
            kept = store.kept(f"{name}-results", partial(self._trained, name, further))
            said = [from_sectors(one[..., 1:])[one[..., 0] > 0] for one in kept["sectors"]]
            about = {key: int(kept[key]) for key in ("parameters", "steps")}
            results[f"{name}, longer" if further else name] = [about | row for row in self._scored(said, said)]
        for model, key in zip(models, prints, strict=True):
            heard = self._tests.given(key).kept("model", partial(self._listened, model))["directions"]
            # The networks learn that talkers stand on the grid. A model that does not know would lose those on borders.
            said = [one[one.any(1)] for one in heard]
            results[model] = list(self._scored(said, [on_grid(*to_azimuth_elevation(one)) for one in said]))
        return _report(results)

    def _scored(self, said: list[Array], placed: list[Array]) -> Iterator[Row]:
        count = self._protocol.test_scenes
        for number, (talkers, snr_db, rooms) in enumerate(CONDITIONS):
            tally = Tally()
            for n in range(number * count, (number + 1) * count):
                tally.add(talkers, len(said[n]), sector_errors(self._trials[n].directions, said[n], placed[n]))
            values = tally.accuracy(count * SECTORS[0] * SECTORS[1]), tally.f1, *tally.mean_error_deg.tolist()
            yield {"talkers": talkers, "snr_db": snr_db, "rooms": rooms} | dict(zip(FIGURES, values, strict=True))

    @cached_property
    def _trials(self) -> list[Trial]:
        rng = np.random.default_rng([self._seed, 2])
        cafeteria = Cafeteria(self._corpus(self._data.test_speech, self._data.test_noise), rng)
        return [cafeteria.trial(*one, rng) for one in CONDITIONS for _ in range(self._protocol.test_scenes)]

    def _drawn(self, part: int, count: int) -> Features:
        """Part 0 trains. Part 1 validates, with other rooms and voices."""
        rng = np.random.default_rng([self._seed, part])
        cafeteria = Cafeteria(self._corpus(self._data.speech, self._data.noise).split()[part], rng)
        trials = (cafeteria.any_trial(list(ROOMS)[part], rng) for _ in range(count))
        return compute_features(((trial.audio, trial.directions) for trial in trials), count, self._network)

    @cached_property
    def _features(self) -> tuple[Features, Features, Features]:
        counts = self._protocol.training_scenes, self._training.validation_batches * self._training.batch
        training, validation = (
            self._store.given(part, count).kept("features", partial(self._drawn, part, count))
            for part, count in enumerate(counts)
        )
        scenes = [(trial.audio, trial.directions) for trial in self._trials]
        return training, validation, compute_features(scenes, len(scenes), self._network)

    def _trained(self, name: str, further: list[TrainingSettings]) -> dict[str, Array]:
        training, validation, test = self._features
        contestant = Contestant(self._network.changed(**VARIANTS[name]), self._seed)
        runs = self._store.given(self._protocol.training_scenes, self._training, self._network)
        steps = 0
        for number, settings in enumerate((self._training, *further)):
            folder = runs.given(*further[:number]).path(name)
            steps += contestant.train(training, validation, settings, folder, self._seed + number)
        return {
            "sectors": contestant.predict(test),
            "parameters": np.array(contestant.parameters),
            "steps": np.array(steps),
        }

    def _listened(self, model: str) -> dict[str, Array]:
        localizer = Localizer(RATE, model=model, head=str(self._data.head))
        directions = np.zeros((len(self._trials), MOST_TALKERS, 3))
        for found, trial in zip(directions, self._trials, strict=True):
            localizer.reset()
            localizer.process(trial.audio.T / 40)
            for row, source in zip(found, localizer.summary().sources, strict=False):
                row[:] = source.direction
        return {"directions": directions}


def _report(results: dict[str, list[Row]]) -> Report:
    def mean(rows: list[Row], figure: str, key: str = "", value: object = None) -> float:
        """Over conditions, as in the paper. One without a hit has no error to count."""
        return fmean([row[figure] for row in rows if row.get(key) == value and not np.isnan(row[figure])] or [np.nan])

    means: list[list[object]] = [["Model", "Steps", "Accuracy", "F1", "Azimuth DAE", "Elevation DAE"]]
    means += [[name, rows[0].get("steps"), *(mean(rows, one) for one in FIGURES)] for name, rows in results.items()]
    means += [[f"{name}, published", None, *figures] for name, figures in PUBLISHED.items()]
    parts = {f"{count} talking": ("talkers", count) for count in TALKER_COUNTS}
    groups = parts | {f"{snr} dB": ("snr_db", snr) for snr in SNRS_DB} | {rooms: ("rooms", rooms) for rooms in ROOMS}
    f1s = [[name, *(mean(rows, "f1", *group) for group in groups.values())] for name, rows in results.items()]
    rows = [{"model": name} | row for name, rows in results.items() for row in rows]
    columns = ["model", "talkers", "snr_db", "rooms", *FIGURES]
    return Report(
        "AuralNet's Table 1, reproduced",
        {"conditions": rows},
        rows,
        {"Means over the conditions": means, "F1 by talkers, SNR and rooms": [["Model", *groups], *f1s]},
        {"Every condition": [columns, *([row[name] for name in columns] for row in rows)]},
    )
