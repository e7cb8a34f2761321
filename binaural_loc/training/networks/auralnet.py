"""AuralNet: attention over gammatone spectrograms, and gated coarse-to-fine sectors."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn

from binaural_loc.arrays import RATE
from binaural_loc.training.networks.spectra import gcc_phat, mean_power, short_time_stokes
from binaural_loc.training.settings import AuralNetSettings

WINDOW, STRIDE, FRAMES = 800, 400, 39
BINS, LAGS = range(1, 400), range(-16, 17)
FILTERS, SHARED, SECTOR, CODE = 64, 200, 48, 140


def gammatone(device: torch.device) -> Tensor:
    """Power responses, (BINS, FILTERS), of fourth-order gammatone filters, ERB-spaced from 50 to 8000 Hz."""
    low, high = (math.log(1 + 0.00437 * hertz) for hertz in (50, 8000))
    scale = torch.exp(low + (high - low) / (FILTERS - 1) * torch.arange(FILTERS, device=device).float())
    frequencies = torch.arange(BINS.start, BINS.stop, device=device).float()[:, None] * (RATE / WINDOW)
    return (1 + ((frequencies - (scale - 1) / 0.00437) / (1.019 * 24.7 * scale)) ** 2) ** -4


class PReLU(nn.PReLU):
    """On a CPU, the gradient of torch's own takes a quarter of each training step."""

    def forward(self, features: Tensor) -> Tensor:
        if not self.training:
            return super().forward(features)
        positive = features.relu()
        return positive + self.weight.to(features.dtype) * (features - positive)


class Branches(nn.Module):
    """One linear layer for each of several branches: (branches, batch, inputs) to (branches, batch, outputs)."""

    def __init__(self, branches: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(branches, inputs, outputs).uniform_(-1, 1) * (3 / inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(branches, 1, outputs))

    def forward(self, features: Tensor) -> Tensor:
        return features @ self.weight + self.bias


class Attention(nn.Module):
    """One Transformer layer with four heads."""

    def __init__(self) -> None:
        super().__init__()
        self.project, self.merge = nn.Linear(FILTERS, 3 * FILTERS), nn.Linear(FILTERS, FILTERS)
        self.feed = nn.Sequential(nn.Linear(FILTERS, 128), PReLU(), nn.Linear(128, FILTERS))
        self.first_norm, self.second_norm = nn.LayerNorm(FILTERS), nn.LayerNorm(FILTERS)

    def forward(self, frames: Tensor) -> Tensor:
        query, key, value = self.project(self.first_norm(frames)).unflatten(2, (12, -1)).transpose(1, 2).chunk(3, 1)
        weights = (query @ key.transpose(2, 3) / query.shape[-1] ** 0.5).softmax(-1)
        frames = frames + self.merge((weights @ value).transpose(1, 2).flatten(2))
        result: Tensor = frames + self.feed(self.second_norm(frames))
        return result


class Recurrent(nn.Module):
    """DeepEar's encoder of one ear: two GRUs and a variational layer, which draws a sample only in training."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = nn.GRU(FILTERS, 200), nn.GRU(200, 100)
        self.mean, self.log_variance = nn.Linear(100, CODE), nn.Linear(100, CODE)
        nn.init.constant_(self.log_variance.bias, -8)

    def forward(self, frames: Tensor) -> Tensor:
        last = self.second(self.first(frames.transpose(0, 1))[0])[0][-1]
        code: Tensor = self.mean(last)
        return code + torch.randn_like(code) * (self.log_variance(last) / 2).exp() if self.training else code


class AuralNetwork(nn.Module):
    """AuralNet, and as options the networks that its paper compares it with.

    The state holds the features of the last second, so each frame's are computed once.
    """

    def __init__(self, settings: AuralNetSettings) -> None:
        super().__init__()
        self.settings, self.shape = settings, (settings.azimuth_sectors, settings.elevation_sectors)
        coarse, fine = self.shape[0], math.prod(self.shape)

        def dense(layer: Callable[[int, int], nn.Module], *widths: int) -> nn.Module:
            layers = (layer(inputs, outputs) for inputs, outputs in pairwise(widths))
            return nn.Sequential(*(part for one in layers for part in (one, PReLU(), nn.Dropout(settings.dropout))))

        if settings.encoder == "attention":
            self.encoders = nn.ModuleList(nn.Sequential(Attention(), Attention()) for _ in range(3))
            self.shared = dense(nn.Linear, 3 * FILTERS + len(LAGS), 512, 256, SHARED)
        else:
            self.encoders = nn.ModuleList(Recurrent() for _ in range(2))
            self.shared = dense(nn.Linear, 3 * CODE + len(LAGS), 512, 400, SHARED)

        # Each branch of `coarse` feeds an equal share of the branches of `fine`.
        if settings.branches == "split":
            self.coarse = dense(partial(Branches, fine), SHARED, 100)
            self.fine, self.fine_output = dense(partial(Branches, 3 * fine), 100, 50, 10), Branches(3 * fine, 10, 1)
            return
        self.coarse = dense(partial(Branches, fine if settings.branches == "flat" else coarse), SHARED, 132, SECTOR)
        self.fine, self.fine_output = dense(partial(Branches, fine), SECTOR, 100, SECTOR), Branches(fine, SECTOR, 3)
        if settings.branches == "gated":
            self.coarse_output, self.gate = Branches(coarse, SECTOR, 1), Branches(fine, 2 * SECTOR, SECTOR)

    def initial_state(self, batch: int) -> list[Tensor]:
        shapes = (batch, 2, WINDOW - STRIDE), (batch, FRAMES, 2 * FILTERS + len(LAGS))
        return [self.fine_output.weight.new_zeros(shape) for shape in shapes]

    def forward(self, audio: Tensor, state: list[Tensor]) -> tuple[Tensor | None, Tensor, list[Tensor]]:
        """What `decide` says of the last second, and the next state."""
        spectrograms, correlation, state = describe(audio, state)
        return *self.decide(spectrograms, correlation), state

    def decide(self, spectrograms: Tensor, correlation: Tensor) -> tuple[Tensor | None, Tensor]:
        """Coarse logits (batch, M), if the network has them; and fine (batch, M, N, 3), being a logit and the azimuth
        and elevation within the sector from 0 to 1."""
        shared = self.shared(torch.cat([*self._encoded(*spectrograms.chunk(2, 2)), 20 * correlation], 1))
        coarse, coarse_logits = self.coarse(shared[None]), None
        parent = coarse[:, None].expand(-1, len(self.fine_output.weight) // len(coarse), -1, -1).flatten(0, 1)
        fine = self.fine(parent)
        if self.settings.branches == "gated":
            gate = self.gate(torch.cat([parent, fine], 2)).sigmoid()
            fine, coarse_logits = gate * fine + (1 - gate) * parent, self.coarse_output(coarse)[..., 0].T
        logit, angles = self.fine_output(fine).transpose(0, 1).reshape(-1, *self.shape, 3).split([1, 2], 3)
        return coarse_logits, torch.cat([logit, angles.sigmoid()], 3)

    def _encoded(self, left: Tensor, right: Tensor) -> list[Tensor]:
        ears = left / 3 + 1, right / 3 + 1
        if self.settings.encoder == "recurrent":
            codes = [encoder(ear) for encoder, ear in zip(self.encoders, ears, strict=True)]
            return [*codes, codes[0] - codes[1]]
        views, positions = (*ears, left - right), _positions(left.device)
        return [encoder(view + positions).mean(1) for encoder, view in zip(self.encoders, views, strict=True)]


def describe(audio: Tensor, state: list[Tensor]) -> tuple[Tensor, Tensor, list[Tensor]]:
    """The last second's features, which have no weights: both ears' log-gammatone spectrograms side by side,
    (batch, FRAMES, 2 FILTERS), and GCC-PHAT, (batch, LAGS). Then the next state."""
    tail, window = state
    heard, tail = short_time_stokes(audio, tail, STRIDE, BINS, pedestal=0.54)
    total, difference = heard[:, 0], heard[:, 3]
    powers = torch.stack([total + difference, total - difference], 2).clamp(min=0) @ gammatone(audio.device)
    window = torch.cat([window, torch.cat([powers.flatten(2), gcc_phat(heard, BINS, WINDOW, LAGS)], 2)], 1)
    window = window[:, -FRAMES:]
    powers, correlation = window.split([2 * FILTERS, len(LAGS)], 2)
    return (powers / mean_power(powers, 1, 2) + 1e-5).log(), correlation.mean(1), [tail, window]


def _positions(device: torch.device) -> Tensor:
    """The sinusoidal code of each frame's place in the second."""
    rates = torch.exp(torch.arange(0, FILTERS, 2, device=device).float() * (-math.log(10_000) / FILTERS))
    angles = torch.arange(FRAMES, device=device).float()[:, None] * rates
    return 0.3 * torch.cat([angles.sin(), angles.cos()], 1)
