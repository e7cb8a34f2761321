"""ROS parameters, declared from settings."""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from binaural_loc.errors import InputError
from binaural_loc.ros.launch.arguments import as_text, refuse_misspelt, typed
from binaural_loc.ros.settings import NODES, parameters
from binaural_loc.settings import Setting, Settings

S = TypeVar("S", bound=Settings)

_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")


class ConfiguredNode(Node):  # type: ignore[misc]
    """A node that takes what the user has `given` as it is, because rclpy's own checks would refuse 5 for 5.0."""

    def __init__(self, name: str) -> None:
        self.given: dict[str, Any] = {}
        self._is_made = False
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self._is_made = True

    def declare_parameters(self, namespace: str, parameters: list[Any], ignore_override: bool = False) -> Any:
        """While the node is made, rclpy offers every given value here. An empty list arrives as None."""
        if self._is_made or not ignore_override:
            return super().declare_parameters(namespace, parameters, ignore_override)
        given = {name: value for name, value, _ in parameters if name.partition(".")[0] not in _ROS_OWN}
        self.given = {name: value for name, value in given.items() if value is not None}
        return []


def declare(node: ConfiguredNode, group: type[S], is_tunable: bool = False) -> S:
    """Declare a group of settings as parameters, and return what the user set."""
    given = node.given
    refuse_misspelt(given, [*parameters(*NODES), *_ROS_OWN])
    settings = group(**_typed(group, given))
    for setting in group.describe():
        value, descriptor = getattr(settings, setting.name), _descriptor(setting, is_tunable and setting.live)
        node.declare_parameter(
            setting.name, list(value) if setting.is_list else value, descriptor, ignore_override=True
        )
    return settings


class Tunable:
    """Declares all the settings of one of `NODES`. `tunable[Group]` is the group as it is now.

    `retune` is called with each group that changes. A request is granted whole, or refused with the reason.
    """

    def __init__(self, node: ConfiguredNode, name: str, retune: Callable[[Settings], None]) -> None:
        self._log, self._retune = node.get_logger(), retune
        self._groups = {group: declare(node, group, is_tunable=True) for group in NODES[name]}
        if unknown := sorted(node.given.keys() - parameters(*NODES).keys()):
            self._log.warning(f"ignoring parameters that no node of this package has: {', '.join(unknown)}")
        node.add_on_set_parameters_callback(self._set)

    def __getitem__(self, group: type[S]) -> S:
        return cast("S", self._groups[group])

    def _set(self, request: list[Parameter]) -> SetParametersResult:
        given = {one.name: one.value for one in request}
        try:
            groups = [old.retuned(**_typed(group, given)) for group, old in self._groups.items()]
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for new in groups:
            if new != self[type(new)]:
                self._groups[type(new)] = new
                for name, value in _typed(type(new), given).items():
                    self._log.info(f"{name} is now {as_text(value)}")
                self._retune(new)
        return SetParametersResult(successful=True)


def _typed(group: type[Settings], given: dict[str, Any]) -> dict[str, Any]:
    return {one.name: typed(one, given[one.name]) for one in group.describe() if one.name in given}


def _descriptor(setting: Setting, is_live: bool) -> ParameterDescriptor:
    # With a fixed type, rclpy would refuse 5 for 5.0, and any list in place of an empty one.
    descriptor = ParameterDescriptor(description=setting.description, read_only=not is_live, dynamic_typing=is_live)
    if not setting.is_list and math.isfinite(setting.high - setting.low):
        if setting.kind is int:
            descriptor.integer_range = [IntegerRange(from_value=int(setting.low), to_value=int(setting.high))]
        else:
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=float(setting.low), to_value=float(setting.high))
            ]
    return descriptor
