"""AuralNet: attention over gammatone spectrograms, and gated coarse-to-fine sectors."""

import math

import torch
from torch import Tensor, nn

from binaural_loc.arrays import RATE
from binaural_loc.training.networks.spectra import gcc_phat, mean_power, short_time_stokes

WINDOW, STRIDE, FRAMES = 800, 400, 39
BINS, LAGS = range(1, 400), range(-16, 17)
FILTERS, SHARED, SECTOR = 64, 200, 48


def gammatone(device: torch.device) -> Tensor:
    """Power responses, (BINS, FILTERS), of fourth-order gammatone filters, ERB-spaced from 50 to 8000 Hz."""
    low, high = (math.log(1 + 0.00437 * hertz) for hertz in (50, 8000))
    scale = torch.exp(low + (high - low) / (FILTERS - 1) * torch.arange(FILTERS, device=device).float())
    frequencies = torch.arange(BINS.start, BINS.stop, device=device).float()[:, None] * (RATE / WINDOW)
    return (1 + ((frequencies - (scale - 1) / 0.00437) / (1.019 * 24.7 * scale)) ** 2) ** -4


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
        self.feed = nn.Sequential(nn.Linear(FILTERS, 128), nn.PReLU(), nn.Linear(128, FILTERS))
        self.first_norm, self.second_norm = nn.LayerNorm(FILTERS), nn.LayerNorm(FILTERS)

    def forward(self, frames: Tensor) -> Tensor:
        query, key, value = self.project(self.first_norm(frames)).unflatten(2, (12, -1)).transpose(1, 2).chunk(3, 1)
        weights = (query @ key.transpose(2, 3) / query.shape[-1] ** 0.5).softmax(-1)
        frames = frames + self.merge((weights @ value).transpose(1, 2).flatten(2))
        result: Tensor = frames + self.feed(self.second_norm(frames))
        return result


class AuralNetwork(nn.Module):
    """The state holds the features of the last second, so each frame's are computed once."""

    def __init__(self, azimuth_sectors: int, elevation_sectors: int, dropout: float) -> None:
        super().__init__()
        self.shape, fine = (azimuth_sectors, elevation_sectors), azimuth_sectors * elevation_sectors

        def activated(*layers: nn.Module) -> nn.Module:
            return nn.Sequential(*(part for layer in layers for part in (layer, nn.PReLU(), nn.Dropout(dropout))))

        self.encoders = nn.ModuleList(nn.Sequential(Attention(), Attention()) for _ in range(3))
        self.shared = activated(nn.Linear(3 * FILTERS + len(LAGS), 512), nn.Linear(512, 256), nn.Linear(256, SHARED))
        self.coarse = activated(Branches(azimuth_sectors, SHARED, 132), Branches(azimuth_sectors, 132, SECTOR))
        self.coarse_output = Branches(azimuth_sectors, SECTOR, 1)
        self.fine = activated(Branches(fine, SECTOR, 100), Branches(fine, 100, SECTOR))
        self.gate, self.fine_output = Branches(fine, 2 * SECTOR, SECTOR), Branches(fine, SECTOR, 3)

    def initial_state(self, batch: int) -> list[Tensor]:
        shapes = (batch, 2, WINDOW - STRIDE), (batch, FRAMES, 2 * FILTERS + len(LAGS))
        return [self.gate.weight.new_zeros(shape) for shape in shapes]

    def forward(self, audio: Tensor, state: list[Tensor]) -> tuple[Tensor, Tensor, list[Tensor]]:
        """For the last second: coarse logits (batch, M); fine (batch, M, N, 3), being a logit and the azimuth and
        elevation within the sector from 0 to 1; and the next state."""
        tail, window = state
        heard, tail = short_time_stokes(audio, tail, STRIDE, BINS, pedestal=0.54)
        total, difference = heard[:, 0], heard[:, 3]
        powers = torch.stack([total + difference, total - difference], 2).clamp(min=0) @ gammatone(audio.device)
        window = torch.cat([window, torch.cat([powers.flatten(2), gcc_phat(heard, BINS, WINDOW, LAGS)], 2)], 1)
        window = window[:, -FRAMES:]

        powers, correlation = window.split([2 * FILTERS, len(LAGS)], 2)
        left, right = (powers / mean_power(powers, 1, 2) + 1e-5).log().chunk(2, 2)
        views = left / 3 + 1, right / 3 + 1, left - right
        positions = _positions(audio.device)
        pooled = [encoder(view + positions).mean(1) for encoder, view in zip(self.encoders, views, strict=True)]
        shared = self.shared(torch.cat([*pooled, 20 * correlation.mean(1)], 1))

        coarse = self.coarse(shared[None])
        parent = coarse[:, None].expand(-1, self.shape[1], -1, -1).flatten(0, 1)
        fine = self.fine(parent)
        gate = self.gate(torch.cat([parent, fine], 2)).sigmoid()
        logit, angles = self.fine_output(gate * fine + (1 - gate) * parent).split([1, 2], 2)
        outputs = torch.cat([logit, angles.sigmoid()], 2).transpose(0, 1).unflatten(1, self.shape)
        return self.coarse_output(coarse)[..., 0].T, outputs, [tail, window]


def _positions(device: torch.device) -> Tensor:
    """The sinusoidal code of each frame's place in the second."""
    rates = torch.exp(torch.arange(0, FILTERS, 2, device=device).float() * (-math.log(10_000) / FILTERS))
    angles = torch.arange(FRAMES, device=device).float()[:, None] * rates
    return 0.3 * torch.cat([angles.sin(), angles.cos()], 1)
