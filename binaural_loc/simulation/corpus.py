"""Everything that scenes are made from."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path
from typing import TypeVar

import numpy as np

from binaural_loc.arrays import RATE
from binaural_loc.heads import load_head
from binaural_loc.simulation.rigs import Rig, generated_rig, measured_rig
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.sounds import AUDIO, Sounds, find_files, read_sounds
from binaural_loc.simulation.synthetic import synthesise

T = TypeVar("T")
R = TypeVar("R")
HELD_OUT = 16
"""One head, speech file and noise in this many is kept for validation."""


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(work, items))


@dataclass(frozen=True)
class Corpus:
    rigs: Sequence[Rig]
    speech: Sounds
    ambience: Sounds
    """Heard only from all sides."""
    noises: Sounds
    synthetic: Sounds

    @classmethod
    def load(cls, heads: Sequence[str], speech: Path, noise: Path, settings: SceneSettings, seed: int) -> "Corpus":
        """`heads` are folders of SOFA files, or anything that `load_head` takes."""
        specs = [
            one for head in heads for one in (find_files(Path(head), [".sofa"]) if Path(head).is_dir() else [head])
        ]
        speech_files, noise_files = find_files(speech, AUDIO), find_files(noise, AUDIO)
        ambient = [path for path in noise_files if "ambient" in str(path.relative_to(noise).parent).lower()]
        others = sorted(set(noise_files) - set(ambient))

        def rng(*key: int) -> np.random.Generator:
            return np.random.default_rng([seed, *key])

        rigs = in_parallel(lambda n: measured_rig(load_head(specs[n]), rng(0, n)), range(len(specs)))
        rigs += in_parallel(lambda n: generated_rig(rng(1, n)), range(settings.generated_heads))
        made_up = in_parallel(lambda n: synthesise(rng(2, n), 4 * RATE), range(settings.synthetic_clips))
        voices, ambience, noises = map(read_sounds, (speech_files, ambient, others))
        return cls(rigs, Sounds(voices), Sounds(ambience or noises), Sounds(noises or made_up), Sounds(made_up))

    def split(self) -> tuple["Corpus", "Corpus"]:
        """For training and for validation. Where there are few of a kind, both get them all."""
        rigs, voices, noises = _split(self.rigs), _split(self.speech.clips), _split(self.noises.clips)
        training, validation = (
            Corpus(rigs[part], Sounds(voices[part]), self.ambience, Sounds(noises[part]), self.synthetic)
            for part in (0, 1)
        )
        return training, validation


def _split(items: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
    if len(items) < HELD_OUT:
        return items, items
    return [item for n, item in enumerate(items, 1) if n % HELD_OUT], items[HELD_OUT - 1 :: HELD_OUT]
