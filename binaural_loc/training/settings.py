"""What a recipe can say about training, and about each network."""

from dataclasses import dataclass

from binaural_loc.errors import InputError
from binaural_loc.settings import Settings, setting


@dataclass(frozen=True)
class TrainingSettings(Settings):
    steps: int = setting(10_000, "Updates of the weights. The learning rate falls to zero over them.", 1, 10**9)
    minutes: float = setting(0.0, "Finish within this time, lowering the learning rate to suit. 0 is no limit.", 0, 1e6)
    batch: int = setting(32, "Scenes in each step, for each process.", 1, 4096)
    splits: tuple[int, ...] = setting(
        (1,), "In turn, each batch has this many times the scenes, as many times shorter. Short ones vary more.", 1, 16
    )
    echoes: int = setting(0, "Recent batches that join each new one, for when making scenes is the slow part.", 0, 64)
    learning_rate: float = setting(0.003, "The highest learning rate.", 1e-7, 1)
    weight_decay: float = setting(0.05, "Decoupled weight decay of the matrices.", 0, 1)
    muon: bool = setting(True, "Orthogonalise the matrices' updates (Muon). Otherwise all is AdamW.")
    bfloat16: bool = setting(False, "Mixed precision. It speeds bil up on processors that have it.")
    validate_every: int = setting(500, "Steps between validations, each of which saves a checkpoint.", 1, 10**9)
    validation_batches: int = setting(16, "The size of the fixed validation set.", 1, 10_000)
    patience: int = setting(10, "Stop after this many validations without a better loss.", 1, 10**6)


@dataclass(frozen=True)
class SteeredSettings(Settings):
    located_share: float = setting(
        1.0,
        "The share of a batch that trains the whole network. The rest trains only the speech network, cheaply.",
        0,
        1,
    )
    average_share: float = setting(0.55, "How often a human-like head is described only as `human`.", 0, 1)


@dataclass(frozen=True)
class AuralNetSettings(Settings):
    azimuth_sectors: int = setting(8, "M, the coarse sectors.", 2, 72)
    elevation_sectors: int = setting(3, "N, the fine sectors in each, from -75 to 75 degrees.", 1, 15)
    dropout: float = setting(0.2, "After each dense layer.", 0, 0.9)
    encoder: str = setting("attention", "attention, or recurrent (DeepEar's).")
    branches: str = setting(
        "gated", "gated, nested (-NC: no coarse output or gate), flat (-NH: one for each sector) or split (DeepEar's)."
    )
    masked_loss: bool = setting(True, "Angles count only where someone talks. Otherwise silent sectors learn 0 (-RL).")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, choices in (("encoder", "attention recurrent"), ("branches", "gated nested flat split")):
            if getattr(self, name) not in choices.split():
                raise InputError(f"{name} cannot be {getattr(self, name)!r}: give {' or '.join(choices.split())}")


@dataclass(frozen=True)
class BilSettings(Settings):
    ear_noise_share: float = setting(0.3, "The share of scenes heard with in-ear noise.", 0, 1)
    signed_weight: float = setting(
        0.0,
        "The weight of a plain cosine loss beside the absolute one, which equates hard left with hard right.",
        0,
        10,
    )
