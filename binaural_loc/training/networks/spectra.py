"""Short-time spectra. They export as a matrix product, because the complex FFT does not export well."""

import math

import torch
from torch import Tensor

from binaural_loc.audio.spectra import stokes


def fourier(rows: Tensor, columns: Tensor, size: int) -> Tensor:
    """Cosines, then negative sines, of 2 pi row column / size. Built in the graph, so no model file stores it."""
    angle = (rows[:, None] * columns % size).float() * (2 * math.pi / size)
    return torch.cat([angle.cos(), -angle.sin()], 1)


def mean_power(power: Tensor, *axes: int) -> Tensor:
    """A mean that is safe to divide by in digital silence. Adding the floor would not do: export drops tiny addends."""
    return power.mean(axes, keepdim=True).clamp(min=1e-17)


def _spectra(audio: Tensor, size: int, stride: int, bins: range, pedestal: float) -> tuple[Tensor, Tensor]:
    """Real and imaginary parts, (batch, ears, frames, bins). A pedestal of 0.5 is Hann's window, 0.54 Hamming's."""
    time = torch.arange(size, device=audio.device)
    window = pedestal - (1 - pedestal) * torch.cos(time.float() * (2 * math.pi / size))
    if torch.onnx.is_in_onnx_export():
        starts = range(0, audio.shape[-1] - size + 1, stride)
        frames = torch.stack([audio[..., start : start + size] for start in starts], -2)
        spectra = frames @ (window[:, None] * fourier(time, torch.arange(bins.start, bins.stop), size))
        return spectra[..., : len(bins)], spectra[..., len(bins) :]
    spectra = torch.fft.rfft(audio.unfold(-1, size, stride) * window)[..., bins.start : bins.stop]
    return spectra.real.contiguous(), spectra.imag.contiguous()


def short_time_stokes(
    audio: Tensor, tail: Tensor, stride: int, bins: range, pedestal: float = 0.5
) -> tuple[Tensor, Tensor]:
    """Stokes parameters, (batch, 4, frames, bins), of (batch, ears, samples) that follow `tail`; and the next tail.

    A frame is one stride longer than the tail.
    """
    audio, size = torch.cat([tail, audio], -1), tail.shape[-1] + stride
    (left_re, right_re), (left_im, right_im) = (
        one.split(1, 1) for one in _spectra(audio, size, stride, bins, pedestal)
    )
    return torch.cat(stokes(left_re, left_im, right_re, right_im), 1), audio[..., stride - size :]


def short_time_power(audio: Tensor, tail: Tensor, stride: int, bins: range) -> Tensor:
    """The first of those parameters alone, which is the power in both ears."""
    real, imaginary = _spectra(torch.cat([tail, audio], -1), tail.shape[-1] + stride, stride, bins, 0.5)
    return real.square().addcmul_(imaginary, imaginary).sum(1, keepdim=True)


def gcc_phat(parameters: Tensor, bins: range, size: int, lags: range) -> Tensor:
    """The phase-transformed cross-correlation of each frame, (batch, frames, lags). A perfect match gives 1."""
    total, cross = parameters[:, :1], parameters[:, 1:3]
    # The floor keeps empty bands, such as the top half of resampled telephone audio, from adding noise.
    cross = cross / mean_power(total, -1)
    cross = cross / ((cross * cross).sum(1, keepdim=True).sqrt() + 1e-6)
    device = parameters.device
    basis = fourier(
        torch.arange(lags.start, lags.stop, device=device) % size,
        torch.arange(bins.start, bins.stop, device=device),
        size,
    )
    return cross.transpose(1, 2).flatten(2) @ (basis.T / len(bins))
