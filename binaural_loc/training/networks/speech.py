"""The part of `steered` that knows speech. It hears only the two ears' summed power, so it is cheap to train."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from binaural_loc.arrays import RATE
from binaural_loc.models.steering import BINS, FRAMES, STRIDE
from binaural_loc.training.networks.running import running_means
from binaural_loc.training.networks.spectra import mean_power

VOICE, FRAME = 160, 96
MEMORY_S = 1.5


class SpeechNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(2 * BINS, 160), nn.ReLU(), nn.Linear(160, FRAME), nn.LayerNorm(FRAME))
        self.recurrent = nn.GRU(FRAME * FRAMES, VOICE)
        self.from_frame, self.from_voice = nn.Linear(FRAME, 128), nn.Linear(VOICE, 128, bias=False)
        self.mask, self.anyone = nn.Linear(128, BINS), nn.Linear(VOICE, 3)
        self.rise = nn.Parameter(torch.ones(BINS))

    def initial_state(self, batch: int) -> list[Tensor]:
        return [self.rise.new_zeros(shape) for shape in ((batch, 2, 1, BINS), (1, batch, VOICE))]

    def forward(self, power: Tensor, state: list[Tensor]) -> tuple[tuple[Tensor, Tensor, Tensor], list[Tensor]]:
        """From (batch, 1, frames, BINS): the logit of each bin's being direct speech; for each step, logits of anyone
        talking, having talked lately and having just been voiced, and a summary of the sound; and the next state."""
        past, memory = state
        loudness = (power + 1e-7 * mean_power(power, -1)).sqrt().sqrt()
        now = torch.cat([torch.ones_like(loudness), loudness], 1)
        means, past = running_means(now, past, [math.exp(-STRIDE / RATE / MEMORY_S)])
        count, usual = (means[:, :, 0] + 1e-2 * now).split(1, 1)
        usual = usual / count
        rise, level = (loudness / usual).log().tanh(), ((loudness / usual.mean(-1, keepdim=True)).log() / 2).tanh()

        frames = self.embed(2 * torch.cat([rise, level], 3)[:, 0]).unflatten(1, (-1, FRAMES))
        voice, memory = self.recurrent(relu(frames).flatten(2).transpose(0, 1), memory)
        voice = voice.transpose(0, 1)
        mask = self.mask(relu(self.from_frame(frames) + self.from_voice(voice)[:, :, None])).flatten(1, 2)
        return (mask[:, None] + 2 * self.rise * rise, 2 * self.anyone(voice), voice), [past, memory]
