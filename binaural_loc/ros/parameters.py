"""ROS parameters, declared from settings."""

import difflib
import math
from collections.abc import Iterable
from typing import TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from binaural_loc.errors import InputError
from binaural_loc.ros.settings import NODES, parameters
from binaural_loc.settings import Setting, Settings

S = TypeVar("S", bound=Settings)


def declare(node: Node, group: type[S]) -> S:
    """Declare a group of settings as read-only parameters, and return what the user set."""
    # rclpy has no public view of overrides before they are declared, and its own checks refuse 5 for 5.0.
    # An empty list arrives as None.
    given = {name: one.value for name, one in node._parameter_overrides.items() if one.value is not None}
    _refuse_misspelt(given)
    settings = group(**{setting.name: given[setting.name] for setting in group.describe() if setting.name in given})
    for setting in group.describe():
        value = getattr(settings, setting.name)
        node.declare_parameter(
            setting.name, list(value) if setting.is_list else value, _descriptor(setting), ignore_override=True
        )
    return settings


def _refuse_misspelt(names: Iterable[str]) -> None:
    """A name like none of ours is let through: a robot's parameter file may address every node."""
    known = parameters(*NODES)
    for name in sorted(set(names) - known.keys()):
        for closest in difflib.get_close_matches(name, known, n=1, cutoff=0.8):
            raise InputError(f"there is no parameter {name!r}: did you mean {closest!r}?")


def _descriptor(setting: Setting) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=setting.description, read_only=True)
    if not setting.is_list and math.isfinite(setting.high - setting.low):
        if setting.kind is int:
            descriptor.integer_range = [IntegerRange(from_value=int(setting.low), to_value=int(setting.high))]
        else:
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=float(setting.low), to_value=float(setting.high))
            ]
    return descriptor
