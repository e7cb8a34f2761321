"""What the training loop needs of a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from torch import Tensor, nn

from binaural_loc.arrays import Array
from binaural_loc.simulation.rigs import Rig
from binaural_loc.simulation.scenes import Scene
from binaural_loc.training.export import Step

Batch = dict[str, Tensor]


class Task(ABC):
    network: nn.Module
    serves_any_head: ClassVar[bool] = False

    def prepare(self, rigs: Sequence[Rig]) -> None:  # noqa: B027 (most tasks need nothing)
        """Look at the heads that scenes will be heard with."""

    @abstractmethod
    def example(self, scene: Scene, rng: np.random.Generator) -> dict[str, Array]:
        """Inputs and labels, of the same shapes for every scene. This runs in the data loader's workers."""

    @abstractmethod
    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The terms of the loss, already weighted."""

    @abstractmethod
    def steps(self) -> dict[str, Step]:
        """The calls to export."""
