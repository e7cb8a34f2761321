import csv
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

from binaural_loc import Localizer
from binaural_loc.arrays import RATE
from binaural_loc.errors import InputError
from binaural_loc.models import read_model
from binaural_loc.simulation.recipe import read_recipe
from binaural_loc.training.run import Job, fit, make_task, train_to_file

TINY = ["scenes.seconds=1", "scenes.synthetic_clips=3", "scenes.generated_heads=0", "training.validation_batches=2"]
TINY += ["training.splits=[1]", "training.echoes=0"]
MAIN = "from binaural_loc.cli import main; main()"


def job(kind, folders, *changes, head="pair:0.15", start=None):
    return Job(read_recipe(kind, [*TINY, *changes]), [head], *folders, start=start)


def arguments(kind, folders, out, *changes):
    data = ["--heads", "pair:0.15", "--speech", folders[0], "--noise", folders[1], "--out", out, "--workers", "0"]
    return ["train", kind, *map(str, data), *(f"--set={change}" for change in (*TINY, *changes))]


def validations(folder):
    rows = [row for log in sorted(folder.rglob("metrics.csv")) for row in csv.DictReader(log.read_text().splitlines())]
    return [float(row["validation"]) for row in rows if row.get("validation")]


def test_fine_tuning_fits_a_shipped_model_to_a_head_that_it_refused(folders, tmp_path):
    with pytest.raises(InputError, match="binaural-loc train bil --from bil"):
        Localizer(RATE, model="bil", head="pair:0.15")
    changes = "training.steps=21", "training.batch=8", "training.validate_every=7", "scenes.snr_db=[10,30]"
    train_to_file(job("bil", folders, *changes, "training.learning_rate=0.0005", start="bil"), tmp_path / "mine.npz", 1)

    losses = validations(tmp_path)
    assert read_model(str(tmp_path / "mine.npz")).about["trained_on"]["validation_loss"] == pytest.approx(min(losses))
    sound = np.random.default_rng(0).standard_normal(RATE + 5)
    localizer = Localizer(RATE, model=str(tmp_path / "mine.npz"), head="pair:0.15", sources=1)
    localizer.process(np.stack([sound[5:], sound[:-5]], 1) + 0.1 * np.random.default_rng(1).standard_normal((RATE, 2)))
    assert localizer.summary().sources[0].azimuth_deg == pytest.approx(45, abs=15)
    with pytest.raises(InputError, match="another kind of head"):
        Localizer(RATE, model=str(tmp_path / "mine.npz"), head="human")


def test_steered_learns_from_scratch_and_exports(folders, tmp_path):
    changes = "training.steps=24", "training.batch=2", "training.validate_every=4", "scenes.talker_odds=[0,1]"
    changes += ("training.echoes=1",)
    train_to_file(job("steered", folders, *changes, head="human"), tmp_path / "mine.npz", 0)
    losses = validations(tmp_path)
    assert losses[-1] < losses[0]
    localizer = Localizer(RATE, model=str(tmp_path / "mine.npz"), head="sphere:0.2", sources=2)
    assert len(localizer.process(np.random.default_rng(0).standard_normal((RATE, 2)))[-1].sources) == 2


def test_a_seed_fixes_the_weights_whatever_the_workers(folders, tmp_path):
    same = job("auralnet", folders, "training.steps=3", "training.batch=4")
    first, second = (fit(same, tmp_path / str(workers), workers)[0].network.state_dict() for workers in (0, 2))
    assert all(torch.equal(first[name], second[name]) for name in first)


def test_training_stops_when_validation_stops_improving(folders, tmp_path):
    changes = "training.steps=400", "training.batch=2", "training.validate_every=2", "training.patience=2"
    _, about = fit(job("auralnet", folders, *changes, "training.learning_rate=0.5"), tmp_path, 0)
    assert about["trained_on"]["scenes"] < 200


def test_a_killed_run_resumes(folders, tmp_path):
    changes = "training.steps=60", "training.batch=2", "training.validate_every=10"
    command = [sys.executable, "-c", MAIN, *arguments("auralnet", folders, tmp_path / "mine.npz", *changes)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as first:
        while first.poll() is None and not any(tmp_path.rglob("last.ckpt")):
            time.sleep(0.02)
        time.sleep(0.1)
        first.kill()
    assert not (tmp_path / "mine.npz").exists()

    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    assert 0 < len(validations(max(tmp_path.rglob("version_*")))) < 6
    assert read_model(str(tmp_path / "mine.npz")).about["trained_on"]["scenes"] == 120
    assert "exists already" in subprocess.run(command, capture_output=True, text=True, check=False).stderr


def test_two_processes_train_one_model(folders, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    changes = "training.steps=4", "training.batch=2", "training.minutes=10"
    train = ["--no-python", "env", "GLOO_SOCKET_IFNAME=lo", sys.executable, "-c", MAIN]
    train += arguments("auralnet", folders, tmp_path / "mine.npz", *changes)
    subprocess.run([sys.executable, *launcher, *train], check=True, stdout=subprocess.DEVNULL, timeout=300)
    assert read_model(str(tmp_path / "mine.npz")).about["trained_on"]["scenes"] == 2 * 4 * 2


def test_fine_tuning_refuses_another_network():
    with pytest.raises(InputError, match="not this recipe's auralnet"):
        make_task("auralnet", {}, "bil")
