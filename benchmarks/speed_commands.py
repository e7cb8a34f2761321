"""Each command, in a process of its own, on a small input and a large one."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr
from timing import SECONDS, TWO_TALKERS, Material

from binaural_loc.arrays import RATE
from binaural_loc.geometry import even_directions, from_azimuth_elevation
from binaural_loc.heads import load_head
from binaural_loc.heads.sofa_writing import write_sofa
from binaural_loc.simulation.ears import TAPS
from binaural_loc.simulation.filters import mix_long
from binaural_loc.simulation.scenes import random_room

# A child's ru_maxrss would include its parent's memory, so it reads its own peak.
MAIN = """
import atexit, pathlib, sys
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: print(status.read_text().split("VmHWM:")[1].split()[0], file=sys.stderr))
from binaural_loc.cli import main
main()
"""


def timed(name: str, *arguments: object, rounds: int = 1) -> None:
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        command = [sys.executable, "-c", MAIN, *map(str, arguments)]
        said = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True).stderr
        seconds.append(time.perf_counter() - start)
    print(f"{name:44} {np.median(seconds):6.2f} s  {int(said.split()[-1]) / 1000:4.0f} MB", flush=True)


def write_turn(material: Material, path: Path, seconds: int) -> None:
    """Talk from 24 places round the head, beside its table."""
    corpus, rng, azimuths_deg = material.corpus, np.random.default_rng(0), range(0, 360, 15)
    ears, room, parts = corpus.rigs[0].ears, random_room(TWO_TALKERS, rng), []
    for direction in from_azimuth_elevation(np.radians(azimuths_deg), 0):
        response = room.reverberation(ears, direction / 2, rng)
        response[:, :TAPS] += ears.responses[ears.nearest(direction)]
        parts.append(mix_long(corpus.speech.excerpt(rng, seconds * RATE)[None], response[None]))
    audio = np.concatenate(parts, 1).T
    soundfile.write(path, audio / abs(audio).max() / 2, RATE)
    rows = [f"{n * seconds},{(n + 1) * seconds},{azimuth}\n" for n, azimuth in enumerate(azimuths_deg)]
    path.with_suffix(".csv").write_text("start_s,end_s,azimuth_deg\n" + "".join(rows))


def commands(material: Material) -> None:
    with TemporaryDirectory() as name:
        folder, audio = Path(name), soxr.resample(material.audio, RATE, 48_000)
        short, dense, truth = folder / "short.wav", folder / "dense.sofa", folder / "truth.csv"
        soundfile.write(short, audio[:48_000], 48_000)
        directions = even_directions(1000)
        with dense.open("w+b") as file:
            write_sofa(file, directions, load_head(material.sofa).impulse_responses(directions), (0, 1), "")

        timed("--help", "--help", rounds=5)
        timed("localize, 1 s", "localize", short, "--json", rounds=5)
        timed("localize, 1 s, a head of 1000 directions", "localize", short, "--json", "--head", dense, rounds=5)
        for minutes in (1, 10):
            long = folder / f"{minutes}.wav"
            soundfile.write(long, np.tile(audio, (60 * minutes // SECONDS, 1)), 48_000)
            truth.write_text(f"start_s,end_s,azimuth_deg\n0,{60 * minutes},30\n")
            timed(f"localize, {minutes} min", "localize", long)
            timed(f"localize --json, {minutes} min", "localize", long, "--json")
            timed(f"evaluate, {minutes} min", "evaluate", long, "--truth", truth, "--report", f"{long}.html")
            timed(f"doctor, {minutes} min", "doctor", long)

        for seconds in (5, 20):
            write_turn(material, turn := folder / f"turn{seconds}.wav", seconds)
            timed(f"calibrate, {24 * seconds // 60} min", "calibrate", turn, "--out", f"{turn}.sofa")

        data = "--heads", material.sofa, "--speech", material.speech, "--noise", material.noise
        for count in (10, 100):
            scenes, one_talker = folder / f"scenes{count}", "--set=scenes.talker_odds=[0,1]"
            timed(f"simulate, {count} scenes", "simulate", *data, "--out", scenes, "--count", count, one_talker)
            timed(f"cues, {count} scenes", "cues", scenes, "--json")
