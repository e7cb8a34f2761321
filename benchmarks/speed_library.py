"""The `Localizer`, tracking included, with each model, kind of head, rate and size of chunk."""

from functools import partial
from typing import Any

import numpy as np
import pyroomacoustics as pra
import soxr
from timing import SECONDS, Material, cpu_s

from binaural_loc.arrays import RATE, Array
from binaural_loc.localizer import Localizer


def peer(audio: Array) -> None:
    """SRP-PHAT on one-second windows, ten a second, with its default grid and band."""
    srp = pra.doa.algorithms["SRP"](np.array([[0, 0], [0.09, -0.09]]), RATE, 512, num_src=2)
    window = pra.hann(512)
    for end in range(0, len(audio), RATE // 10):
        second = audio.take(np.arange(end - RATE, end), axis=0, mode="wrap")
        srp.locate_sources(pra.transform.stft.analysis(second, 512, 256, win=window).transpose(2, 1, 0))


class Stream:
    def __init__(self, audio: Array, rate: int = RATE, chunk_s: float = 0.05, **settings: Any) -> None:
        self.seconds, self._localizer = max(SECONDS, chunk_s), Localizer(rate, **settings)
        audio = np.resize(soxr.resample(audio, RATE, rate), (round(self.seconds * rate), 2))
        self._chunks = np.array_split(audio, round(self.seconds / chunk_s))

    def __call__(self) -> None:
        self._localizer.reset()
        for chunk in self._chunks:
            self._localizer.process(chunk)


def library(material: Material) -> None:
    stream = partial(Stream, material.audio)
    streams = {"the defaults, 16 kHz, 50 ms chunks": stream()}
    streams |= {f"model {model}": stream(model=model) for model in ("auralnet", "bil", "srp")}
    streams |= {f"head {head}": stream(head=head) for head in ("human", "pair:0.18", "sphere:0.18")}
    streams["a SOFA head"] = stream(head=material.sofa)
    streams |= {f"{rate} Hz": stream(rate) for rate in (8000, 44_100, 48_000, 192_000)}
    streams |= {f"chunks of {seconds} s": stream(chunk_s=seconds) for seconds in (0.001, 0.01, 1, 60)}

    times = cpu_s([partial(peer, material.audio), *streams.values()], 7)
    shares = times / [SECONDS, *(one.seconds for one in streams.values())]
    for name, share in zip(["pyroomacoustics SRP-PHAT", *streams], shares.T, strict=True):
        print(f"{name:36} {100 * np.median(share):5.2f}% of a core  {np.median(share / shares[:, 0]):.3f} of the peer")
