"""A live step is hundreds of tiny operations, each of which costs more to start than to do. Many only relabel axes."""

import numpy as np
import onnx_ir as ir

_RELABEL = {"Reshape", "Unsqueeze", "Squeeze", "Flatten"}


def merge_reshapes(graph: ir.Graph) -> None:
    """Make each run of operations that move no data one Reshape, or none. The nodes left over are unused."""
    origins: dict[ir.Value, ir.Value] = {}
    for node in list(graph):
        given, made = node.inputs[0] if node.inputs else None, node.outputs[0]
        if given is None or given.shape is None or made.shape is None:
            continue
        if not _moves_nothing(node, given.shape.numpy(), made.shape.numpy()):
            continue
        origin = origins.get(given, given)
        if origin.shape == made.shape and not made.is_graph_output():
            made.replace_all_uses_with(origin)
            continue
        shape = ir.node("Constant", [], {"value": ir.tensor(np.array(made.shape.numpy(), np.int64))})
        reshape = ir.node("Reshape", [origin, shape.outputs[0]])
        ir.convenience.replace_nodes_and_values(graph, node, [node], [shape, reshape], [made], reshape.outputs)
        origins[reshape.outputs[0]] = origin


def _moves_nothing(node: ir.Node, before: tuple[int, ...], after: tuple[int, ...]) -> bool:
    if node.op_type == "Transpose":
        order = [axis for axis in node.attributes["perm"].as_ints() if before[axis] > 1]
        return order == sorted(order)
    if node.op_type == "Gather":  # one index, on an axis of length one
        return len(after) < len(before) and np.prod(before) == np.prod(after)
    return node.op_type in _RELABEL or (node.op_type == "ReduceSum" and np.prod(before) == np.prod(after))
