"""Runs one graph of a model file, step by step."""

import numpy as np
import onnxruntime

from binaural_loc.arrays import Array
from binaural_loc.errors import InputError
from binaural_loc.models.file import CURE, ModelFile

_shared = onnxruntime.OrtValue.ortvalue_from_numpy


class Graph:
    """On one thread. Inputs named `state...` are fed from the last outputs, in order; `constants` never change.

    Two sets of arrays take turns as the state that is read and the state that is written, so a step converts none.
    """

    def __init__(self, file: ModelFile, name: str, **constants: Array) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            names = file.about["graph_weights"][name]
            weights = [file.weights[used].astype(np.float32) for used in names]
            options.add_external_initializers(names, list(map(_shared, weights)))
            self._session = onnxruntime.InferenceSession(file.graphs[name], options, ["CPUExecutionProvider"])
            self._bind(constants)
        except Exception as error:  # ONNX Runtime's exceptions share no other base
            reason = " ".join(str(error).split())
            raise InputError(f"cannot load the '{name}' graph of {file.path} ({reason}); {CURE}") from error

    def _bind(self, constants: dict[str, Array]) -> None:
        shapes = {one.name: one.shape for one in self._session.get_inputs() if one.name.startswith("state")}
        outputs = self._session.get_outputs()
        self._constants = constants
        self._results = [np.zeros(one.shape, np.float32) for one in outputs[: len(outputs) - len(shapes)]]
        self._states = [[np.zeros(shape, np.float32) for shape in shapes.values()] for _ in range(2)]
        self._bindings = [self._session.io_binding() for _ in range(2)]
        for binding, before, after in zip(self._bindings, self._states, reversed(self._states), strict=True):
            for name, array in (*constants.items(), *zip(shapes, before, strict=True)):
                binding.bind_ortvalue_input(name, _shared(array))
            for output, array in zip(outputs, self._results + after, strict=True):
                binding.bind_ortvalue_output(output.name, _shared(array))
        self._turn = 0

    @property
    def state(self) -> list[Array]:
        """What the next step will read. It may be changed in place."""
        return self._states[self._turn]

    def reset(self) -> None:
        for array in self.state:
            array.fill(0)

    def __call__(self, **inputs: Array) -> list[Array]:
        binding = self._bindings[self._turn]
        inputs = {name: np.ascontiguousarray(array) for name, array in inputs.items()}  # Bound, not copied.
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        self._session.run_with_iobinding(binding)
        self._turn = 1 - self._turn
        return [result.copy() for result in self._results]
