"""A model file: a NumPy archive of metadata (JSON), weights (half precision) and ONNX graphs that take those weights.

The weights stand once, under their torch names, so the same file runs without torch and can be fine-tuned with it.
"""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from binaural_loc.arrays import RATE, Array
from binaural_loc.atomic import writing
from binaural_loc.errors import InputError

FORMAT = 1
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
        except InputError:
            raise
        except (
            OSError,
            EOFError,
            ValueError,
            KeyError,
            TypeError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise InputError(f"cannot use {path} as a model ({error}); {CURE}") from error
        return cls(path, about, weights, {name: graph.tobytes() for name, graph in graphs.items()})

    def write(self) -> None:
        """Write the file whole, or not at all."""
        about = json.dumps(self.about | {"format": FORMAT, "rate": RATE}).encode()
        entries: dict[str, Any] = {"about": np.frombuffer(about, np.uint8)}
        entries |= {f"graphs/{name}": np.frombuffer(graph, np.uint8) for name, graph in self.graphs.items()}
        entries |= {f"weights/{name}": weight.astype(np.float16) for name, weight in self.weights.items()}
        with writing(self.path) as file:
            np.savez_compressed(file, **entries)


class Graph:
    """One graph of a model file, on one thread. Inputs named `state...` are fed from the last outputs, in order."""

    def __init__(self, file: ModelFile, name: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # A graph that asks for weights from elsewhere is sent below a file, where no path can exist.
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(file.path))
        try:
            names = file.about["graph_weights"][name]
            weights = [file.weights[used].astype(np.float32) for used in names]
            options.add_external_initializers(names, [onnxruntime.OrtValue.ortvalue_from_numpy(w) for w in weights])
            self._session = onnxruntime.InferenceSession(file.graphs[name], options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's exceptions share no other base
            reason = " ".join(str(error).split())
            raise InputError(f"cannot load the '{name}' graph of {file.path} ({reason}); {CURE}") from error
        self._shapes = {one.name: one.shape for one in self._session.get_inputs() if one.name.startswith("state")}
        self._outputs = [one.name for one in self._session.get_outputs()]
        self.reset()

    def reset(self) -> None:
        self.state: dict[str, Array] = {name: np.zeros(shape, np.float32) for name, shape in self._shapes.items()}

    def __call__(self, **inputs: Array) -> list[Array]:
        outputs: list[Array] = self._session.run(self._outputs, inputs | self.state)
        results = len(outputs) - len(self.state)
        self.state = dict(zip(self.state, outputs[results:], strict=True))
        return outputs[:results]
