"""Results kept in a folder, so that a second run computes only what has changed."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.io.writing import writing
from binaural_loc.models import read_model


class Store:
    def __init__(self, folder: Path, *inputs: object) -> None:
        """`inputs` are whatever decides everything that is kept here."""
        self._folder, self._inputs = folder, inputs

    def given(self, *inputs: object) -> "Store":
        """For results that depend on these as well."""
        return Store(self._folder, *self._inputs, *inputs)

    def path(self, name: str) -> Path:
        return self._folder / f"{name}-{hashlib.sha256(repr(self._inputs).encode()).hexdigest()[:10]}"

    def kept(self, name: str, compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
        path = self.path(name).with_suffix(".npz")
        if path.exists():
            with np.load(path) as stored:
                return dict(stored)
        arrays = compute()
        with writing(path) as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]
        return arrays


def fingerprint(model: str) -> str:
    """Changes when the model's weights do."""
    return model if model.lower() == "srp" else hashlib.sha256(read_model(model).path.read_bytes()).hexdigest()
