"""Hours of audio through the core, as fast as it takes them: is memory flat, are the stamps right, is nothing lost?

    OMP_NUM_THREADS=1 python benchmarks/soak.py --speech SPEECH --noise NOISE

Ten minutes of conversations (see conversations.py) at bare microphones 12 cm apart repeat, at 48 kHz, with the default
settings. Chunks of 50 ms are stamped by a clock that runs 200 ppm faster than the sound card, with up to 5 ms of
jitter. Joint states report a pan of up to 2 degrees. Another process makes the audio, so it takes no memory here.
"""

import argparse
import json
import math
import os
import time
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from binaural_loc.audio.pcm import Pcm
from binaural_loc.localizer import Localizer
from binaural_loc.settings import PoseSettings
from binaural_loc.stamped import StampedLocalizer
from binaural_loc.tracking.pose import HeadPose

CARD_RATE, CHUNK, LOOP_S, SCENE_S = 48_000, 2400, 600, 30
START_S, FAST, JITTER_S = 1.8e9, 1 + 200e-6, 0.005


def render(speech: Path, noise: Path, path: Path) -> None:
    import soxr
    from conversations import Library, SimulatedRoom, conversation

    from binaural_loc.arrays import RATE
    from binaural_loc.heads import load_head
    from binaural_loc.simulation.ears import Ears

    library, rng = Library.read(speech, noise), np.random.default_rng(0)
    ears = Ears(load_head("pair:0.12"), rng)
    with soundfile.SoundFile(path, "w", CARD_RATE, 2) as file:
        for _ in range(LOOP_S // SCENE_S):
            file.write(soxr.resample(conversation(SimulatedRoom(ears, rng), library, SCENE_S, rng)[0], RATE, CARD_RATE))


def soak(path: Path, hours: float) -> None:
    stamped = StampedLocalizer(Localizer(CARD_RATE), HeadPose(PoseSettings(pan_joint="pan")))
    rng, chunks, updates, worst_s = np.random.default_rng(0), 0, 0, 0.0
    for _ in range(round(hours * 3600 / LOOP_S)):
        start, talking, faults = time.process_time(), 0, 0
        for samples in soundfile.blocks(path, CHUNK, dtype="int16"):
            first_s, last_s = (START_S + FAST * count * CHUNK / CARD_RATE for count in (chunks, chunks + 1))
            stamped.pose.add_joint_state(last_s, ["pan"], [math.radians(2) * math.sin(chunks / 100)])
            for update in stamped.hear(Pcm(samples, CARD_RATE), first_s + rng.uniform(-JITTER_S, JITTER_S), "ears"):
                updates += 1
                talking += bool(update.sources)
                faults += bool(update.problem)
                worst_s = max(worst_s, abs(update.time_s - START_S - FAST * updates * stamped.localizer.period_s))
            chunks += 1
        figures = {
            "hours": round(stamped.localizer.time_s / 3600, 2),
            "resident_mb": int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6,
            "worst_stamp_error_ms": round(1000 * worst_s, 2),
            "missing_updates": round(stamped.localizer.time_s / stamped.localizer.period_s) - updates,
            "lost_s": stamped.lost_s,
            "head": stamped.localizer.head_name,
            "loop": {"with_talker": talking, "with_fault": faults, "cpu_s": round(time.process_time() - start, 2)},
        }
        print(json.dumps(figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for folder in ("--speech", "--noise"):
        parser.add_argument(folder, type=Path, required=True)
    parser.add_argument("--hours", type=float, default=8)
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        renderer = Process(target=render, args=(args.speech, args.noise, path := Path(folder, "talk.wav")))
        renderer.start()
        renderer.join()
        soak(path, args.hours)


if __name__ == "__main__":
    main()
