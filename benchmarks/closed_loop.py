"""Measure tracking and head turning on a simulated robot. docs/results.md defines each figure.

python benchmarks/closed_loop.py --heads HEADS --speech SPEECH --noise NOISE
"""

import argparse
import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise
from pathlib import Path
from statistics import mode

import numpy as np

from binaural_loc import Localizer
from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import to_azimuth_elevation, to_lateral_polar, wrap
from binaural_loc.heads import load_head
from binaural_loc.settings import LocalizerSettings, TurnSettings
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.filters import unit_power
from binaural_loc.simulation.robot import Emitter, Robot
from binaural_loc.simulation.robot_loop import PERIOD_S, run_loop
from binaural_loc.simulation.scenes import random_room
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.sounds import AUDIO, Sounds, find_files, read_sounds
from binaural_loc.simulation.synthetic import Rng, servo
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.updates import Source

ROOMS = SceneSettings(room_m=(4, 10), t60_s=(0.3, 0.7))
NOISE_GAIN = 10 ** (-10 / 20)
PAIRS = ("pair:0.08", "pair:0.12", "pair:0.18")
VOICES = re.compile(r"cry|sneez", re.IGNORECASE)
"""Noise files with these in their names hold voices, which a robot may turn to."""
ON_TARGET_DEG, SPEED_DEG_S = 10, 120
ONSET_S, TALK_S = 1.0, 4.0

Figures = dict[str, object]


class World:
    """Draws trials: one of the heads, a room, voices and noise."""

    def __init__(
        self, rigs: list[tuple[Ears, Localizer]], speech: Path, noise: Path, seed: int, settings: TurnSettings
    ) -> None:
        self._rigs, self._seed, self.settings = rigs, seed, settings
        files = [path for path in find_files(noise, AUDIO) if not VOICES.search(path.name)]
        ambient = [path for path in files if "ambient" in str(path.relative_to(noise)).lower()]
        self.speech = Sounds(read_sounds(find_files(speech, AUDIO)))
        self.ambience = Sounds(read_sounds(ambient or files))
        self.noises = Sounds(read_sounds([path for path in files if path not in ambient] or files))

    def trials(self, count: int) -> Iterator[tuple[Rng, Ears, Localizer]]:
        for trial in range(count):
            yield np.random.default_rng([self._seed, trial]), *self._rigs[trial % len(self._rigs)]

    def robot(self, ears: Ears, emitters: list[Emitter], rng: Rng) -> Robot:
        clip = self.ambience.pick(rng)
        bed = ears.diffuse(np.stack([self.ambience.layered(rng, 8 * RATE, 1, 12, clip) for _ in range(2)]))
        return Robot(ears, random_room(ROOMS, rng), emitters, NOISE_GAIN * unit_power(bed), rng)

    def talker(self, rng: Rng, turns: list[tuple[float, float]], seconds: float, speed: float = 0.0) -> Emitter:
        """Someone anywhere round the robot, who speaks from each start to each end."""
        sound, voice = np.zeros(round(seconds * RATE), np.float32), Sounds([self.speech.clips[self.speech.pick(rng)]])
        for start_s, end_s in turns:
            start, end = round(start_s * RATE), round(end_s * RATE)
            sound[start:end] = unit_power(voice.excerpt(rng, end - start))
        return placed(sound, rng, speed)


def placed(sound: Array, rng: Rng, speed: float = 0.0) -> Emitter:
    return Emitter(sound, rng.uniform(-np.pi, np.pi), np.radians(rng.uniform(-10, 20)), rng.uniform(1, 2.5), speed)


def nearest(sources: tuple[Source, ...], truth: Array) -> Source | None:
    """The report of a talker: the nearest in lateral angle, if it is within 20 degrees."""
    gaps = [abs(to_lateral_polar(source.direction)[0] - to_lateral_polar(truth)[0]) for source in sources]
    return sources[int(np.argmin(gaps))] if gaps and min(gaps) < math.radians(20) else None


def is_flipped(source: Source, truth: Array) -> list[bool]:
    """Nothing for a talker within 15 degrees of the plane of the ears, who is neither in front nor behind."""
    return [bool(source.direction[0] * truth[0] < 0)] if abs(truth[0]) > math.sin(math.radians(15)) else []


def percent(flags: Sequence[float]) -> float | None:
    return round(100 * float(np.mean(flags)), 1) if flags else None


def facing(world: World, trials: int) -> Figures:
    """A talker starts, and the robot turns."""
    late_s, reversed_trials, flipped = [], 0, []
    for rng, ears, localizer in world.trials(trials):
        talker = world.talker(rng, [(ONSET_S, ONSET_S + TALK_S)], ONSET_S + TALK_S)
        moments = list(run_loop(world.robot(ears, [talker], rng), localizer, ONSET_S + TALK_S, world.settings))
        moments = [moment for moment in moments if moment.time_s >= ONSET_S]
        headings = np.array([moment.heading for moment in moments])
        errors = np.degrees(abs(wrap(headings - talker.azimuth)))
        missed = np.flatnonzero(errors > ON_TARGET_DEG)
        arrival_s = (missed[-1] + 1) * PERIOD_S if len(missed) else 0.0
        motion_s = max(errors[0] - ON_TARGET_DEG, 0) / SPEED_DEG_S
        late_s.append(arrival_s - motion_s if errors[-1] <= ON_TARGET_DEG else math.inf)
        if (errors <= ON_TARGET_DEG).any():
            moves = np.degrees(np.diff(headings[max(np.argmax(errors <= ON_TARGET_DEG) - 1, 0) :]))
            reversed_trials += min(moves[moves > 0].sum(), -moves[moves < 0].sum()) > 1
        for moment in moments:
            truth = talker.direction(0) @ moment.orientation
            for update in moment.updates if abs(moment.heading - headings[0]) >= math.radians(20) else ():
                flipped += is_flipped(source, truth) if (source := nearest(update.sources, truth)) else []
    return {
        "faced_pct": percent([math.isfinite(late) for late in late_s]),
        "beyond_motion_median_s": round(float(np.median(late_s)), 2),
        "trials_with_a_reversal": int(reversed_trials),
        "front_back_errors_pct": percent(flipped),
    }


def honesty(world: World, trials: int) -> Figures:
    """The head listens for 1.5 s, turns by just 20 degrees to either side, and listens on."""
    before: list[bool] = []
    after: list[bool] = []
    claims, covered = list[tuple[float, bool]](), list[float]()
    for rng, ears, localizer in world.trials(trials):
        talker = world.talker(rng, [(ONSET_S, ONSET_S + TALK_S)], ONSET_S + TALK_S)
        robot, pose, way = world.robot(ears, [talker], rng), HeadPose(), rng.choice([-1, 1])
        localizer.reset()
        while robot.time_s < ONSET_S + TALK_S:
            pan = way * math.radians(np.clip((robot.time_s - ONSET_S - 1.5) * SPEED_DEG_S, 0, 20))
            robot.command(pan, 0, 0)
            pose.add_command(robot.time_s, pan, 0, 0)
            for update in localizer.process(
                robot.listen(PERIOD_S), pose.fixed_frame("ears", robot.time_s).orientation_at
            ):
                truth = talker.direction(0) @ robot.orientation
                if not (source := nearest(update.sources, truth)):
                    continue
                is_wrong = bool(source.direction[0] * truth[0] < 0)
                claims.append((max(source.front_probability, 1 - source.front_probability), not is_wrong))
                before += is_flipped(source, truth) if not pan else []
                after += is_flipped(source, truth) if robot.time_s > ONSET_S + 2.25 else []
                error = wrap(math.radians(source.azimuth_deg) - to_azimuth_elevation(truth)[0])
                covered += [] if is_wrong else [math.degrees(abs(error)) / source.azimuth_std_deg]
    bands = {
        f"{low}-{high}": [one for one in claims if low <= one[0] < high + (high == 1)] for low, high in pairwise(BANDS)
    }
    return {
        "front_back_errors_before_pct": percent(before),
        "front_back_errors_after_pct": percent(after),
        "reports_claimed_pct_right_pct": {
            band: [len(rows), percent([row[0] for row in rows]), percent([row[1] for row in rows])]
            for band, rows in bands.items()
        },
        "azimuth_within_1_and_2_std_pct": [percent([ratio <= limit for ratio in covered]) for limit in (1, 2)],
    }


def identities(world: World, trials: int) -> Figures:
    """Two take turns, one of them walking round the robot all the while. Each turn is a trial."""
    switches, turns_taken = np.zeros(2), 0
    for rng, ears, localizer in world.trials(math.ceil(trials / 9)):
        times = ONSET_S + np.cumsum(rng.uniform((0.25, 1.5), (1, 3), (12, 2)))
        turns = [(start, end) for start, end in times.reshape(-1, 2).tolist()]
        speeds = rng.permutation([0, rng.choice([-1, 1]) * math.radians(20)])
        talkers = [world.talker(rng, turns[who::2], times[-1], speeds[who]) for who in (0, 1)]
        moments = list(run_loop(world.robot(ears, talkers, rng), localizer, times[-1], world.settings))
        for who, talker in enumerate(talkers):
            by_turn = [
                [
                    source.id
                    for moment in moments
                    for update in (moment.updates if start + 0.5 < moment.time_s <= end else ())
                    if (source := nearest(update.sources, talker.direction(moment.time_s) @ moment.orientation))
                ]
                for start, end in turns[who::2]
            ]
            usual = [mode(ids) for ids in by_turn if ids]
            held = [one for one, run in groupby(chain(*by_turn)) if len(list(run)) * localizer.period_s >= 0.25]
            switches += [sum(old != new for old, new in pairwise(ids)) for ids in (usual, held)]
            turns_taken += max(len(usual) - 1, 0)
    between, within_too = np.round(20 * switches / max(turns_taken, 1), 1).tolist()
    return {"turns": turns_taken, "switches_in_20_turns": between, "counting_those_within_a_turn": within_too}


def stillness(world: World, trials: int) -> Figures:
    """Nobody talks: a machine or household sound after another, and servos under the head. 3 s a trial."""
    turns = rooms = 0
    for rng, ears, localizer in world.trials(math.ceil(trials / 10)):
        noises = [np.concatenate([world.noises.excerpt(rng, 5 * RATE) for _ in range(6)]) for _ in range(2)]
        servos = Emitter(unit_power(servo(rng, 30 * RATE)), rng.uniform(-np.pi, np.pi), -1.0, 0.3)
        robot = world.robot(ears, [servos, *(placed(noise, rng) for noise in noises)], rng)
        moved_s = [
            moment.time_s for moment in run_loop(robot, localizer, 30, world.settings) if moment.command.is_moving
        ]
        turns += sum(later - earlier > 1 for earlier, later in pairwise([-math.inf, *moved_s]))
        rooms += 1
    return {"minutes": rooms / 2, "turns": turns}


def on_board(world: World, trials: int) -> Figures:
    """A voice on the head or on the base talks for 30 s."""
    furthest_deg = []
    for index, (rng, ears, localizer) in enumerate(world.trials(math.ceil(trials / 10))):
        voice = replace(world.talker(rng, [(1, 30)], 30), carrier="head" if index % 2 else "base")
        steps = run_loop(world.robot(ears, [voice], rng), localizer, 30, world.settings)
        furthest_deg.append(math.degrees(max(abs(step.heading) for step in steps)))
    within = percent([angle <= 180 for angle in furthest_deg])
    return {"within_half_a_turn_pct": within, "furthest_deg": round(max(furthest_deg))}


BANDS = (0.5, 0.6, 0.7, 0.8, 0.95, 0.99, 1)
SUITES = {suite.__name__: suite for suite in (facing, honesty, identities, stillness, on_board)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--heads", type=Path, required=True, help="a folder of SOFA files, unknown to the localiser")
    parser.add_argument("--speech", type=Path, required=True, help="a folder with one file for each voice")
    parser.add_argument("--noise", type=Path, required=True, help="a folder; files under 'ambient' come from all sides")
    parser.add_argument("--model", default=LocalizerSettings().model)
    parser.add_argument("--min-confidence", type=float, default=TurnSettings().min_confidence)
    parser.add_argument(
        "--open-loop", action="store_true", help="servos without feedback, and no trajectory controller"
    )
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--suites", nargs="+", choices=list(SUITES), default=list(SUITES))
    parser.add_argument("--ears", nargs="+", choices=["heads", "pairs"], default=["heads", "pairs"])
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    for kind in args.ears:
        if kind == "heads":
            human = Localizer(RATE, model=args.model, head="human")
            rigs = [(Ears(load_head(str(path)), rng), human) for path in find_files(args.heads, [".sofa"])]
        else:
            rigs = [(Ears(load_head(pair), rng), Localizer(RATE, model=args.model, head=pair)) for pair in PAIRS]
        world = World(
            rigs,
            args.speech,
            args.noise,
            args.seed,
            TurnSettings(min_confidence=args.min_confidence, open_loop=args.open_loop),
        )
        for suite in args.suites:
            print(json.dumps({"ears": kind, "suite": suite, **SUITES[suite](world, args.trials)}), flush=True)


if __name__ == "__main__":
    main()
