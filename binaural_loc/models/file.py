"""A model file: a NumPy archive of metadata (JSON), weights (half precision) and ONNX graphs that take those weights.

The weights stand once, under their torch names, so the same file runs without torch and can be fine-tuned with it.
"""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.errors import InputError
from binaural_loc.io.writing import writing

FORMAT = 2
MOST_BYTES = 200_000_000
CURE = "give a model file written by 'binaural-loc train', or one of steered, auralnet, bil and srp"


@dataclass(frozen=True)
class ModelFile:
    path: Path
    about: dict[str, Any]
    """Holds at least `kind`, `network` (its settings), `heads` (those it serves) and `trained_on`."""
    weights: dict[str, Array]
    graphs: dict[str, bytes]

    @classmethod
    def read(cls, path: Path) -> "ModelFile":
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                    raise ValueError(f"it unpacks to more than {MOST_BYTES // 10**6} MB")
            with np.load(path) as stored:
                about = json.loads(stored["about"].tobytes())
                if about["format"] > FORMAT:
                    raise InputError(f"{path} has format {about['format']}, newer than {FORMAT}; upgrade binaural_loc")
                weights, graphs = (
                    {name.removeprefix(folder): stored[name] for name in stored if name.startswith(folder)}
                    for folder in ("weights/", "graphs/")
                )
            if about["rate"] != RATE:
                raise ValueError(f"it works at {about['rate']} Hz, not {RATE}")
            if not all(np.isfinite(weight).all() for weight in weights.values()):
                raise ValueError("some weights are not finite")
            return cls(path, about, weights, {name: graph.tobytes() for name, graph in graphs.items()})
        except InputError:
            raise
        except Exception as error:  # A damaged archive raises whatever its decompressor or parser does.
            reason = " ".join(str(error).split())[:200] or type(error).__name__
            raise InputError(f"cannot use {path} as a model ({reason}); {CURE}") from error

    def write(self) -> None:
        """Write the file whole, or not at all."""
        about = json.dumps({"format": FORMAT} | self.about | {"rate": RATE}).encode()
        entries: dict[str, Any] = {"about": np.frombuffer(about, np.uint8)}
        entries |= {f"graphs/{name}": np.frombuffer(graph, np.uint8) for name, graph in self.graphs.items()}
        entries |= {f"weights/{name}": weight.astype(np.float16) for name, weight in self.weights.items()}
        with writing(self.path) as file:
            np.savez_compressed(file, **entries)
