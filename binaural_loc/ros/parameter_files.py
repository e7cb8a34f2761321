"""Mistakes in parameter files. ROS reads the files; it refuses some mistakes cryptically and ignores others."""

import difflib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import yaml

from binaural_loc.errors import InputError
from binaural_loc.io.text import read_limited
from binaural_loc.ros.settings import NODES, parameters

_KEY = "ros__parameters"
_LAYOUT = f"write `/**:`, indented below it `{_KEY}:`, and indented below that `name: value`"
_MOST_BYTES = 1 << 20
_DEEPEST = 20


def given_files(arguments: Sequence[str]) -> list[Path]:
    return [Path(value) for flag, value in pairwise(arguments) if flag == "--params-file"]


def explain_refusal(file: Path) -> None:
    """Raise what ROS may have against the file, if anything."""
    for _, entries in _sections(file, _read(file)):
        for key, value in entries:
            if isinstance(value, yaml.ScalarNode) and not value.value and not value.style:
                raise _mistake(file, key, f'{key.value} has no value: give one, or "" for empty text')
            if isinstance(value, yaml.SequenceNode) and len({item.tag for item in value.value}) > 1:
                raise _mistake(file, key, f"{key.value} mixes types: use one type throughout, as in [30.0, 45.5]")


def check_addressing(file: Path, node: str) -> None:
    """Refuse a file that ROS has read, if values that are meant for `node`, a full name, would not reach it."""
    try:
        sections = list(_sections(file, _read(file)))
    except InputError:  # ROS's parser is the judge of syntax.
        return
    ours, (namespace, _, name) = {*parameters(*NODES), "use_sim_time"}, node.rpartition("/")
    is_named = any(section in (node, f"/**/{name}", f"/*/{name}") for section, _ in sections)
    for section, entries in sections:
        names = [str(key.value) for key, _ in entries]
        for key, _ in entries:
            if str(key.value) in ours and names.count(key.value) > 1:
                raise _mistake(file, key, f"{key.value} is set again further down: keep one")
        if is_named or not names or not ours.issuperset(names):
            continue
        space, _, last = section.rpartition("/")
        is_misspelt = last != name and difflib.get_close_matches(last, [name, *NODES], n=1, cutoff=0.7) == [name]
        if is_misspelt or (last == name and "*" not in space and bool(space) != bool(namespace)):
            raise InputError(f"{file} has a section for {section}, but this node is {node}: name it /**/{name}")


def _read(file: Path) -> yaml.Node | None:
    try:
        return yaml.compose(read_limited(file, _MOST_BYTES), yaml.SafeLoader)
    except InputError as error:
        raise InputError(f"{file} {error}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{file}, line {line}: {error.problem}: indent with spaces, and {_LAYOUT}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{file} is not YAML text: save it as UTF-8") from error


def _sections(
    file: Path, tree: yaml.Node | None, names: tuple[str, ...] = (), seen: set[int] | None = None
) -> Iterator[tuple[str, list[tuple[yaml.Node, yaml.Node]]]]:
    """The full name that each section addresses, and its keys with their values."""
    if tree is None:
        return
    seen = set() if seen is None else seen
    if id(tree) in seen:
        raise _mistake(file, tree, "ROS takes no aliases: write the values out")
    seen.add(id(tree))
    if not isinstance(tree, yaml.MappingNode) or names == (_KEY,) or len(names) > _DEEPEST:
        raise _mistake(file, tree, f"this is not a parameter in a node's {_KEY}, with two underscores: {_LAYOUT}")
    if names[-1:] == (_KEY,):
        yield "/" + "/".join(names[:-1]), [(key, value) for key, value in tree.value if isinstance(key.value, str)]
        return
    for key, value in tree.value:
        yield from _sections(file, value, (*names, key.value.strip("/") if isinstance(key.value, str) else ""), seen)


def _mistake(file: Path, place: yaml.Node, text: str) -> InputError:
    return InputError(" ".join(f"{file}, line {place.start_mark.line + 1}: {text}".splitlines()))
