"""How often `doctor` names each fault, and how often it blames sound microphones.

    OMP_NUM_THREADS=1 python benchmarks/doctor.py --rooms ROOMS --speech SPEECH --noise NOISE

Each recording is what `doctor` asks for: 3 s of the room, then 8 s of a talker 50 to 90 degrees to the left, 15 to
35 dB over the ambience. Half are in simulated rooms, on `human`, pairs, balls and shells; half in the measured ROOMS.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soxr
from conversations import Library, SimulatedRoom, recorded, under
from scipy import signal

from binaural_loc.arrays import RATE, Array
from binaural_loc.audio.pcm import Pcm
from binaural_loc.heads import load_head
from binaural_loc.health.diagnosis import diagnose
from binaural_loc.health.meters import Excerpt, read_meters
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.measured_room import MeasuredRoom, hear
from binaural_loc.simulation.rigs import lopsided_shell
from binaural_loc.simulation.sounds import find_files

QUIET, LENGTH = 3 * RATE, 11 * RATE


def drifting(left: Array, right: Array) -> tuple[Array, Array]:
    return left, soxr.resample(right, RATE, RATE * (1 + 30e-6))[:LENGTH]


def denoised(channel: Array) -> Array:
    """Spectral subtraction, by up to 25 dB."""
    spectra = signal.stft(channel, nperseg=512)[2]
    power = np.abs(spectra) ** 2
    noise = power[:, : QUIET // 256].mean(1, keepdims=True)
    return signal.istft(spectra * np.sqrt(np.maximum(1 - 2 * noise / power, 0.003)), nperseg=512)[1][:LENGTH]


FAULTS: dict[str, Callable[[Array, Array], tuple[Array, Array]]] = {
    "swapped": lambda left, right: (right, left),
    "clips": lambda left, right: ((6 * left).clip(-1, 1), (6 * right).clip(-1, 1)),
    "weaker": lambda left, right: (left / 6, right),
    "same sounds": lambda left, right: (left, right[::-1]),
    "inverted": lambda left, right: (left, -right),
    "drift": drifting,
    "denoised": lambda left, right: (denoised(left), denoised(right)),
}
"""By a word of the diagnosis."""


def remarks(left: Array, right: Array) -> list[str]:
    sample = Excerpt.of([Pcm(np.round(32767 * np.stack([left, right], 1)).astype(np.int16), RATE)])
    found = diagnose(sample, read_meters(sample), (0, 1), 1)
    return [*found.faults.values(), *found.warnings.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for folder in ("--speech", "--noise", "--rooms"):
        parser.add_argument(folder, type=Path, required=True)
    parser.add_argument("--count", type=int, default=40)
    args = parser.parse_args()
    library, rng, named = Library.read(args.speech, args.noise), np.random.default_rng(0), Counter[str]()
    heads = [*map(load_head, ("human", "pair:0.06", "pair:0.2", "sphere:0.15")), lopsided_shell(rng)]
    ears = [Ears(head, rng) for head in heads]
    rooms = [MeasuredRoom(path) for path in find_files(args.rooms, [".sofa"]) if path.stem != "head"]
    rooms = [room for room in rooms if room.directions[:, 1].max() > 0.77]
    for number in range(args.count):
        room = rooms[number // 2 % len(rooms)] if number % 2 else SimulatedRoom(ears[number // 2 % len(ears)], rng)
        while (seat := room.seat(rng))[0][1] < 0.77:
            pass
        talk = under(hear(library.speech.layered(rng, LENGTH - QUIET, 1, 1, library.speech.pick(rng)), seat[1]), 0)
        ambience = under(room.diffuse(library.ambience, LENGTH, rng), rng.uniform(15, 35))
        pair = recorded(np.pad(talk, ((0, 0), (QUIET, 0))) + ambience, rng.uniform(-2, 2), rng).T / 32768
        named.update(f"sound, but {text}" for text in remarks(*pair))
        named.update(word for word, spoil in FAULTS.items() if word in " ".join(remarks(*spoil(*pair))))
    for text in dict.fromkeys([*FAULTS, *named]):
        print(f"{named[text]} of {args.count}: {text}")


if __name__ == "__main__":
    main()
