"""Memories that train without a loop over time."""

import torch
from torch import Tensor, nn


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


def recur(gru: nn.GRU, values: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
    """Run a GRU along (batch, steps, features, places), from a state of (batch, features, places), for each place."""
    batch, steps, _, places = values.shape
    if steps > 1:
        known, _ = gru(values.permute(1, 0, 3, 2).flatten(1, 2), state.mT.flatten(0, 1)[None])
        known = known.unflatten(1, (batch, places)).permute(1, 0, 3, 2)
        return known, known[:, -1]
    # Written out, one step needs no transposes, and takes half the time of ONNX Runtime's own.
    to_now, to_past, now_bias, past_bias = gru.parameters()
    now_gates, now_news = (to_now @ values[:, 0] + now_bias[:, None]).split(2 * gru.hidden_size, 1)
    past_gates, past_news = (to_past @ state + past_bias[:, None]).split(2 * gru.hidden_size, 1)
    reset, kept = (now_gates + past_gates).sigmoid().chunk(2, 1)
    news = (now_news + reset * past_news).tanh()
    state = news + kept * (state - news)
    return state[:, None], state
