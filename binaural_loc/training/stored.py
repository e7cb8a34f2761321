"""Train AuralNet and its variants on features that were computed once."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import Dataset

from binaural_loc.arrays import Array
from binaural_loc.training.loop import Learner
from binaural_loc.training.networks.auralnet import AuralNetwork, describe
from binaural_loc.training.run import learn, make_trainer
from binaural_loc.training.settings import AuralNetSettings, TrainingSettings
from binaural_loc.training.tasks.auralnet import AuralNetTask, sector_truth
from binaural_loc.training.tasks.base import Batch

Features = dict[str, Array]


def compute_features(scenes: Iterable[tuple[Array, Array]], count: int, settings: AuralNetSettings) -> Features:
    """For `count` scenes, each a second of audio and its talkers' directions. Half precision."""
    network, remaining, features = AuralNetwork(settings), iter(scenes), Features()
    for start in range(0, count, 8):  # Few enough to stay in the processor's cache.
        audio, directions = zip(*islice(remaining, 8), strict=True)
        spectrograms, correlation, _ = describe(torch.from_numpy(np.stack(audio)), network.initial_state(len(audio)))
        truth = torch.from_numpy(np.stack([sector_truth(one, network.shape) for one in directions]))
        for name, values in {"spectrograms": spectrograms, "correlation": correlation, "truth": truth}.items():
            if not start:
                features[name] = np.empty((count, *values.shape[1:]), np.float16)
            features[name][start : start + len(audio)] = values.half().numpy()
    return features


class _Epochs(Dataset[Batch]):
    """Batches that pass through all the features, in a new order each time."""

    def __init__(self, features: Features, size: int, seed: int) -> None:
        self.features, self.size, self.seed = features, size, seed

    def __getitem__(self, number: int) -> Batch:
        count = len(self.features["truth"])
        epoch, place = divmod(number, max(count // self.size, 1))
        rows = np.random.default_rng([self.seed, epoch]).permutation(count)[place * self.size :][: self.size]
        return {name: torch.from_numpy(values[rows]) for name, values in self.features.items()}


class _Learner(Learner):
    def optimizer_step(self, *arguments: Any, **keywords: Any) -> None:
        """Muon's products need no more precision than the network's, and take half the time."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.settings.bfloat16):
            super().optimizer_step(*arguments, **keywords)


class Contestant:
    """One network, with the same first draw of weights whenever the seed is the same."""

    def __init__(self, settings: AuralNetSettings, seed: int) -> None:
        torch.manual_seed(seed)
        self._task = AuralNetTask(settings)
        self.parameters = sum(weight.numel() for weight in self._task.network.parameters())

    def train(
        self, training: Features, validation: Features, settings: TrainingSettings, folder: Path, seed: int
    ) -> int:
        """Goes on from the weights that it has, or from a checkpoint in `folder`. Returns the steps taken in all."""
        held_out = _Epochs(validation, settings.batch, seed)
        fixed = [held_out[number] for number in range(settings.validation_batches)]
        self._task.network.train()
        batches = _Epochs(training, settings.batch, seed)
        trainer = make_trainer(settings, folder)
        learn(trainer, _Learner(self._task, settings), batches, fixed, workers=0)
        return trainer.global_step

    @torch.no_grad()
    def predict(self, features: Features) -> Array:
        """(scenes, M, N, 3): each sector's logit, and the angles within it."""
        network = self._task.network.eval()
        inputs = (torch.from_numpy(features[name]).split(64) for name in ("spectrograms", "correlation"))
        return np.concatenate([network.decide(a.float(), b.float())[1].numpy() for a, b in zip(*inputs, strict=True)])
