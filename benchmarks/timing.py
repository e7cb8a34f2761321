"""What the parts of speed.py share: their input, and how they time."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.scenes import make_scene
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.sounds import find_files

SECONDS = 10
TWO_TALKERS = SceneSettings(
    seconds=SECONDS,
    talker_odds=(0, 0, 1),
    together_share=1,
    level_spread_db=0,
    apart_deg=30,
    t60_s=(0.4, 0.4),
    snr_db=(15, 15),
    sources_share=0,
    flaws_share=0,
)


class Material:
    def __init__(self, heads: Path, speech: Path, noise: Path) -> None:
        self.sofa, self.speech, self.noise = str(find_files(heads, [".sofa"])[0]), speech, noise
        self.corpus = Corpus.load([self.sofa], speech, noise, TWO_TALKERS.changed(generated_heads=20), 0)
        self.scene = make_scene(replace(self.corpus, rigs=self.corpus.rigs[:1]), TWO_TALKERS, np.random.default_rng(0))
        self.audio: Array = np.ascontiguousarray(self.scene.audio.T / 40)
        """Two who talk all the time, (frames, 2)."""


def cpu_s(works: Iterable[Callable[[], object]], rounds: int) -> Array:
    """CPU seconds, (rounds, works). The works take turns, so that a busy spell falls on them all."""
    works = list(works)
    times = np.zeros((rounds, len(works)))
    for turn, number in np.ndindex(times.shape):
        start = time.process_time()
        works[number]()
        times[turn, number] = time.process_time() - start
    return times
