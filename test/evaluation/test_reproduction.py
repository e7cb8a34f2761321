import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import sofar
import torch

from binaural_loc.arrays import RATE
from binaural_loc.geometry import even_directions, from_azimuth_elevation, to_azimuth_elevation
from binaural_loc.heads import load_head
from binaural_loc.models.auralnet import to_sectors
from binaural_loc.reproduction.auralnet import VARIANTS
from binaural_loc.reproduction.cafeteria import AZIMUTHS, ELEVATIONS, on_grid
from binaural_loc.reproduction.frontal_scenes import FrontalScenes
from binaural_loc.simulation.sounds import Sounds, read_sounds
from binaural_loc.training.run import make_task
from scripts.tiny_bag import ROOT

VOICES = ROOT / "binaural_loc" / "demo" / "voices.flac"
FRONT = from_azimuth_elevation(np.radians([-70, -30, 0, 30, 70]), 0)


def write_sofa(path, directions):
    sofa = sofar.Sofa("SimpleFreeFieldHRIR")
    sofa.Data_IR, sofa.Data_SamplingRate = load_head("human").impulse_responses(directions), RATE
    sofa.SourcePosition = np.column_stack([*np.degrees(to_azimuth_elevation(directions)), np.ones(len(directions))])
    sofar.write_sofa(path, sofa)
    return path


@pytest.mark.parametrize(("name", "millions"), list(zip(VARIANTS, (1.11, 1.00, 1.53, 1.11, 1.96), strict=True)))
def test_each_variant_has_the_papers_size_and_uses_every_weight(name, millions):
    task = make_task("auralnet", VARIANTS[name])
    assert round(sum(weight.numel() for weight in task.network.parameters()) / 1e6, 2) == millions
    losses = task.losses({"audio": torch.randn(2, 2, RATE), "truth": torch.zeros(2, 8, 3, 3)})
    assert bool(losses["azimuth"]) == (name == "AuralNet-RL")
    assert ("coarse" in losses) == (name in ("AuralNet", "AuralNet-RL"))
    sum(losses.values()).backward()
    assert all(weight.grad is not None for weight in task.network.parameters())


def test_the_grid_fills_the_sectors_as_in_the_paper():
    sectors = to_sectors(on_grid(AZIMUTHS[:, None], ELEVATIONS).reshape(-1, 3), (8, 3))[0]
    assert np.unique(sectors, axis=0, return_counts=True)[1].tolist() == [81, 90, 90] * 8


def test_auralnets_table_is_made_and_a_second_run_trains_nothing(command):
    changes = ["protocol.training_scenes=16", "protocol.test_scenes=1", "protocol.final_steps=[1]", "training.steps=1"]
    changes += ["training.batch=4", "training.validation_batches=1", "training.bfloat16=false", "training.muon=false"]
    arguments = ["reproduce", "auralnet", "--out", "out", "--head", write_sofa("head.sofa", even_directions(100))]
    arguments += [f"--{name}={VOICES}" for name in ("speech", "noise", "test-speech", "test-noise")]
    arguments += ["--model", "srp", *(f"--set={change}" for change in changes)]
    assert command(*arguments).status == 0
    table = Path("out/report.csv").read_text()
    assert [line.split(",")[0].strip('"') for line in table.splitlines()[1::18]] == [*VARIANTS, "AuralNet", "srp"]
    assert [row["steps"] for row in csv.DictReader(table.splitlines())][:-18:18] == ["1"] * 5 + ["2"]
    for folder in filter(Path.is_dir, Path("out").iterdir()):
        shutil.rmtree(folder)
    assert command(*arguments).status == 0
    assert Path("out/report.csv").read_text() == table
    assert not any(map(Path.is_dir, Path("out").iterdir()))


def test_bils_snr_is_the_mean_of_the_ears(tmp_path):
    room = FrontalScenes(
        write_sofa(tmp_path / "room.sofa", FRONT), Sounds(read_sounds([VOICES])), np.random.default_rng(0)
    )
    speech, noisy = (room.utterance(4, 2, snr_db, np.random.default_rng(1)) for snr_db in (np.inf, 10))
    speech = speech * np.vdot(speech, noisy) / np.vdot(speech, speech)
    assert np.mean(20 * np.log10(speech.std(1) / (noisy - speech).std(1))) == pytest.approx(10, abs=0.3)


def test_bils_error_falls_as_the_snr_rises(command):
    changes = "--set=protocol.snrs_db=[-40,20]", "--set=protocol.clean_repeats=1", "--set=protocol.seconds=1"
    data = "--rooms", write_sofa("room.sofa", FRONT), "--test-speech", VOICES
    data += "--head", write_sofa("head.sofa", even_directions(100))
    assert command("reproduce", "bil", "--out", "out", *data, "--model", "srp", *changes).status == 0
    with Path("out/report.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["model"].startswith("srp")]
    worst, good, clean, head_given = (float(row["rms_error_deg"]) for row in rows)
    assert worst > 20 > 8 > max(good, clean, head_given)
    assert "listeners, published" in Path("out/report.html").read_text()
