"""The `steered` network. It learns how far to trust each sound; where a direction lies comes from the head's tables."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, relu, softplus

from binaural_loc.arrays import RATE
from binaural_loc.models.steering import BANDS, BINS, CELLS, FIRST, FRAMES, SECOND, STRIDE, WINDOW
from binaural_loc.training.networks.polar import CUES, WEIGHINGS, PolarNetwork
from binaural_loc.training.networks.running import recur, running_means
from binaural_loc.training.networks.spectra import mean_power, short_time_stokes
from binaural_loc.training.networks.speech import VOICE, SpeechNetwork

MEMORIES_S = (0.003, 0.04, 0.2, 1.5)
FEATURES, WIDTH = 16, 48
ROLES = (1, 1, 1, WEIGHINGS, 3, 2, 3)
"""What the network gives each bin: direct speech or not, two sharpnesses, and weights for four sums."""


def bin_features(heard: Tensor, whitening: Tensor, traits: Tensor, past: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each bin's features, its (1, point, level), and the next state. None depends on the input's gain."""
    white = (whitening[:, :, :, None] * heard[:, None]).sum(2)
    total, vector = white.split([1, 3], 1)
    total = total + 1e-7 * mean_power(total, -1)
    point, loudness, ones = vector / total, total.sqrt().sqrt(), torch.ones_like(total)
    now = torch.cat([ones, loudness, loudness * point], 1)
    means, past = running_means(now, past, [math.exp(-STRIDE / RATE / memory) for memory in MEMORIES_S])
    # A little of the present stands in for the past at the start.
    count, louds, points = (means + 1e-3 * now[:, :, None]).split([1, 1, 3], 1)
    usual, points = (louds / count)[:, 0], points / louds
    level = (loudness / usual[:, -1:].mean(-1, keepdim=True)).log()
    features = [
        torch.cat([(loudness / usual).log(), 0.5 * level], 1).tanh() * 2,
        (points * point[:, :, None]).sum(1),
        (points * points).sum(1)[:, 1:],
        pad((point[..., 1:] * point[..., :-1]).sum(1, keepdim=True), (1, 0)),
        traits[:, :, None].expand(-1, -1, heard.shape[2], -1),
    ]
    return torch.cat(features, 1), torch.cat([ones, point, level.clamp(-4, 4)], 1), past


class BinNetwork(nn.Module):
    """Weighs each bin by its surroundings, and by what the speech network makes of it."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(nn.Conv2d(FEATURES, 16, (1, 3), padding=(0, 1)), nn.ReLU())
        self.wider = nn.Sequential(nn.Conv2d(16, 16, (1, 5), padding=(0, 2)), nn.ReLU())
        self.frequency = nn.Parameter(0.1 * torch.randn(32, 1, BINS))
        self.join, self.roles = nn.Conv2d(16, 32, 1), nn.Conv2d(32, sum(ROLES), 1)

    def forward(self, features: Tensor) -> Tensor:
        near = self.near(features)
        roles: Tensor = self.roles(relu(self.join(near + self.wider(near)) + self.frequency))
        return roles


class ConeNetwork(nn.Module):
    """Shared by all cones: looks sideways by convolution, at all the others, and back in time by a GRU."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.enter, self.from_voice = nn.Conv1d(inputs, WIDTH, 1), nn.Linear(VOICE, WIDTH, bias=False)
        self.place = nn.Parameter(0.1 * torch.randn(WIDTH, CELLS))
        self.beside, self.across = nn.Conv1d(WIDTH, WIDTH, 5, padding=2), nn.Linear(CELLS, CELLS, bias=False)
        self.recurrent = nn.GRU(WIDTH, WIDTH)
        self.around, self.rivals = nn.Conv1d(WIDTH, WIDTH, 5, padding=4, dilation=2), nn.Conv1d(WIDTH, WIDTH, 1)
        self.leave = nn.Conv1d(WIDTH, outputs, 1)
        nn.init.zeros_(self.from_voice.weight)

    def forward(self, evidence: Tensor, voice: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From (batch, steps, inputs, CELLS): outputs and hidden features in that layout, and the next state."""
        batch, steps = evidence.shape[:2]
        now = relu(self.enter(evidence.flatten(0, 1)) + self.from_voice(voice).reshape(-1, WIDTH, 1) + self.place)
        now = now + relu(self.beside(now) + self.across(now))
        known, state = recur(self.recurrent, now.unflatten(0, (batch, steps)), state)
        known = known.flatten(0, 1) + now
        known = known + relu(self.around(known) + self.rivals(known.amax(-1, keepdim=True)))
        return self.leave(known).unflatten(0, (batch, steps)), known.unflatten(0, (batch, steps)), state


class Heard(NamedTuple):
    verdicts: Tensor
    """(batch, steps, 5, CELLS): logits of talking, talked lately, just voiced; offset and log scale, in cones."""
    cues: Tensor
    shares: Tensor
    retention: Tensor
    """These three are what `remember` takes."""
    first_verdict: Tensor
    direct: Tensor
    """Logits that only training reads: talking, after the first pass; and each bin's being direct speech."""


def _by_band(tensor: Tensor) -> Tensor:
    """From (batch, channels, BINS, frames) to (batch, steps, BANDS, channels, a band's bins in a step)."""
    tensor = tensor.unflatten(3, (-1, FRAMES)).unflatten(2, (BANDS, -1))
    return tensor.permute(0, 4, 1, 2, 3, 5).flatten(4).transpose(2, 3)


def _cells_by_band(tensor: Tensor) -> Tensor:
    """From (batch, BINS, frames, CELLS) to (batch, steps, BANDS, a band's bins in a step, CELLS)."""
    tensor = tensor.unflatten(2, (-1, FRAMES)).unflatten(1, (BANDS, -1))
    return tensor.permute(0, 3, 1, 2, 4, 5).flatten(3, 4)


def _sharpened(evidence: Tensor) -> Tensor:
    """A talker is a slight bump on broad evidence. Lifting each cone against its neighbours lets learning start."""
    cells = torch.arange(CELLS, device=evidence.device).float()
    cells = cells + 100 * (cells == CELLS - 1)
    blur = (-(((cells[:, None] - cells) / 3) ** 2) / 2).softmax(0)
    return evidence @ (9 * torch.eye(CELLS, device=evidence.device) - 8 * blur)


def remember(cues: Tensor, shares: Tensor, retention: Tensor, memory: Tensor) -> Tensor:
    """Add each cone's share of the bins to its spectrum of cues, (batch, BINS / 2, CUES, cones), as old ones fade.

    `retention` is (batch, steps, cones), the log of what each step keeps.
    """
    total = retention.sum(1, keepdim=True)
    if retention.shape[1] > 1:
        shares = shares * (total - retention.cumsum(1)).exp()[:, :, None, None]
    shares = shares.reshape(*shares.shape[:2], BINS // 2, 2, FRAMES, -1).permute(0, 2, 3, 1, 4, 5).flatten(2, 4)
    return memory * total.exp()[:, None] + cues.reshape(len(cues), CUES, BINS // 2, -1).transpose(1, 2) @ shares


class SteeredNetwork(nn.Module):
    """Two passes share out the bins among the cones. The second knows whom the first found, which explains away
    their side lobes and echoes. `polar` then places one talker on their cone."""

    def __init__(self) -> None:
        super().__init__()
        self.speech, self.bins = SpeechNetwork(), BinNetwork()
        self.first = ConeNetwork(7 * BANDS, BANDS + 1)
        self.second = ConeNetwork(3 * BANDS + WIDTH, 6)
        self.polar = PolarNetwork()
        with torch.no_grad():
            self.second.leave.get_parameter("bias").copy_(torch.tensor([-2, -2, -2, 0, 0, -4]))
            self.first.leave.get_parameter("bias")[-1] = -3
            self.bins.roles.get_parameter("bias").fill_(-2)

    def initial_state(self, batch: int) -> list[Tensor]:
        shapes = [
            (batch, 2, WINDOW - STRIDE),
            (batch, 5, len(MEMORIES_S), BINS),
            (batch, 1, 2 * BANDS * CELLS),
            (batch, WIDTH, CELLS),
            (batch, WIDTH, CELLS),
        ]
        return [*(self.bins.frequency.new_zeros(shape) for shape in shapes), *self.speech.initial_state(batch)]

    def forward(self, audio: Tensor, tables: list[Tensor], state: list[Tensor]) -> tuple[Heard, list[Tensor]]:
        whitening, quadrics, chance, traits = tables
        tail, past, slow, first_state, second_state, *speech_state = state

        # What each bin says, and how far to trust it.
        heard, tail = short_time_stokes(audio, tail, STRIDE, range(1, BINS + 1))
        features, point, past = bin_features(heard, whitening, traits, past)
        (mask, anyone, voice), speech_state = self.speech(heard[:, :1], speech_state)
        direct, trust = self.bins(torch.cat([features, 4 * mask.sigmoid() - 1], 1)).split([1, sum(ROLES) - 1], 1)
        point, trust = (one.transpose(2, 3) for one in (point, 6 * trust.sigmoid()))
        sharp, sharper, root, *weights = trust.split(ROLES[1:], 1)
        one, other = (point.index_select(1, torch.tensor(rows, device=point.device)) for rows in (FIRST, SECOND))
        terms = one * other
        fit = _cells_by_band(terms.flatten(2).transpose(1, 2).unflatten(1, (BINS, -1)) @ quadrics)

        # First pass: a vote for the cones that fit, and a plain sum of the fit, which adds up best in heavy noise.
        votes = (_by_band(weights[0]) @ (_by_band(sharp).mT * fit).softmax(-1)).flatten(2, 3).log1p()
        plain = _by_band(weights[1])
        plain = plain @ fit - plain.unflatten(-1, (-1, FRAMES)).sum(-1) @ chance.reshape(len(fit), 1, BANDS, -1, CELLS)
        plain = plain.flatten(2, 3) / 300
        lasting, slow = running_means(plain.flatten(2), slow, [0.95])
        evidence = torch.cat([votes, plain, 4 * lasting.reshape(plain.shape)], 2)
        first, known, first_state = self.first(_sharpened(evidence), voice, first_state)
        prior, first_verdict = first.split([BANDS, 1], 2)

        # Second pass: the same vote, leaning towards the talkers found.
        shares = torch.addcmul(3 * prior[:, :, :, None], _by_band(sharper).mT, fit).softmax(-1)
        votes = (_by_band(weights[2]) @ shares).flatten(2, 3).log1p()
        second, _, second_state = self.second(torch.cat([_sharpened(votes), known], 2), voice, second_state)
        verdicts, forgetting = second.split([5, 1], 2)
        verdicts = verdicts - pad(softplus(-anyone), (0, 2))[..., None]  # Exported, a log-sigmoid would reach -inf.

        cues = ((root * root)[:, :, None] * point[:, None]).flatten(1, 2)
        result = Heard(
            verdicts, cues, shares, -0.01 - 2 * forgetting[:, :, 0].sigmoid(), first_verdict[:, :, 0], direct
        )
        return result, [tail, past, slow, first_state, second_state, *speech_state]
