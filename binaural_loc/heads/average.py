"""Makes the `human` head: `python -m binaural_loc.heads.average FOLDER_OF_SOFA_FILES OUT.npz`."""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import even_directions
from binaural_loc.heads import Head, load_head
from binaural_loc.heads.base import LEAD, TAPS, delay, phasor
from binaural_loc.heads.measured import arrival_times
from binaural_loc.io.writing import writing


def average_head(heads: Iterable[Head]) -> tuple[Array, Array]:
    """Directions and impulse responses with the mean delay, level and remaining interaural phase of these heads.

    Each head counts twice, once mirrored, so the result favours neither side.
    """
    directions, frequencies = even_directions(300), np.fft.rfftfreq(TAPS, 1 / RATE)
    lags, levels, phases = [], [], []
    for head in heads:
        for side in (1, -1):
            seen = directions * (1, side, 1)
            response = head.response(seen, frequencies)[:, ::side]
            lag = -np.diff(arrival_times(head.impulse_responses(seen))[:, ::side])[:, 0]
            power = np.abs(response) ** 2
            lags.append(lag)
            levels.append(np.log(power / power.mean((0, 1))) / 2)
            phases.append(phasor(np.angle(response[:, 0] * response[:, 1].conj() * delay(-lag, frequencies))))
    half = np.array([0.5, -0.5])
    spectra = np.exp(np.mean(levels, 0)) * phasor(np.angle(np.mean(phases, 0))[:, None] * half[:, None])
    return directions, np.fft.irfft(spectra * delay(np.mean(lags, 0)[:, None] * half + LEAD / RATE, frequencies))


if __name__ == "__main__":
    where, what = average_head(map(load_head, sorted(Path(sys.argv[1]).glob("*.sofa"))))
    with writing(Path(sys.argv[2])) as file:
        np.savez_compressed(file, directions=where, responses=what[..., : 2 * LEAD].astype(np.float16))
