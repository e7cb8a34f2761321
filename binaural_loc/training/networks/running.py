"""Running means that train without a loop over time."""

import torch
from torch import Tensor


def running_means(values: Tensor, state: Tensor, decays: list[float]) -> tuple[Tensor, Tensor]:
    """Leaky means of (..., time, width) before each time, as (..., decays, time, width), and the next state.

    One matrix product does every time and decay, so training needs no loop.
    """
    length, count = values.shape[-2], len(decays)
    time = torch.arange(length + 1, device=values.device).float()
    age = time[:, None] - 1 - time[:-1]
    decay = torch.stack([values.new_full((1, 1), one) for one in decays])
    fresh = (1 - decay) * decay ** age.clamp(min=0) * (age >= 0)
    kept = decay ** time[:, None] * torch.eye(count, device=values.device)[:, None]
    weights = torch.cat([kept, fresh], -1)
    weights = torch.cat([weights[:, :-1].flatten(0, 1), weights[:, -1]])
    means, state = (weights @ torch.cat([state, values], -2)).split([count * length, count], -2)
    return means.unflatten(-2, (count, length)), state
