"""YAML from outside. Whatever is wrong with it gives one quick line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from binaural_loc.errors import InputError
from binaural_loc.io.text import read_limited

MOST_BYTES = 4_000_000
MOST_VALUES = 500_000
"""With every alias written out."""
DEEPEST = 50


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_limited(path, MOST_BYTES))


def parse_yaml(text: bytes | str) -> Any:
    """As `yaml.safe_load`, but a repeated key is an error, as is a size or a depth that no real file has."""
    with _explained():
        loader = yaml.SafeLoader(text)
        if (tree := loader.get_single_node()) is None:
            return None
        _count(tree, {}, 0)
        return loader.construct_document(tree)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except RecursionError as error:
        raise InputError(f"is nested more than {DEEPEST} deep: check its brackets") from error
    except (
        yaml.YAMLError,
        ValueError,
        LookupError,
        AttributeError,
    ) as error:  # Bad dates and tags raise the last three.
        raise InputError(f"is no valid YAML ({' '.join(str(error).split())[:200]}): mend that value or line") from error


def _count(node: yaml.Node, counts: dict[int, int], depth: int) -> int:
    """The values in a node. Each node is visited once, however many aliases lead to it."""
    if depth > DEEPEST:
        raise RecursionError
    if id(node) not in counts:
        children = node.value if isinstance(node, yaml.SequenceNode) else []
        if isinstance(node, yaml.MappingNode):
            _refuse_repeats([key for key, _ in node.value if isinstance(key, yaml.ScalarNode)])
            children = [part for pair in node.value for part in pair]
        counts[id(node)] = 1 + sum(_count(child, counts, depth + 1) for child in children)
    if counts[id(node)] > MOST_VALUES:
        raise InputError(f"holds more than {MOST_VALUES:,} values, with its aliases written out: remove some")
    return counts[id(node)]


def _refuse_repeats(keys: list[yaml.ScalarNode]) -> None:
    lines: dict[str, int] = {}
    for key in keys:
        if key.value in lines:
            raise InputError(
                f"has {key.value[:40]!r} on lines {lines[key.value]} and {key.start_mark.line + 1}: keep one"
            )
        lines[key.value] = key.start_mark.line + 1
