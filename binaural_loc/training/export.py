"""From torch networks to the graphs and weights of a model file."""

import logging
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import onnx
import onnxscript.optimizer
import torch
from torch import Tensor, nn

from binaural_loc.models.file import ModelFile
from binaural_loc.training.reshapes import merge_reshapes

OPSET, IR_VERSION = 18, 8
"""Old enough for the ONNX Runtime of every supported Python."""


@dataclass(frozen=True)
class Step:
    """One call of a network, with an example of each input and state. States come last, both in and out."""

    run: Callable[..., Sequence[Tensor]]
    inputs: dict[str, Tensor]
    outputs: Sequence[str]
    state: dict[str, Tensor] = field(default_factory=dict)


class _Call(nn.Module):
    def __init__(self, network: nn.Module, step: Step) -> None:
        super().__init__()
        self.network, self.run = network, step.run

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.run(*inputs))


def export(network: nn.Module, steps: dict[str, Step], about: dict[str, Any], path: Path) -> None:
    weights = {name: value.numpy() for name, value in network.state_dict().items() if value.is_floating_point()}
    graphs, used = {}, {}
    for name, step in steps.items():
        model = _traced(network, step)
        used[name] = _detach_weights(model, set(weights))
        graphs[name] = model.SerializeToString()
    ModelFile(path, about | {"graph_weights": used}, weights, graphs).write()


def _traced(network: nn.Module, step: Step) -> onnx.ModelProto:
    inputs = step.inputs | {f"state.{name}": value for name, value in step.state.items()}
    for chatty in ("torch.onnx", "onnx_ir"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            _Call(network, step).eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=[*step.outputs, *(f"next.{name}" for name in step.state)],
            opset_version=OPSET,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    # As inputs, the weights are safe from the optimiser, which would merge and rename them.
    graph = program.model.graph
    graph.inputs.extend(value for name, value in graph.initializers.items() if name.startswith("network."))
    onnxscript.optimizer.optimize(program.model, input_size_limit=1024, output_size_limit=1024)
    merge_reshapes(graph)
    onnxscript.optimizer.remove_unused_nodes(program.model)
    model: onnx.ModelProto = program.model_proto
    del model.graph.input[len(inputs) :]
    model.ir_version = IR_VERSION
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output):
        del part.metadata_props[:]  # stack traces, with this machine's paths
    return model


def _detach_weights(model: onnx.ModelProto, weights: set[str]) -> list[str]:
    """Leave the weights' values out of the graph, to be given on loading. Returns the names that it needs."""
    for node in model.graph.node:
        node.input[:] = [name.removeprefix("network.") for name in node.input]
    for value in model.graph.value_info:
        value.name = value.name.removeprefix("network.")
    needed = []
    for tensor in model.graph.initializer:
        tensor.name = tensor.name.removeprefix("network.")
        if tensor.name in weights:
            onnx.external_data_helper.set_external_data(tensor, "weights")
            tensor.ClearField("raw_data")
            needed.append(tensor.name)
    return needed
