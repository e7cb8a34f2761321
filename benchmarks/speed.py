"""CPU time of each model beside pyroomacoustics' SRP-PHAT, and of the simulator, on one thread.

    OMP_NUM_THREADS=1 python benchmarks/speed.py --heads HEADS --speech SPEECH --noise NOISE

The first SOFA file of HEADS is the head that listens. Each figure is the median of several interleaved rounds.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyroomacoustics as pra

from binaural_loc.arrays import RATE, Array
from binaural_loc.localizer import Localizer
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.scenes import make_scene
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.sounds import find_files

SECONDS, ROUNDS, SCENES = 10, 9, 200
PEER = "pyroomacoustics SRP-PHAT"
TWO_TALKERS = SceneSettings(
    seconds=SECONDS,
    talker_odds=(0, 0, 1),
    together_share=1,
    level_spread_db=0,
    apart_deg=30,
    t60_s=(0.4, 0.4),
    snr_db=(15, 15),
    sources_share=0,
    flaws_share=0,
)


def peer(audio: Array) -> None:
    """One-second windows, ten a second, with its default grid and band."""
    srp = pra.doa.algorithms["SRP"](np.array([[0, 0], [0.09, -0.09]]), RATE, 512, num_src=2)
    window = pra.hann(512)
    for end in range(0, len(audio), RATE // 10):
        second = audio.take(np.arange(end - RATE, end), axis=0, mode="wrap")
        srp.locate_sources(pra.transform.stft.analysis(second, 512, 256, win=window).transpose(2, 1, 0))


def live(localizer: Localizer, audio: Array) -> None:
    """The whole `Localizer`, tracking included, fed 50 ms at a time."""
    localizer.reset()
    for chunk in np.split(audio, 20 * SECONDS):
        localizer.process(chunk)


def cpu_s(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for folder in ("--heads", "--speech", "--noise"):
        parser.add_argument(folder, type=Path, required=True)
    parser.add_argument("--models", nargs="+", default=["steered", "auralnet", "bil", "srp"])
    args = parser.parse_args()
    sofa, rng = str(find_files(args.heads, [".sofa"])[0]), np.random.default_rng(0)
    corpus = Corpus.load([sofa], args.speech, args.noise, TWO_TALKERS.changed(generated_heads=20), 0)
    audio = np.ascontiguousarray(make_scene(replace(corpus, rigs=corpus.rigs[:1]), TWO_TALKERS, rng).audio.T / 40)

    runs = {PEER: partial(peer, audio)}
    runs |= {model: partial(live, Localizer(RATE, model=model), audio) for model in args.models}
    runs[f"{args.models[0]}, SOFA head"] = partial(live, Localizer(RATE, model=args.models[0], head=sofa), audio)
    times = np.array([[cpu_s(run) for run in runs.values()] for _ in range(ROUNDS)])
    for name, seconds, ratio in zip(runs, np.median(times, 0), np.median(times / times[:, :1], 0), strict=True):
        print(f"{name:26} {100 * seconds / SECONDS:5.2f}% of a core  {ratio:.3f} of the peer")

    short = SceneSettings(seconds=1)
    rounds = [cpu_s(lambda: [make_scene(corpus, short, rng) for _ in range(SCENES)]) for _ in range(5)]
    print(f"{'simulator':26} {SCENES / np.median(rounds):5.0f} one-second scenes a second")


if __name__ == "__main__":
    main()
