"""How well `head: auto` finds pairs and balls, and how seldom it leaves a human head.

    OMP_NUM_THREADS=1 python benchmarks/auto_head.py --heads HEADS --rooms ROOMS --speech SPEECH --noise NOISE

Each conversation (see conversations.py) has a room of its own. The error is that of the strongest source's lateral
angle, in every update from the 10th to the 15th second in which one is reported while someone talks. HEADS are SOFA
files of people or dummies, and ROOMS are SOFA files of rooms measured with such a head.
"""

import argparse
from pathlib import Path

import numpy as np
from conversations import Library, SimulatedRoom, conversation, lateral_errors_deg

from binaural_loc.arrays import RATE
from binaural_loc.heads import load_head
from binaural_loc.localizer import Localizer
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.measured_room import MeasuredRoom
from binaural_loc.simulation.sounds import find_files

WAIT_S, SECONDS, HUMAN_SECONDS = 10, 15, 30
SHAPES = {"pair": (0.06, 0.08, 0.12, 0.16, 0.2), "sphere": (0.08, 0.12, 0.15, 0.18, 0.21, 0.25)}


def shapes(model: str, library: Library, count: int, rng: np.random.Generator) -> None:
    auto, human = (Localizer(RATE, model=model, head=head) for head in ("auto", "human"))
    print(f"{'median error, degrees':22} {'auto':>6} {'human':>6} {'true':>6}  switched")
    for shape, widths in SHAPES.items():
        pooled = []
        for head in (load_head(f"{shape}:{width}") for width in widths):
            ears, localizers = Ears(head, rng), (auto, human, Localizer(RATE, model=model, head=head))
            errors, switched = [[] for _ in localizers], 0
            for _ in range(count):
                audio, turns = conversation(SimulatedRoom(ears, rng), library, SECONDS, rng)
                for localizer, found in zip(localizers, errors, strict=True):
                    localizer.reset()
                    # Only `auto` needs the wait. The others get a second to settle.
                    skipped = 0 if localizer is auto else WAIT_S - 1
                    localizer.skip(skipped)
                    updates = localizer.process(audio[skipped * RATE :])
                    found.extend(lateral_errors_deg([update for update in updates if update.time_s > WAIT_S], turns))
                switched += auto.head_name != "human"
            print(f"{head.name:22}", *(f"{np.median(one):6.1f}" for one in errors), f" {switched} of {count}")
            pooled.append(errors)
        print(
            f"{'every ' + shape:22}", *(f"{np.median(np.concatenate(one)):6.1f}" for one in zip(*pooled, strict=True))
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for folder in ("--speech", "--noise"):
        parser.add_argument(folder, type=Path, required=True)
    for folder in ("--heads", "--rooms"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--model", default="steered")
    parser.add_argument("--count", type=int, default=6, help="conversations for each head or room")
    args = parser.parse_args()
    library, rng = Library.read(args.speech, args.noise), np.random.default_rng(0)
    shapes(args.model, library, args.count, rng)

    auto, rooms = Localizer(RATE, model=args.model, head="auto"), {}
    if args.heads:
        heads = [Ears(load_head(path), rng) for path in find_files(args.heads, [".sofa"])]
        rooms["human heads"] = [SimulatedRoom(ears, rng) for ears in heads * args.count]
    if args.rooms:
        rooms["measured rooms"] = [MeasuredRoom(path) for path in find_files(args.rooms, [".sofa"])] * args.count
    for name, places in rooms.items():
        switched = blamed = 0
        for room in places:
            auto.reset()
            updates = auto.process(conversation(room, library, HUMAN_SECONDS, rng)[0])
            switched += any(update.notice for update in updates)
            blamed += any(update.problem or update.warnings for update in updates)
        print(f"{name}: left `human` in {switched} of {len(places)}; blamed the channels in {blamed}")


if __name__ == "__main__":
    main()
