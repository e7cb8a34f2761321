"""BiL: a convolutional recurrent network on GCC-PHAT, for one talker's lateral angle."""

import torch
from torch import Tensor, nn

from binaural_loc.training.networks.spectra import gcc_phat, short_time_stokes

WINDOW, STRIDE = 512, 384
BINS, LAGS = range(1, 256), range(-32, 32)
WIDTH = 128


class BilNetwork(nn.Module):
    """The convolutions look only back in time, so each keeps its last two input frames and computes none twice."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(inputs, WIDTH, 3, padding=(0, 1)), nn.BatchNorm2d(WIDTH), nn.MaxPool2d((1, 2)), nn.PReLU()
            )
            for inputs in (1, WIDTH, WIDTH)
        )
        self.recurrent = nn.GRU(WIDTH * len(LAGS) // 8, WIDTH, 2)
        self.hidden, self.output = nn.Sequential(nn.Tanh(), nn.Linear(WIDTH, WIDTH), nn.PReLU()), nn.Linear(WIDTH, 2)
        with torch.no_grad():  # The loss cannot tell a direction from its opposite, so start facing the front.
            self.output.get_parameter("bias").copy_(torch.tensor([0.3, 0]))

    def initial_state(self, batch: int) -> list[Tensor]:
        frames = [(batch, inputs, 2, len(LAGS) >> depth) for depth, inputs in enumerate((1, WIDTH, WIDTH))]
        return [
            self.output.weight.new_zeros(shape) for shape in ((batch, 2, WINDOW - STRIDE), (2, batch, WIDTH), *frames)
        ]

    def forward(self, audio: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """A vector (ahead, left) for each frame, (batch, frames, 2), and the next state."""
        tail, memory, *earlier = state
        heard, tail = short_time_stokes(audio, tail, STRIDE, BINS)
        features, kept = gcc_phat(heard, BINS, WINDOW, LAGS)[:, None], []
        for block, frames in zip(self.blocks, earlier, strict=True):
            features = torch.cat([frames, features], 2)
            kept.append(features[:, :, -2:])
            features = block(features.contiguous(memory_format=torch.channels_last))
        features, memory = self.recurrent(features.permute(2, 0, 1, 3).flatten(2), memory)
        return self.output(self.hidden(features)).tanh().transpose(0, 1), [tail, memory, *kept]
