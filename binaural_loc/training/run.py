"""From a recipe and folders of data to one model file."""

import hashlib
import logging
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint, TQDMProgressBar
from lightning.pytorch.loggers import CSVLogger
from torch.utils.data import DataLoader, Dataset

from binaural_loc.arrays import RATE
from binaural_loc.errors import InputError
from binaural_loc.heads.likeness import Family
from binaural_loc.models import read_model
from binaural_loc.settings import Settings
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.training.batches import Batches, Numbers, loader
from binaural_loc.training.export import export
from binaural_loc.training.loop import Learner
from binaural_loc.training.settings import AuralNetSettings, BilSettings, SteeredSettings, TrainingSettings
from binaural_loc.training.tasks.auralnet import AuralNetTask
from binaural_loc.training.tasks.base import Batch, Task
from binaural_loc.training.tasks.bil import BilTask
from binaural_loc.training.tasks.steered import SteeredTask

TASKS: dict[str, tuple[Callable[[Any], Task], Settings]] = {
    "steered": (SteeredTask, SteeredSettings()),
    "auralnet": (AuralNetTask, AuralNetSettings()),
    "bil": (BilTask, BilSettings()),
}


@dataclass(frozen=True)
class Job:
    """Everything that decides what is learned."""

    recipe: dict[str, Any]
    heads: Sequence[str]
    speech: Path
    noise: Path
    seed: int = 0
    start: str | None = None
    """A model whose weights to begin with."""


def train_to_file(job: Job, out: Path, workers: int) -> None:
    """Train and write `out`. Checkpoints and the log go in a folder beside it, from which the same job resumes."""
    folder = out.with_name(f"{out.name}.run")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write beside {out} ({error.strerror}); give another --out") from error
    task, about = fit(job, folder, workers)
    if os.environ.get("RANK", "0") == "0":
        export(task.network, task.steps(), about, out)


def make_task(kind: str, network: dict[str, Any], start: str | None = None) -> Task:
    if kind not in TASKS:
        raise InputError(f"the recipe's model is {kind!r}; write 'model:' and one of {', '.join(TASKS)}")
    make, defaults = TASKS[kind]
    task = make(defaults.changed(**network))
    if start:
        state, weights = task.network.state_dict(), read_model(start).weights
        if {name: value.shape for name, value in state.items() if value.is_floating_point()} != {
            name: weight.shape for name, weight in weights.items()
        }:
            raise InputError(f"model '{start}' is not this recipe's {kind} network; use the recipe it was trained with")
        task.network.load_state_dict(state | {name: torch.from_numpy(weight) for name, weight in weights.items()})
    return task


def fit(job: Job, folder: Path, workers: int) -> tuple[Task, dict[str, Any]]:
    """The task, holding the weights that validated best, and the model file's metadata."""
    kind = str(job.recipe.get("model")).lower()
    scenes = SceneSettings().changed(**job.recipe["scenes"])
    settings = TrainingSettings().changed(**job.recipe["training"])
    torch.manual_seed(job.seed)
    torch.set_float32_matmul_precision("high" if torch.cuda.is_available() else "highest")
    task = make_task(kind, job.recipe["network"], job.start)
    corpus = Corpus.load(job.heads, job.speech, job.noise, scenes, job.seed)
    task.prepare(corpus.rigs)

    # Each job has a folder of its own, so a changed recipe never resumes another's checkpoint.
    folder = folder / hashlib.sha256(repr(job).encode()).hexdigest()[:8]
    trainer = make_trainer(settings, folder)
    training, validation = (
        Batches(task, part, scenes, settings, [job.seed, number, trainer.global_rank])
        for number, part in enumerate(corpus.split())
    )
    fixed = list(loader(validation, range(settings.validation_batches), workers))
    loss = learn(trainer, Learner(task, settings), training, fixed, workers)
    heads = [rig.head for rig in corpus.rigs]
    return task, {
        "kind": kind,
        "heads": None if task.serves_any_head else asdict(Family.of(heads)),
        "recipe": job.recipe,
        "trained_on": {
            "heads": Path(heads[0].name).name if len(heads) == 1 else f"{len(heads)} heads",
            "speech_minutes": round(sum(map(len, corpus.speech.clips)) / RATE / 60, 1),
            "scenes": round(trainer.global_step * settings.batch * fmean(settings.splits) * trainer.world_size),
            "started_from": job.start and Path(job.start).name,
            "seed": job.seed,
            "validation_loss": loss,
        },
    }


def learn(
    trainer: lightning.Trainer, learner: Learner, batches: Dataset[Batch], validation: list[Batch], workers: int
) -> float:
    """Train, or resume. Leaves the weights that validated best in the network, and returns their loss."""
    settings = learner.settings
    with warnings.catch_warnings(), ExitStack() as stack:
        torch.set_flush_denormal(True)  # They are slow. The rest of the process may need them, though.
        stack.callback(torch.set_flush_denormal, False)
        warnings.filterwarnings("ignore", module="lightning")
        trainer.fit(
            learner,
            loader(batches, Numbers(min(settings.validate_every, settings.steps)), workers),
            DataLoader(validation, batch_size=None),  # type: ignore[arg-type]
            ckpt_path=next(Path(trainer.default_root_dir).glob("last.ckpt"), None),
        )
    learner.network.cpu().load_state_dict(learner.best_weights)
    return learner.best_loss


def make_trainer(settings: TrainingSettings, folder: Path) -> lightning.Trainer:
    """One process, or as many as torchrun started."""
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    here, everywhere = (int(os.environ.get(name, "1")) for name in ("LOCAL_WORLD_SIZE", "WORLD_SIZE"))
    return lightning.Trainer(
        default_root_dir=folder,
        devices=here,
        num_nodes=everywhere // here,
        strategy="ddp" if everywhere > 1 else "auto",
        use_distributed_sampler=False,
        precision="bf16-mixed" if settings.bfloat16 else "32-true",
        max_steps=settings.steps,
        max_epochs=-1,
        num_sanity_val_steps=0,
        gradient_clip_val=3.0,
        benchmark=True,
        enable_model_summary=False,
        logger=CSVLogger(folder, name="log"),
        callbacks=[
            TQDMProgressBar(refresh_rate=10),
            # A resumed run first ends its old epoch again, with no validation to check.
            EarlyStopping("validation", patience=settings.patience, check_on_train_epoch_end=False),
            ModelCheckpoint(folder, "last", enable_version_counter=False, save_on_train_epoch_end=True),
        ],
    )
