"""Runs one graph of a model file, step by step."""

import os

import numpy as np
import onnxruntime

from binaural_loc.arrays import Array
from binaural_loc.errors import InputError
from binaural_loc.models.file import CURE, ModelFile
from binaural_loc.models.format_1 import port_names

onnxruntime.disable_telemetry_events()  # For a program that loaded it before this package.
_shared = onnxruntime.OrtValue.ortvalue_from_numpy


class Graph:
    """On one thread. The input `state.NAME` is fed from the last step's output `next.NAME`; `constants` never change.

    Two sets of arrays take turns as the state that is read and the state that is written, so a step converts none.
    """

    def __init__(self, file: ModelFile, name: str, **constants: Array) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # A graph can name files to take weights from. It finds none there.
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
        try:
            names = file.about["graph_weights"][name]
            weights = [file.weights[used].astype(np.float32) for used in names]
            options.add_external_initializers(names, list(map(_shared, weights)))
            self._session = onnxruntime.InferenceSession(file.graphs[name], options, ["CPUExecutionProvider"])
            self._bind(file, name, constants)
        except Exception as error:  # ONNX Runtime's exceptions share no other base
            reason = " ".join(str(error).split())
            raise InputError(f"cannot load the '{name}' graph of {file.path} ({reason}); {CURE}") from error

    def _bind(self, file: ModelFile, graph: str, constants: dict[str, Array]) -> None:
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        renamed = (
            port_names(file.about["kind"], graph, [one.name for one in outputs]) if file.about["format"] == 1 else {}
        )
        ports = {renamed.get(port.name, port.name): port for port in (*inputs, *outputs)}
        states = {name.removeprefix("state."): port for name, port in ports.items() if name.startswith("state.")}
        results = {name: port for name, port in ports.items() if port in outputs and not name.startswith("next.")}

        self._constants, self._turn = constants, 0
        self._results = {name: np.zeros(port.shape, np.float32) for name, port in results.items()}
        self._states = [{name: np.zeros(port.shape, np.float32) for name, port in states.items()} for _ in range(2)]
        self._bindings = [self._session.io_binding() for _ in range(2)]
        for binding, before, after in zip(self._bindings, self._states, reversed(self._states), strict=True):
            for name, array in constants.items():
                binding.bind_ortvalue_input(name, _shared(array))
            for name, array in self._results.items():
                binding.bind_ortvalue_output(ports[name].name, _shared(array))
            for name, port in states.items():
                binding.bind_ortvalue_input(port.name, _shared(before[name]))
                binding.bind_ortvalue_output(ports[f"next.{name}"].name, _shared(after[name]))

    def state(self, name: str) -> Array:
        """What the next step will read."""
        return self._states[self._turn][name]

    def set_state(self, name: str, value: Array) -> None:
        self.state(name)[:] = value

    def reset(self) -> None:
        for array in self._states[self._turn].values():
            array.fill(0)

    def __call__(self, **inputs: Array) -> dict[str, Array]:
        binding = self._bindings[self._turn]
        inputs = {name: np.ascontiguousarray(array) for name, array in inputs.items()}  # Bound, not copied.
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        self._session.run_with_iobinding(binding)
        self._turn = 1 - self._turn
        return {name: result.copy() for name, result in self._results.items()}
