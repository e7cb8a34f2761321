"""Short-time spectra. They export as a matrix product, because the complex FFT does not export well."""

import math

import torch
from torch import Tensor

from binaural_loc.models.steering import stokes


def fourier(rows: Tensor, columns: Tensor, size: int) -> Tensor:
    """Cosines, then negative sines, of 2 pi row column / size. Built in the graph, so no model file stores it."""
    angle = (rows[:, None] * columns % size).float() * (2 * math.pi / size)
    return torch.cat([angle.cos(), -angle.sin()], 1)


def short_time_stokes(
    audio: Tensor, tail: Tensor, stride: int, bins: range, pedestal: float = 0.5
) -> tuple[Tensor, Tensor]:
    """Stokes parameters, (batch, 4, frames, bins), of (batch, ears, samples) that follow `tail`; and the next tail.

    A frame is one stride longer than the tail. `pedestal` is 0.5 for a Hann window and 0.54 for a Hamming one.
    """
    size = tail.shape[-1] + stride
    time = torch.arange(size, device=audio.device)
    window = pedestal - (1 - pedestal) * torch.cos(time.float() * (2 * math.pi / size))
    audio = torch.cat([tail, audio], -1)
    frames = audio.unfold(-1, size, stride)
    if torch.onnx.is_in_onnx_export():
        basis = window[:, None] * fourier(time, torch.arange(bins.start, bins.stop), size)
        real, imaginary = (frames @ basis).split(len(bins), -1)
    else:
        spectra = torch.fft.rfft(frames * window)[..., bins.start : bins.stop]
        real, imaginary = spectra.real.contiguous(), spectra.imag.contiguous()
    (left_re, right_re), (left_im, right_im) = real.split(1, 1), imaginary.split(1, 1)
    return torch.cat(stokes(left_re, left_im, right_re, right_im), 1), audio[..., stride - size :]


def gcc_phat(parameters: Tensor, bins: range, size: int, lags: range) -> Tensor:
    """The phase-transformed cross-correlation of each frame, (batch, frames, lags). A perfect match gives 1."""
    total, cross = parameters[:, :1], parameters[:, 1:3]
    # The floor keeps empty bands, such as the top half of resampled telephone audio, from adding noise.
    cross = cross / (total.mean(-1, keepdim=True) + 1e-30)
    cross = cross / ((cross * cross).sum(1, keepdim=True).sqrt() + 1e-6)
    device = parameters.device
    basis = fourier(
        torch.arange(lags.start, lags.stop, device=device) % size,
        torch.arange(bins.start, bins.stop, device=device),
        size,
    )
    return cross.transpose(1, 2).flatten(2) @ (basis.T / len(bins))
