"""BiL's error against SNR, and its Table 1."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.evaluation.charts import lines
from binaural_loc.evaluation.report import Report
from binaural_loc.evaluation.single import Answer, curves, lateral_heard, snr_table, summarise
from binaural_loc.heads import load_head
from binaural_loc.models import load_model
from binaural_loc.models.ear_noise import add_ear_noise
from binaural_loc.reproduction.frontal_scenes import FrontalScenes
from binaural_loc.reproduction.settings import BilProtocol
from binaural_loc.reproduction.store import Store, fingerprint
from binaural_loc.simulation.sounds import AUDIO, Sounds, find_files, read_sounds

LISTENERS = {-15.0: 20.0, 15.0: 15.0}
"""The error of the paper's 15 listeners, by SNR."""
PUBLISHED = {"SRP-PHAT": 10.2, "WaveLoc-GTF": 3.0, "WaveLoc-CONV": 2.3, "BiL": 1.2}
"""The paper's Table 1."""


class Experiment:
    def __init__(self, recipe: dict[str, Any], rooms: Sequence[Path], speech: Path, folder: Path, seed: int) -> None:
        self._protocol = BilProtocol().changed(**recipe["protocol"])
        self._paths = [one for room in rooms for one in find_files(room, [".sofa"])]
        self._speech, self._seed = speech, seed
        self._store = Store(folder, self._protocol, self._paths, speech, seed)

    def report(self, models: Sequence[str], head: Path | None) -> Report:
        """With the rooms' own `head`, which WaveLoc was trained on, Table 1 also has `models` that are given it."""
        listeners: dict[str, tuple[Any, ...]] = {"bil, in-ear noise": ("bil", True)}
        listeners |= {name: (name, False) for name in ("bil", "srp", *models)}
        if head:
            load_head(str(head))  # To refuse a bad one before the long part.
            listeners |= {f"{name}, head given": (name, False, head) for name in ("srp", *models)}
        stores = {name: self._store.given(fingerprint(model), *rest) for name, (model, *rest) in listeners.items()}
        noisy, clean = list[Answer](), list[Answer]()
        for name, listener in listeners.items():
            kept = stores[name].kept("model", partial(self._listened, *listener))
            for room, snr_db, *angles in kept["answers"].tolist():
                if math.isfinite(snr_db):
                    noisy.append(Answer(name, snr_db, *angles))
                else:
                    clean.append(Answer(name, self._paths[int(room)].stem, *angles))
        rows = summarise(noisy, "model", "snr_db"), summarise(clean, "model", "room")
        by_snr, by_room = curves(rows[0], "model", "snr_db"), curves(rows[1], "model", "room")
        rooms = list(by_room["bil"])

        def chart(axes: Any) -> None:
            axes.plot(
                list(LISTENERS), list(LISTENERS.values()), "k*", markersize=12, zorder=3, label=" listeners, published"
            )
            lines(by_snr, "SNR, dB", "RMS error, degrees")(axes)

        return Report(
            "BiL, reproduced",
            {"by_snr": rows[0], "by_room": rows[1]},
            [*rows[0], *rows[1]],
            {
                "RMS error in noise, degrees": snr_table(by_snr | {"listeners, published": LISTENERS}),
                "RMS error without noise, degrees": [
                    ["Model", *rooms, "Mean"],
                    *([name, *errors.values(), fmean(errors.values())] for name, errors in by_room.items()),
                    *([f"{name}, published", *[None] * len(rooms), error] for name, error in PUBLISHED.items()),
                ],
            },
            {"Error against SNR": chart},
        )

    @cached_property
    def _rooms(self) -> list[FrontalScenes]:
        speech, rng = Sounds(read_sounds(find_files(self._speech, AUDIO))), np.random.default_rng(self._seed)
        return [FrontalScenes(path, speech, rng) for path in self._paths]

    def _trials(self) -> Iterator[tuple[int, int, float]]:
        """Room, place and SNR."""
        protocol = self._protocol
        for snr_db in [*protocol.snrs_db * protocol.noisy_repeats, *[math.inf] * protocol.clean_repeats]:
            for number, room in enumerate(self._rooms):
                yield from ((number, place, snr_db) for place in range(len(room.laterals_deg)))

    def _listened(self, model: str, ear_noise: bool, head: Path | None = None) -> dict[str, Array]:
        listener, answers = load_model(model, load_head(str(head or "human"))), []
        for trial, (number, place, snr_db) in enumerate(self._trials()):
            if head and math.isfinite(snr_db):
                continue
            room, rng = self._rooms[number], np.random.default_rng([self._seed, trial])
            ears = room.utterance(place, self._protocol.seconds, snr_db, rng)
            heard = lateral_heard(listener, add_ear_noise(ears, rng) if ear_noise else ears)
            answers.append((number, snr_db, room.laterals_deg[place], heard))
        return {"answers": np.array(answers)}
