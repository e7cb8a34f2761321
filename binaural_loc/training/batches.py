"""Scenes made on the fly. A batch depends on the seed and its number alone, however many workers make it."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset, Sampler

from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.scenes import make_scene
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.training.settings import TrainingSettings
from binaural_loc.training.tasks.base import Batch, Task


class Batches(Dataset[Batch]):
    def __init__(
        self, task: Task, corpus: Corpus, scenes: SceneSettings, training: TrainingSettings, seed: list[int]
    ) -> None:
        self.task, self.corpus, self.seed = task, corpus, seed
        self.turns = [(scenes.changed(seconds=scenes.seconds / n), training.batch * n) for n in training.splits]

    def __getitem__(self, number: int) -> Batch:
        rng = np.random.default_rng([*self.seed, number])
        scenes, size = self.turns[number % len(self.turns)]
        examples = [self.task.example(make_scene(self.corpus, scenes, rng), rng) for _ in range(size)]
        return {name: torch.stack([_compact(name, one[name]) for one in examples]) for name in examples[0]}


def loader(batches: Dataset[Batch], numbers: "Numbers | range", workers: int) -> DataLoader[Batch]:
    return DataLoader(
        batches,
        batch_size=None,
        sampler=numbers,
        num_workers=workers,
        persistent_workers=workers > 0,
        multiprocessing_context="fork" if workers else None,  # so that workers share the corpus
        pin_memory=torch.cuda.is_available(),
    )


def _compact(name: str, values: np.ndarray) -> torch.Tensor:
    """Sound travels in half precision, whose noise lies 66 dB down."""
    tensor = torch.from_numpy(values)
    return tensor.half() if name in {"audio", "direct"} else tensor


class Numbers(Sampler[int]):
    """New batch numbers for each stretch between validations, so that a resumed run goes on where it stopped."""

    def __init__(self, length: int) -> None:
        self.length, self.epoch = length, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.epoch * self.length, (self.epoch + 1) * self.length))
