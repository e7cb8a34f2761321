"""AuralNet learns, for each sector, whether someone talked there in the scene's last second, and where."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from binaural_loc.arrays import Array
from binaural_loc.models.auralnet import HOP, to_sectors
from binaural_loc.simulation.scenes import Scene
from binaural_loc.training.export import Step
from binaural_loc.training.networks.auralnet import FRAMES, AuralNetwork
from binaural_loc.training.settings import AuralNetSettings
from binaural_loc.training.tasks.base import Batch, Task

LEAST_BLOCKS = 5


def masked_loss(coarse: Tensor, fine: Tensor, truth: Tensor) -> dict[str, Tensor]:
    """The paper's equation 7. Angles count only in sectors that hold a talker, and each sector counts alike."""
    present = truth[..., :1]
    errors = ((fine[..., 1:] - truth[..., 1:]).abs() * present).sum(0) / present.sum(0).clamp(min=1)
    return {
        "coarse": 0.2 * binary_cross_entropy_with_logits(coarse, present.amax((2, 3)), reduction="sum") / len(fine),
        "detection": 0.2 * binary_cross_entropy_with_logits(fine[..., :1], present, reduction="sum") / len(fine),
        "azimuth": 0.5 * errors[..., 0].sum(),
        "elevation": 0.3 * errors[..., 1].sum(),
    }


class AuralNetTask(Task):
    network: AuralNetwork

    def __init__(self, settings: AuralNetSettings) -> None:
        self.network = AuralNetwork(settings.azimuth_sectors, settings.elevation_sectors, settings.dropout)

    def example(self, scene: Scene, rng: np.random.Generator) -> dict[str, Array]:  # noqa: ARG002
        talked = scene.voiced[:, -FRAMES:].sum(1) >= LEAST_BLOCKS
        sectors, within = to_sectors(scene.directions[talked, -1], self.network.shape)
        truth = np.zeros((*self.network.shape, 3), np.float32)
        truth[sectors[:, 0], sectors[:, 1]] = np.insert(within, 0, 1, 1)
        return {"audio": scene.audio, "truth": truth}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        coarse, fine, _ = self.network(batch["audio"], self.network.initial_state(len(batch["audio"])))
        return masked_loss(coarse, fine, batch["truth"])

    def steps(self) -> dict[str, Step]:
        def run(audio: Tensor, *state: Tensor) -> list[Tensor]:
            _, fine, after = self.network(audio, list(state))
            return [fine, *after]

        return {"step": Step(run, {"audio": torch.zeros(1, 2, HOP)}, self.network.initial_state(1))}
