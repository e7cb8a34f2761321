"""Launch arguments, which are text, as parameters."""

import json
from collections.abc import Mapping
from typing import Any

import yaml

from binaural_loc.errors import InputError
from binaural_loc.ros.settings import parameters


def given_parameters(node: str, arguments: Mapping[str, str]) -> dict[str, Any]:
    """The node's parameters among the arguments, typed and checked. An empty argument leaves its parameter alone."""
    given = {}
    for name, setting in parameters(node).items():
        if text := arguments.get(name):
            try:
                value = setting.checked(text if setting.kind is str else yaml.safe_load(text))
            except yaml.YAMLError as error:
                raise InputError(f"{name} cannot be {text!r}: give a value like {as_text(setting.default)}") from error
            if value != ():  # ROS cannot pass an empty list.
                given[name] = list(value) if setting.is_list else value
    return given


def as_text(value: Any) -> str:
    """A value as it is written in an argument or a parameter file."""
    return json.dumps(value)
