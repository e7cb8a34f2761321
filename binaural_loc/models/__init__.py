"""What runs live, and the shipped weights."""

from binaural_loc.errors import InputError
from binaural_loc.heads import Head
from binaural_loc.models.base import Model
from binaural_loc.models.srp import Srp

DEFAULT_MODEL = "srp"


def load_model(model: str, head: Head) -> Model:
    if model != "srp":
        raise InputError(f"model '{model}' is not a file; use srp")
    return Srp(head)
