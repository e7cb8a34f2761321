"""BiL learns the lateral angle of a scene's first talker."""

import numpy as np
import torch
from torch import Tensor

from binaural_loc.arrays import Array
from binaural_loc.geometry import to_lateral_polar
from binaural_loc.models.bil import HOP
from binaural_loc.models.ear_noise import add_ear_noise
from binaural_loc.simulation.scenes import Scene
from binaural_loc.training.export import Step
from binaural_loc.training.networks.bil import STRIDE, BilNetwork
from binaural_loc.training.settings import BilSettings
from binaural_loc.training.tasks.base import Batch, Task


def absolute_cosine_loss(estimate: Tensor, truth: Tensor) -> Tensor:
    return 1 - torch.cosine_similarity(estimate, truth, -1).abs()


class BilTask(Task):
    network: BilNetwork

    def __init__(self, settings: BilSettings) -> None:
        self.settings, self.network = settings, BilNetwork()

    def example(self, scene: Scene, rng: np.random.Generator) -> dict[str, Array]:
        audio = scene.audio[:, : scene.audio.shape[1] // STRIDE * STRIDE]
        if rng.random() < self.settings.ear_noise_share:
            audio = add_ear_noise(audio, rng)
        lateral = to_lateral_polar(scene.directions[:1, -1])[0]
        return {"audio": audio, "vector": np.array([np.cos(lateral).sum(), np.sin(lateral).sum()], np.float32)}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The paper's loss on the mean over all frames; and on short means, which is how the model runs live."""
        vectors, _ = self.network(batch["audio"], self.network.initial_state(len(batch["audio"])))
        truth = batch["vector"][:, None]
        whole, short = vectors.mean(1, keepdim=True), vectors.unfold(1, 12, 4).mean(-1)
        signed = 1 - torch.cosine_similarity(whole, truth, -1)
        return {
            "whole": absolute_cosine_loss(whole, truth).mean(),
            "short": 0.3 * absolute_cosine_loss(short, truth).mean(),
            "signed": self.settings.signed_weight * signed.mean(),
        }

    def steps(self) -> dict[str, Step]:
        def run(audio: Tensor, *state: Tensor) -> list[Tensor]:
            vectors, after = self.network(audio, list(state))
            return [vectors, *after]

        state = dict(
            zip(("tail", "recurrent", "block_1", "block_2", "block_3"), self.network.initial_state(1), strict=True)
        )
        return {"step": Step(run, {"audio": torch.zeros(1, 2, HOP)}, ["vectors"], state)}
