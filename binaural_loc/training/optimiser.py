"""AdamW, with Muon for the matrices. torch's own Muon takes no convolution kernels, and works one matrix at a time."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from binaural_loc.training.networks.auralnet import Branches
from binaural_loc.training.settings import TrainingSettings

MOMENTUM = 0.95


class Optimiser(torch.optim.AdamW):
    def __init__(self, network: nn.Module, settings: TrainingSettings) -> None:
        self._stacked = {id(module.weight) for module in network.modules() if isinstance(module, Branches)}
        matrices, others = list[Tensor](), list[Tensor]()
        for name, weight in network.named_parameters():
            is_matrix = "weight" in name and weight.ndim > 1 and min(self._as_matrices(weight, weight).shape[1:]) > 4
            (matrices if is_matrix else others).append(weight)
        groups = [{"params": matrices, "weight_decay": settings.weight_decay}, {"params": others, "weight_decay": 0.0}]
        super().__init__(groups, settings.learning_rate, (0.9, 0.98))
        self._muon = settings.muon

    def _as_matrices(self, weight: Tensor, values: Tensor) -> Tensor:
        """A view of `values`, which is shaped like `weight`, as a stack of wide matrices."""
        stack = values if id(weight) in self._stacked else values.view(1, len(values), -1)
        return stack.mT if stack.shape[1] > stack.shape[2] else stack

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        if self._muon:
            self._step_matrices()
        super().step()
        return loss

    @torch.no_grad()
    def _step_matrices(self) -> None:
        group, alike = self.param_groups[0], defaultdict(list)
        for weight in group["params"]:
            if weight not in self.state:
                self.state[weight] = {"step": torch.zeros(()), "momentum": torch.zeros_like(weight)}
            momentum = self.state[weight]["momentum"].lerp_(weight.grad, 1 - MOMENTUM)
            update = self._as_matrices(weight, weight.grad.lerp(momentum, MOMENTUM).contiguous())
            weight.grad = None  # so that AdamW leaves it alone
            # Padding with zeros changes nothing, and lets the small matrices share their products.
            size = update.shape[1:] if update.shape[1] > 48 else update.shape[2] > 256
            alike[size].append((self._as_matrices(weight, weight), update))
        for pairs in alike.values():
            rows, columns = (max(update.shape[axis] for _, update in pairs) for axis in (1, 2))
            padded = [pad(update, (0, columns - update.shape[2], 0, rows - update.shape[1])) for _, update in pairs]
            results = orthogonalised(torch.cat(padded)).split([len(update) for update in padded])
            for (weight, _), result in zip(pairs, results, strict=True):
                rate = group["lr"] * 0.2 * weight.shape[2] ** 0.5  # about as large as AdamW's steps
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(result[:, : weight.shape[1], : weight.shape[2]], alpha=rate)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Bring the singular values of each wide matrix near 1, by five Newton-Schulz steps."""
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(
            matrices, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrices, beta=3.4445
        )
    return matrices
