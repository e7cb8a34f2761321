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


def masked_loss(coarse: Tensor | None, fine: Tensor, truth: Tensor, masked: bool = True) -> dict[str, Tensor]:
    """The paper's equation 7. Angles count only in sectors that hold a talker, and each sector counts alike."""
    present = truth[..., :1]
    counted = present if masked else torch.ones_like(present)
    errors = ((fine[..., 1:] - truth[..., 1:]).abs() * counted).sum(0) / counted.sum(0).clamp(min=1)
    losses = {
        "detection": 0.2 * binary_cross_entropy_with_logits(fine[..., :1], present, reduction="sum") / len(fine),
        "azimuth": 0.5 * errors[..., 0].sum(),
        "elevation": 0.3 * errors[..., 1].sum(),
    }
    if coarse is not None:
        anyone = present.amax((2, 3))
        losses["coarse"] = 0.2 * binary_cross_entropy_with_logits(coarse, anyone, reduction="sum") / len(fine)
    return losses


def sector_truth(directions: Array, shape: tuple[int, int]) -> Array:
    """(M, N, 3): for each sector, 1 and the angles within it if a talker is there, or else zeros."""
    sectors, within = to_sectors(directions, shape)
    truth = np.zeros((*shape, 3), np.float32)
    truth[sectors[:, 0], sectors[:, 1]] = np.insert(within, 0, 1, 1)
    return truth


class AuralNetTask(Task):
    network: AuralNetwork

    def __init__(self, settings: AuralNetSettings) -> None:
        self.network = AuralNetwork(settings)

    def example(self, scene: Scene, rng: np.random.Generator) -> dict[str, Array]:  # noqa: ARG002
        talked = scene.voiced[:, -FRAMES:].sum(1) >= LEAST_BLOCKS
        return {"audio": scene.audio, "truth": sector_truth(scene.directions[talked, -1], self.network.shape)}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """A batch holds either audio, or features that were computed from it earlier."""
        if "audio" in batch:
            coarse, fine, _ = self.network(batch["audio"], self.network.initial_state(len(batch["audio"])))
        else:
            coarse, fine = self.network.decide(batch["spectrograms"], batch["correlation"])
        return masked_loss(coarse, fine, batch["truth"], self.network.settings.masked_loss)

    def steps(self) -> dict[str, Step]:
        def run(audio: Tensor, *state: Tensor) -> list[Tensor]:
            _, fine, after = self.network(audio, list(state))
            return [fine, *after]

        state = dict(zip(("tail", "features"), self.network.initial_state(1), strict=True))
        return {"step": Step(run, {"audio": torch.zeros(1, 2, HOP)}, ["sectors"], state)}
