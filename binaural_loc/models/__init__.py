"""What runs live, and the shipped weights."""

from collections.abc import Callable
from os.path import expanduser, isfile
from pathlib import Path

from binaural_loc.errors import InputError
from binaural_loc.heads import Head
from binaural_loc.heads.likeness import Family
from binaural_loc.models.auralnet import AuralNet
from binaural_loc.models.base import Model
from binaural_loc.models.bil import Bil
from binaural_loc.models.file import CURE, ModelFile
from binaural_loc.models.srp import Srp
from binaural_loc.models.steered import Steered

KINDS: dict[str, Callable[[ModelFile, Head], Model]] = {"steered": Steered, "auralnet": AuralNet, "bil": Bil}


def read_model(model: str) -> ModelFile:
    """Shipped weights by name, or a model file."""
    if model.lower() in KINDS:
        return ModelFile.read(Path(__file__).parent / "weights" / f"{model.lower()}.npz")
    path = Path(expanduser(model))  # noqa: PTH111
    if not isfile(path):  # noqa: PTH113
        raise InputError(f"model '{model}' is not a file; {CURE}")
    return ModelFile.read(path)


class WrongHeadError(InputError):
    """The model is sound, but was trained for other heads."""


def load_model(model: str, head: Head, insist: bool = False) -> Model:
    """With `insist`, a model is loaded even for a head on which its directions are wrong."""
    if model.lower() == "srp":
        return Srp(head)
    file = read_model(model)
    try:
        kind, family = KINDS[file.about["kind"]], file.about["heads"] and Family(**file.about["heads"])
        if insist or not family or family.admits(head):
            return kind(file, head)
        trained_on = file.about["trained_on"]["heads"]
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"cannot use {file.path} as a model (its metadata is incomplete); {CURE}") from error
    raise WrongHeadError(
        f"model '{model}' was trained for another kind of head than '{head.name}' "
        f"({trained_on}); use the model steered, which serves any head, "
        f"or fit this one with 'binaural-loc train {file.about['kind']} --from {model} --heads {head.name} ...'"
    )
