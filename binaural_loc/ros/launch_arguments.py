"""Names and values as users type them, in launch arguments and parameter files."""

import difflib
import json
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from os.path import expanduser
from typing import Any

import yaml

from binaural_loc.errors import InputError
from binaural_loc.ros.settings import parameters
from binaural_loc.settings import Setting

LAUNCH_ONLY = (
    "namespace",
    "params_file",
    "use_sim_time",
    "respawn",
    "capture",
    "print",
    "rviz",
    "rviz_frame",
    "simulate",
    "localize",
)
"""The launch arguments that are no setting of a node."""
_LONGEST_TEXT = 1000


def given_parameters(node: str, arguments: Mapping[str, str]) -> dict[str, Any]:
    """The node's parameters among the arguments, typed and checked. An empty argument leaves its parameter alone."""
    given = {}
    for name, setting in parameters(node).items():
        if (text := arguments.get(name)) and (value := typed(setting, text)) != ():  # ROS cannot pass an empty list.
            given[name] = list(value) if setting.is_list else value
    return given


def typed(setting: Setting, value: Any) -> Any:
    """The checked value. A number may be in quotes, a name may be all digits, and one number is a list of one."""
    if setting.kind is not str and isinstance(value, str):
        value = _parsed(setting, value)
    if setting.kind is not bool and isinstance(value, bool):
        raise InputError(f"{setting.name} cannot be true or false: give a value like {as_text(setting.default)}")
    if setting.kind is str and isinstance(value, int):
        value = str(value)
    if isinstance(value, str) and value.startswith("~/") and not setting.name.endswith("_topic"):
        value = expanduser(value)  # noqa: PTH111
    return setting.checked([value] if setting.is_list and isinstance(value, Real) else value)


def _parsed(setting: Setting, text: str) -> Any:
    try:
        return yaml.safe_load(text) if len(text) <= _LONGEST_TEXT else text
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(f"{setting.name} cannot be {text!r}: give a value like {as_text(setting.default)}") from error


def refuse_misspelt(names: Iterable[str], known: Collection[str]) -> None:
    """A name like none that is known is let through: a robot's parameter file may address every node."""
    for name in sorted(set(names) - set(known)):
        plain = name.lower().replace("-", "_").replace(" ", "_")
        without_unit = [f"{plain}_{unit}" for unit in ("s", "m", "deg", "deg_s", "id") if f"{plain}_{unit}" in known]
        for closest in without_unit or difflib.get_close_matches(plain, known, n=1, cutoff=0.8):
            raise InputError(f"there is no parameter {name!r}: did you mean {closest!r}?")


def as_text(value: Any) -> str:
    """A value as it is written in an argument or a parameter file."""
    return json.dumps(value)
