"""The last stage of `steered`: where on a cone, and its neighbours, one talker is."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from binaural_loc.geometry import POLAR_STEP, POLARS
from binaural_loc.models.steering import BANDS, BINS, RINGS

QUERIES, WIDTH = 6, 48
WEIGHINGS = 2
"""Each bin is remembered under this many weights, since what suits its direction need not suit its level."""
CUES = 5 * WEIGHINGS
"""For each weighing: the weight, and by it the bin's point and level."""


class PolarNetwork(nn.Module):
    """Matches the talker's remembered spectrum of cues with each direction's, trusting each frequency by its looks."""

    def __init__(self) -> None:
        super().__init__()
        self.rings = nn.Parameter(torch.tensor([[0.5], [1], [1], [1], [0.5]]))
        self.enter = nn.Conv1d(6 * WEIGHINGS + 7, WIDTH, 5, padding=2)
        self.frequency = nn.Parameter(0.1 * torch.randn(WIDTH, BINS // 2))
        self.beside = nn.Conv1d(WIDTH, WIDTH, 5, padding=4, dilation=2)
        self.across = nn.Linear(BINS // 2, BINS // 2, bias=False)
        self.ask = nn.Conv1d(WIDTH, 4 * QUERIES, 3, padding=1)
        self.judge, self.context = nn.Conv1d(BANDS * QUERIES + QUERIES, WIDTH, 1), nn.Linear(WIDTH, WIDTH)
        self.height, self.nearness = nn.Linear(3, WIDTH, bias=False), nn.Linear(3, WIDTH, bias=False)
        self.score = nn.Sequential(nn.ReLU(), nn.Conv1d(WIDTH, WIDTH, 1), nn.ReLU(), nn.Conv1d(WIDTH, 1, 1))

    def forward(self, memory: Tensor, cone: Tensor, points: Tensor, estimate: Tensor) -> Tensor:
        """Logits, (talkers, RINGS, polars), from slices of the memory and of the head's `cones` and `points`.

        `estimate` is (talkers, RINGS, 3): each ring's distance from the lateral estimate and that estimate's
        expected error, both in cones, and the cosine of the ring's lateral angle.
        """
        cues = (memory.flatten(1, 2) @ self.rings.abs()).reshape(len(cone), -1, CUES).transpose(1, 2)
        weight, vector, level = cues.unflatten(1, (WEIGHINGS, 5)).split([1, 3, 1], 2)
        weight = weight + 1e-4
        vector, centre = vector / weight, cone[:, None, :3]
        length = ((vector * vector).sum(2, keepdim=True) + 1e-4).sqrt()
        vector, level, amount = vector / length, level / weight, weight.log()
        looks = [
            amount / 3,
            (amount - amount.mean(-1, keepdim=True)) / 2,
            (1.02 - length).clamp(min=0.01).log() / 2,
            (vector * centre).sum(2, keepdim=True),
            level,
            level - level.mean(-1, keepdim=True),
        ]
        shared = [(centre * centre).sum(2), cone[:, 3:], (vector[:, :1] * vector[:, 1:]).sum(2), length.mean(1)]
        hidden = relu(self.enter(torch.cat([torch.cat(looks, 2).flatten(1, 2), *shared], 1)) + self.frequency)
        hidden = hidden + relu(self.beside(hidden) + self.across(hidden))
        trust, pull, timbre = self.ask(hidden)[:, :, None].split([QUERIES, QUERIES, 2 * QUERIES], 1)
        asked = (3 * (trust / 3).tanh()).exp() * (vector.repeat(1, QUERIES // WEIGHINGS, 1, 1) + 0.2 * pull * centre)
        queries = torch.cat([asked, timbre.reshape(len(cone), QUERIES, 2, -1)], 2)
        queries = queries.unflatten(3, (BANDS, -1)).permute(0, 3, 1, 2, 4).flatten(3)

        matches = queries[:, None] @ points
        totals = matches.sum(2)
        matches = torch.cat([matches.flatten(2, 3), totals], 2)
        shortfalls = (matches.amax(3, keepdim=True).amax(1, keepdim=True) + 0.1 - matches).sqrt()
        away, scale, cosine = estimate.split(1, 2)
        heights = cosine * torch.sin(torch.arange(0.5, len(POLARS), device=cone.device) * POLAR_STEP)
        hints = torch.cat([away.abs() / (scale + 0.3) / 2, scale.log(), cosine], 2)
        places = self.height(torch.stack([heights, heights.abs(), heights * heights], -1)).transpose(2, 3)
        known = self.nearness(hints) + self.context(hidden.mean(-1))[:, None]
        hidden = self.judge(shortfalls.flatten(0, 1)) + (places + known[..., None]).flatten(0, 1)
        scores: Tensor = 4 * self.score(hidden).reshape(len(cone), RINGS, -1) + 0.25 * totals[:, :, 0]
        return scores
