"""Accuracy of the models on scenes simulated from any folders of heads, speech and noise.

    python benchmarks/accuracy.py --heads HEADS --speech SPEECH --noise NOISE [--models steered srp] [--suites talk]

Prints one JSON line for each suite and model. docs/results.md says what the suites and figures mean.
"""

import argparse
import json
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.errors import InputError
from binaural_loc.evaluation.matching import HIT, Tally, hits, lateral_gaps, sector_errors
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.heads import Head, load_head
from binaural_loc.heads.measured import Measured
from binaural_loc.localizer import Localizer
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.rigs import Rig
from binaural_loc.simulation.scenes import Scene, make_scene
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.writing import turns
from binaural_loc.updates import Update

Results = list[tuple[Scene, list[Update]]]
Figures = dict[str, float]

SHORT = SceneSettings(
    seconds=1,
    talker_odds=(0, 1, 1, 1),
    together_share=1,
    level_spread_db=0,
    apart_deg=20,
    elevation_deg=(-30, 45),
    distance_m=(1, 2.5),
    room_m=(4, 12),
    t60_s=(0.3, 0.8),
    snr_db=(0, 20),
    sources_share=0,
    flaws_share=0,
)
LONG = SHORT.changed(seconds=8, together_share=0, snr_db=(15, 25), sources_share=1, sources_snr_db=(10, 10))


def said(update: Update) -> Array:
    return np.array([source.direction for source in update.sources]).reshape(-1, 3)


def spoke(scene: Scene) -> Array:
    return scene.directions[scene.voiced.any(1), -1]


def lateral_f1(results: Results) -> Figures:
    tallies: dict[str, Tally] = defaultdict(Tally)
    flipped = []
    for scene, (update,) in results:
        true, found = spoke(scene), said(update)
        gaps = lateral_gaps(true, found)
        rows, columns = hits(gaps)
        for key in ("f1", f"f1_{len(true)}_talkers"):
            tallies[key].add(len(true), len(found), gaps[rows, columns])
        flipped += [a * b < 0 for a, b in zip(true[rows, 0], found[columns, 0], strict=True) if abs(a) > 0.25]
    errors = {"lateral_error_deg": float(tallies["f1"].mean_error_deg), "front_back_pct": 100 * np.mean(flipped)}
    return {key: tallies[key].f1 for key in sorted(tallies)} | errors


def sector_f1(results: Results) -> Figures:
    tally = Tally()
    for scene, (update,) in results:
        tally.add(len(spoke(scene)), len(update.sources), sector_errors(spoke(scene), said(update)))
    azimuth, elevation = tally.mean_error_deg
    return {"sector_f1": tally.f1, "azimuth_dae_deg": azimuth, "elevation_dae_deg": elevation} | lateral_f1(results)


def rms_error(results: Results) -> Figures:
    errors = [lateral_gaps(scene.directions[:, -1], said(update))[0, 0] for scene, (update,) in results]
    return {"rms_deg": np.degrees(np.sqrt(np.mean(np.square(errors)))), "median_deg": np.degrees(np.median(errors))}


def live(results: Results) -> Figures:
    """Delay to a turn's first hit; its coverage after 0.5 s; reports far from all who spoke in the last second."""
    delays, covered, stray = [], [], []
    for scene, updates in results:
        rows = np.array(list(turns(scene))).reshape(-1, 5)
        seats, times = from_azimuth_elevation(*np.radians(rows[:, 2:4].T)), np.array([one.time_s for one in updates])
        gaps = [lateral_gaps(seats, said(update)) for update in updates]
        for row, (start, end) in enumerate(rows[:, :2]):
            during = (times > start) & (times <= end)
            hit = np.array([(gap[row] <= HIT).any() for gap in gaps]) & during
            if start > 0.5 and end - start > 0.8:
                delays.append(min(times[hit], default=end) - start)
                covered += hit[during & (times > start + 0.5)].tolist()
        for time, gap in zip(times, gaps, strict=True):
            stray.append((gap[(rows[:, 0] < time) & (time < rows[:, 1] + 1)] > 1.5 * HIT).all(0).any())
    figures = {"stray_pct": 100 * np.mean(stray)}
    if delays:
        median, late = 1000 * np.percentile(delays, (50, 90))
        figures |= {"delay_median_ms": median, "delay_p90_ms": late, "covered_pct": 100 * np.mean(covered)}
    return figures


SUITES = {
    "unknown": (SHORT, lateral_f1),
    "noise": (SHORT.changed(seconds=2, talker_odds=(0, 1), snr_db=(-10, 25), elevation_deg=(-20, 20)), rms_error),
    "measured": (SHORT.changed(upright_share=0, elevation_deg=(-45, 75), distance_m=(1, 1.5), apart_deg=0), sector_f1),
    "pair": (SHORT.changed(talker_odds=(0, 1, 1), t60_s=(0.25, 0.6), distance_m=(1, 2)), lateral_f1),
    "quiet": (LONG.changed(talker_odds=(1,), snr_db=(0, 40)), live),
    "talk": (LONG.changed(talker_odds=(0, 1, 1)), live),
}


def rigs_for(suite: str, corpus: Corpus, rng: np.random.Generator) -> list[Rig]:
    """The heads that listen, each with what the model is told about it."""
    if suite == "pair":
        return [Rig(head, Ears(head, rng), head) for head in map(load_head, ("pair:0.08", "pair:0.12", "pair:0.18"))]
    if suite != "measured":
        human = load_head("human")
        return [replace(rig, described=human) for rig in corpus.rigs]
    rigs = []
    for rig in corpus.rigs:
        assert isinstance(rig.head, Measured), "this suite needs SOFA files"
        kept = rng.random(len(rig.head.directions)) < 0.75
        rigs.append(
            replace(rig, described=Measured(rig.head.name, rig.head.directions[kept], rig.head.responses[kept]))
        )
    return rigs


def listen(model: str, suite: str, scenes: list[Scene]) -> Results:
    @cache
    def localizer_for(head: Head) -> Localizer:
        return Localizer(RATE, model=model, head=head, sources=1 if suite == "noise" else None)

    results = []
    for scene in scenes:
        localizer = localizer_for(scene.rig.described)
        localizer.reset()
        updates = localizer.process(scene.audio.T / 40)
        results.append((scene, updates if SUITES[suite][1] is live else [localizer.summary()]))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--heads", nargs="+", required=True)
    parser.add_argument("--speech", type=Path, required=True)
    parser.add_argument("--noise", type=Path, required=True)
    parser.add_argument("--models", nargs="+", default=["steered", "auralnet", "bil", "srp"])
    parser.add_argument("--suites", nargs="+", default=list(SUITES), choices=list(SUITES))
    parser.add_argument("--seconds", type=int, default=1000, help="of audio in each suite")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    corpus = Corpus.load(args.heads, args.speech, args.noise, SHORT, args.seed)
    for suite in args.suites:
        (settings, score), rng = SUITES[suite], np.random.default_rng(args.seed)
        chosen = replace(corpus, rigs=rigs_for(suite, corpus, rng))
        scenes = [make_scene(chosen, settings, rng) for _ in range(round(args.seconds / settings.seconds))]
        for model in args.models:
            try:
                figures = {name: round(float(value), 1) for name, value in score(listen(model, suite, scenes)).items()}
            except InputError as error:
                figures = {"refused": str(error)}
            print(json.dumps({"suite": suite, "model": model} | figures), flush=True)


if __name__ == "__main__":
    main()
