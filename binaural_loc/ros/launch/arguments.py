"""Names and values as users type them, in launch arguments and parameter files."""

import difflib
import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from os.path import expanduser
from typing import Any

from binaural_loc.errors import InputError
from binaural_loc.io.yaml_text import parse_yaml
from binaural_loc.ros.settings import parameters
from binaural_loc.settings import Setting, Settings, setting


@dataclass(frozen=True)
class _Flags(Settings):
    use_sim_time: bool = setting(False, "Whether time comes from /clock.")
    respawn: bool = setting(False, "Whether a node that ends is started again.")
    capture: bool = setting(True, "Whether to start capture_node. Without it, publish the audio yourself.")
    print: bool = setting(False, "Whether to print the directions.")
    rviz: bool = setting(False, "Whether to start RViz.")
    simulate: bool = setting(False, "Whether to drive a simulated robot among talkers, in place of hardware.")
    localize: bool = setting(True, "Whether to start localize.launch.py too.")


FLAGS = {flag.name: flag for flag in _Flags.describe()}
LAUNCH_ONLY = ("namespace", "params_file", "rviz_frame", *FLAGS)
"""The launch arguments that are no setting of a node."""
_OUR_VALUES = {
    "model": r"steered|auralnet|bil|srp|.*\.npz",
    "head": r"auto|human|(pair|sphere) *:.*|.*\.sofa",
    "file": r"demo|.*\.(wav|flac|ogg|opus|mp3|aiff?|w64|caf)",
    "device": r"(?!/dev/).*",
    "rviz": r"true|false|yes|no|on|off|1|0",
}
"""Names that robots' own launch files use too, as for a URDF or a serial port, and the values that mean ours."""
_LONGEST_TEXT = 1000


def given_parameters(node: str, arguments: Mapping[str, str]) -> dict[str, Any]:
    """The node's parameters among the arguments, typed and checked. An empty argument leaves its parameter alone."""
    given = {}
    for name, declared in parameters(node).items():
        if (text := arguments.get(name)) and (value := typed(declared, text)) != ():  # ROS cannot pass an empty list.
            given[name] = list(value) if declared.is_list else value
    return given


def foreign_arguments(arguments: Mapping[str, str]) -> list[str]:
    """Those that an including launch file must have meant for something else."""
    given = {name: text.strip().lower() for name in _OUR_VALUES if (text := arguments.get(name))}
    return [name for name, text in given.items() if not re.fullmatch(_OUR_VALUES[name], text)]


def unpushed(namespace: str, pushed: str) -> str:
    """Nothing, if an including launch file has pushed its own argument of this name already."""
    return "" if f"/{namespace.strip('/')}/" in f"/{pushed.strip('/')}/" and namespace[:1] != "/" else namespace


def typed(declared: Setting, value: Any) -> Any:
    """The checked value. A number may be in quotes, a name may be all digits, and one number is a list of one."""
    if declared.kind is not str and isinstance(value, str):
        value = _parsed(declared, value)
    if declared.kind is bool and value in (0, 1):
        value = bool(value)
    if declared.kind is not bool and isinstance(value, bool):
        raise InputError(f"{declared.name} cannot be true or false: give a value like {as_text(declared.default)}")
    if declared.kind is str and isinstance(value, int):
        value = str(value)
    if isinstance(value, str) and value.startswith("~/") and not declared.name.endswith("_topic"):
        value = expanduser(value)  # noqa: PTH111
    return declared.checked([value] if declared.is_list and isinstance(value, Real) else value)


def _parsed(declared: Setting, text: str) -> Any:
    try:
        return parse_yaml(text) if len(text) <= _LONGEST_TEXT else text
    except InputError as error:
        raise InputError(
            f"{declared.name} cannot be {text!r}: give a value like {as_text(declared.default)}"
        ) from error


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
