"""How much of the gap between `human` and a head's true description `calibrate` recovers.

    OMP_NUM_THREADS=1 python benchmarks/calibration.py --heads HEADS --surrey FOLDER --speech SPEECH --noise NOISE

Each head (the SOFA files of HEADS, and lopsided shells) is calibrated on two minutes in one simulated room, before one
source 1 to 1.5 m away and 25 to 35 dB over the ambience. Both are 0.8 m or more from the walls and the floor.
Directions are known to about 2 degrees. The microphones differ by up to 3 dB, of which the true description knows too.
Each head is tested on 1.5 s of voices in other rooms, all round, within 14 degrees of level and 10 to 30 dB over the
ambience.

FOLDER holds one head's SOFA files: `head.sofa` without a room, and others with one. Each room calibrates for the rest.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from conversations import Library, SimulatedRoom, recorded, under

from binaural_loc.arrays import RATE, Array
from binaural_loc.calibration.recording import by_table
from binaural_loc.calibration.result import calibrate_recording
from binaural_loc.calibration.sweeps import sweeps
from binaural_loc.geometry import even_directions, from_azimuth_elevation, to_azimuth_elevation
from binaural_loc.heads import Head, load_head
from binaural_loc.heads.measured import Measured
from binaural_loc.io.streams import file_stream
from binaural_loc.io.tables import Row
from binaural_loc.localizer import Localizer
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.measured_room import MeasuredRoom, hear
from binaural_loc.simulation.rigs import lopsided_shell
from binaural_loc.simulation.sounds import find_files
from binaural_loc.simulation.synthetic import Rng
from binaural_loc.tracking.rotations import from_pan_tilt

SECONDS, CLIP, CLEAR_M = 120, 3 * RATE // 2, 0.8
WAYS = {
    "talker": (False, [0, 18, -18], 120),
    "sweeps": (True, [0, 18, -18], 120),
    "level": (False, [0], 120),
    "guided": (False, [0], 12),
}
"""Whether the source plays sweeps, the tilts of the head's turns in degrees, and how many stops it makes in all."""
Clip = tuple[Array, Array]
"""Audio, and the direction that it comes from."""
Place = SimulatedRoom | MeasuredRoom


def clear_spot(ears: Ears, rng: Rng) -> tuple[SimulatedRoom, float, float]:
    """A room, and the bearing and distance of a source, with the head and the source clear of walls and floor."""
    while True:
        place, bearing, distance = SimulatedRoom(ears, rng), rng.uniform(-np.pi, np.pi), rng.uniform(1, 1.5)
        both = place.room.listener + np.outer([0, distance], from_azimuth_elevation(bearing, 0))
        if min(both.min(), (place.room.size - both).min()) > CLEAR_M:
            return place, bearing, distance


def turning(ears: Ears, tilts_deg: list[int], stops: int, rng: Rng) -> tuple[SimulatedRoom, Array, list[Array]]:
    """The room, the directions and the responses of a head that turns once round at each tilt."""
    (place, bearing, distance), tilts = clear_spot(ears, rng), np.repeat(np.radians(tilts_deg), stops // len(tilts_deg))
    pans = 2 * np.pi * len(tilts_deg) * np.arange(stops) / stops
    room, heading = place.room, from_azimuth_elevation(bearing, 0)
    source, seed = distance * heading, rng.integers(2**32)
    # The head pans until the source is at each azimuth, and leans so that it is at that elevation.
    facings = [from_pan_tilt(bearing, tilt) @ from_pan_tilt(-pan) for pan, tilt in zip(pans, tilts, strict=True)]
    reverberation_db = rng.uniform(-6, 0)
    responses = [
        place.response(replace(room, facing=facing), source, np.random.default_rng(seed), reverberation_db)
        for facing in facings
    ]
    return place, heading @ np.array(facings), responses


def session(place: Place, responses: list[Array], dry: Array, library: Library, unequal_db: float, rng: Rng) -> Array:
    size = SECONDS * RATE // len(responses)
    audio = np.zeros((2, (SECONDS + 1) * RATE), np.float32)
    for start, response in zip(range(0, len(dry), size), responses, strict=False):
        audio[:, start : start + size + RATE] += hear(np.pad(dry[start : start + size], (0, RATE)), response)
    ambience = np.resize(place.diffuse(library.ambience, 20 * RATE, rng).T, audio.T.shape).T
    return recorded(under(audio, 0) + under(ambience, rng.uniform(25, 35)), unequal_db, rng)


def clips(places: Iterator[Place], library: Library, unequal_db: float, rng: Rng) -> list[Clip]:
    made = []
    for place in places:
        direction, response = place.seat(rng)
        speech = under(hear(library.speech.excerpt(rng, CLIP), response), 0)
        ambience = under(place.diffuse(library.ambience, CLIP, rng), rng.uniform(10, 30))
        made.append((recorded(speech + ambience, unequal_db, rng), direction))
    return made


def errors(model: str, head: Head | str, tests: list[Clip], known_db: float = 0.0) -> Array:
    """For each clip: the lateral error in degrees, and whether front and back were confused (NaN at the very side)."""
    localizer, found = Localizer(RATE, model=model, head=head, sources=1), []
    for audio, truth in tests:
        localizer.reset()
        localizer.process(audio / 32768 * 10 ** (np.array([-known_db, known_db]) / 40))
        (source,) = localizer.summary().sources
        is_confused = (source.front_probability > 0.5) != (truth[0] > 0) if abs(truth[0]) > 0.17 else np.nan
        found.append((abs(np.degrees(np.arcsin(source.direction[1]) - np.arcsin(truth[1]))), 100 * is_confused))
    return np.array(found)


def calibrated(audio: Array, directions: Array) -> tuple[Head, float]:
    """By way of files, as the command does it. Also gives the CPU seconds that this took."""
    stop_s, angles = SECONDS * RATE // len(directions) / RATE, np.degrees(to_azimuth_elevation(directions)).T
    rows = [Row(number * stop_s, (number + 1) * stop_s, *pair) for number, pair in enumerate(angles)]
    with TemporaryDirectory() as folder:
        soundfile.write(sound := f"{folder}/turn.wav", audio, RATE)
        start = time.process_time()
        calibrate_recording(by_table(file_stream(sound), (0, 1), rows, "")).write(sofa := Path(folder, "head.sofa"))
        return load_head(sofa), time.process_time() - start


def described(head: Head) -> Head:
    """As a dense SOFA file would give it."""
    directions = even_directions(600)
    return head if isinstance(head, Measured) else Measured(head.name, directions, head.impulse_responses(directions))


def source(way: str, library: Library, rng: Rng) -> Array:
    return (
        sweeps(SECONDS) if WAYS[way][0] else library.speech.layered(rng, SECONDS * RATE, 1, 1, library.speech.pick(rng))
    )


def report(kind: str, ways: list[str], results: list[list[Array]], has_back: bool = True) -> None:
    """`results` holds, for each head, the errors of `human`, of the true head and of each way to calibrate."""
    means = np.concatenate(results, 1).T
    for what, rows in zip(("mean lateral error, degrees", "front/back errors, %"), means[: 1 + has_back], strict=False):
        human, true, *ours = np.nanmean(rows, 0)
        shares = (
            f"{way} {one:.2f} ({(human - one) / (human - true):.0%})" for way, one in zip(ways, ours, strict=True)
        )
        print(f"{kind}, {what}: human {human:.2f}, true {true:.2f};", ", ".join(shares), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for folder in ("--speech", "--noise"):
        parser.add_argument(folder, type=Path, required=True)
    for folder in ("--heads", "--surrey"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--model", default="steered")
    parser.add_argument("--shells", type=int, default=5)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--clips", type=int, default=40, help="for each head")
    args = parser.parse_args()
    library, rng, longest_s = Library.read(args.speech, args.noise), np.random.default_rng(0), 0.0
    kinds = {
        "measured heads": [load_head(path) for path in find_files(args.heads, [".sofa"])] if args.heads else [],
        "lopsided shells": [lopsided_shell(rng) for _ in range(args.shells)],
    }
    for kind, heads in kinds.items():
        results = []
        for head in heads:
            ears, unequal_db = Ears(head, rng), rng.uniform(-3, 3)
            tests = clips((SimulatedRoom(ears, rng) for _ in range(args.clips)), library, unequal_db, rng)
            results.append([errors(args.model, "human", tests), errors(args.model, described(head), tests, unequal_db)])
            for way in args.ways:
                place, directions, responses = turning(ears, *WAYS[way][1:], rng)
                audio = session(place, responses, source(way, library, rng), library, unequal_db, rng)
                ours, seconds = calibrated(audio, directions)
                results[-1].append(errors(args.model, ours, tests))
                longest_s = max(longest_s, seconds)
        if results:
            report(kind, args.ways, results)
            print(f"the longest calibration so far took {longest_s:.1f} s of CPU")
    if args.surrey:
        rooms = [MeasuredRoom(path) for path in find_files(args.surrey, [".sofa"]) if path.stem != "head"]
        ways, results = ["talker", "sweeps"], []
        for room in rooms:
            others = [other for other in rooms if other is not room]
            tests = clips((others[n % len(others)] for n in range(args.clips)), library, 0, rng)
            sessions = (session(room, list(room.responses), source(way, library, rng), library, 0, rng) for way in ways)
            heads = [
                "human",
                load_head(args.surrey / "head.sofa"),
                *(calibrated(a, room.directions)[0] for a in sessions),
            ]
            results.append([errors(args.model, head, tests) for head in heads])
        report("measured rooms", ways, results, has_back=False)


if __name__ == "__main__":
    main()
