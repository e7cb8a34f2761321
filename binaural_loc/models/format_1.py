"""Model files of format 1, whose graphs gave their states and outputs an order but no names."""

from collections.abc import Sequence

NAMES = {
    ("steered", "step"): (
        ["verdicts"],
        ["tail", "bins", "votes", "first_pass", "second_pass", "loudness", "speech", "cues"],
    ),
    ("steered", "polar"): (["scores"], []),
    ("auralnet", "step"): (["sectors"], ["tail", "features"]),
    ("bil", "step"): (["vectors"], ["tail", "recurrent", "block_1", "block_2", "block_3"]),
}
"""The outputs and the states of each kind's graphs, in that order."""


def port_names(kind: str, graph: str, stored_outputs: Sequence[str]) -> dict[str, str]:
    """Today's name for each of a stored graph's states and outputs."""
    outputs, states = NAMES[kind, graph]
    names = {f"state{number}": f"state.{name}" for number, name in enumerate(states)}
    return names | dict(zip(stored_outputs, [*outputs, *(f"next.{name}" for name in states)], strict=True))
