"""The training loop, on Lightning: checkpoints, resuming, early stopping and several processes."""

import random
import time
from collections import defaultdict, deque
from typing import Any

import lightning
import torch
from torch import Tensor

from binaural_loc.errors import InputError
from binaural_loc.training.optimiser import Optimiser
from binaural_loc.training.settings import TrainingSettings
from binaural_loc.training.tasks.base import Batch, Task

WARM_UP, COOL_DOWN = 0.02, 0.6
"""The shares of a run over which the learning rate rises at its start, and falls at its end."""
ECHOED_SCENES = 2000
"""For each length of scene, batches are kept to be echoed until they hold about this many full-length scenes."""


class Learner(lightning.LightningModule):
    def __init__(self, task: Task, settings: TrainingSettings) -> None:
        super().__init__()
        self.task, self.network, self.settings = task, task.network, settings
        self.seconds, self._clock = 0.0, 0.0
        self.best_loss, self.best_weights = float("inf"), dict[str, Tensor]()
        self._recent = defaultdict[int, deque[Batch]](lambda: deque(maxlen=1 + ECHOED_SCENES // settings.batch))

    def configure_optimizers(self) -> Optimiser:
        return Optimiser(self.network, self.settings)

    def on_train_batch_start(self, *_: Any) -> None:
        now = time.monotonic()
        self.seconds, self._clock = self.seconds + (now - self._clock if self._clock else 0), now
        progress = (self.global_step + 0.5) / self.settings.steps
        if self.settings.minutes:  # Every process must use one clock, or their weights would drift apart.
            progress = max(progress, self.trainer.strategy.broadcast(self.seconds) / 60 / self.settings.minutes)
        self.trainer.should_stop |= progress >= 1
        share = max(0, min(progress / WARM_UP, 1, (1 - progress) / COOL_DOWN))
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = self.settings.learning_rate * share

    def training_step(self, batch: Batch, _number: int) -> Tensor:
        if self.settings.echoes:
            recent = self._recent[len(batch["audio"])]
            recent.append(batch)
            batches = [batch, *random.Random(self.global_step).choices(recent, k=self.settings.echoes)]
            batch = {name: torch.cat([one[name] for one in batches]) for name in batch}
        loss = sum(self._losses(batch).values(), torch.zeros(()))
        self.log("loss", loss, prog_bar=True)
        return loss

    def validation_step(self, batch: Batch, _number: int) -> None:
        losses = self._losses(batch)
        self.log_dict(losses | {"validation": sum(losses.values())}, prog_bar=True, sync_dist=True, batch_size=1)

    def on_validation_end(self) -> None:
        loss = float(self.trainer.callback_metrics["validation"])
        if loss < self.best_loss:
            self.best_loss = loss
            self.best_weights = {name: value.cpu().clone() for name, value in self.network.state_dict().items()}
        if not self.best_weights:
            raise InputError("training diverged; lower training.learning_rate")

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["learner"] = [self.seconds, self.best_loss, self.best_weights]

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.seconds, self.best_loss, self.best_weights = checkpoint["learner"]

    def _losses(self, batch: Batch) -> dict[str, Tensor]:
        return self.task.losses(
            {name: value.float() if value.is_floating_point() else value for name, value in batch.items()}
        )
