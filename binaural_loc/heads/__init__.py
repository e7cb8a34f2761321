"""What a head does to sound: a SOFA file, a sphere, a bare pair or the average human."""

from os.path import expanduser, isfile
from pathlib import Path

import numpy as np

from binaural_loc.errors import InputError
from binaural_loc.heads.base import Head
from binaural_loc.heads.measured import Measured
from binaural_loc.heads.shapes import Pair, Sphere
from binaural_loc.io.text import parse_number

__all__ = ["Head", "load_head"]

HUMAN = Path(__file__).with_name("human.npz")
NARROWEST_M, WIDEST_M = 0.02, 0.4


def load_head(spec: str | Path) -> Head:
    """The head named by `human`, `pair:METRES`, `sphere:METRES` or the path of a SOFA file."""
    word, _, size = (part.strip() for part in str(spec).lower().partition(":"))
    if word == "human" and not size:
        with np.load(HUMAN) as stored:
            return Measured("human", stored["directions"], stored["responses"].astype(np.float32), "human")
    if word == "auto" and not size:
        raise InputError("head 'auto' can only listen, not be simulated or trained on; name a head, such as human")
    if word in {"pair", "sphere"}:
        return (Pair if word == "pair" else Sphere)(_metres(word, size))
    path = Path(expanduser(spec))  # noqa: PTH111 - pathlib raises for an unknown user, or a name that is too long.
    if not isfile(path):  # noqa: PTH113
        raise InputError(f"head '{spec}' is not a file; use human, pair:METRES, sphere:METRES or a SOFA file")
    from binaural_loc.heads.sofa import read_sofa

    return read_sofa(path)


def _metres(word: str, size: str) -> float:
    metres = parse_number(size)
    if metres is None or not NARROWEST_M <= metres <= WIDEST_M:
        raise InputError(
            f"head '{word}:{size}' needs a width from {NARROWEST_M} to {WIDEST_M}, in metres; for 12 cm use {word}:0.12"
        )
    return metres
