"""The node that publishes `doa`, seen from another process."""

import time
from collections.abc import Callable
from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python

from binaural_loc.errors import InputError
from binaural_loc.ros.runner import Runner
from binaural_loc.ros.settings import parameters
from binaural_loc.ros.topics.graph import node_names

PATIENCE_S = 60.0
_GLANCE_S = 0.05


def wait_for(runner: Runner, is_done: Callable[[], object], seconds: float) -> bool:
    """Serve callbacks until it is done, or for that long."""
    deadline = time.monotonic() + seconds
    while not is_done():
        if time.monotonic() > deadline:
            return False
        runner.spin_once(_GLANCE_S)
    return True


class RemoteLocalizer:
    def __init__(self, runner: Runner) -> None:
        """Waits for it to start."""
        self._runner, node = runner, runner.node
        topic = node.resolve_topic_name("doa")

        def names() -> list[str]:
            found = node.get_publishers_info_by_topic(topic)
            return [name for name in node_names(found) if "_UNKNOWN_" not in name]

        if not wait_for(runner, names, PATIENCE_S):
            raise InputError(f"nothing publishes {topic}: start localizer_node, or remap doa")
        self.name = names()[0]
        self._client = node.create_client(GetParameters, f"{self.name}/get_parameters")

    def parameters(self) -> dict[str, Any]:
        """Those of a `localizer_node`. Empty if it is some other node."""
        names = [*parameters("localizer_node"), "use_sim_time"]
        # A reply is lost if it is sent before the two nodes have found each other both ways.
        for _ in range(5):
            if wait_for(self._runner, self._client.service_is_ready, 2) and (reply := self._ask(names, 2)):
                values = (parameter_value_to_python(value) for value in reply.values)
                return {name: value for name, value in zip(names, values, strict=False) if value is not None}
        return {}

    def take_a_turn(self) -> None:
        """Returns once its executor has served at least one waiting message of each subscription."""
        if not self._ask([], PATIENCE_S):
            raise InputError(f"{self.name} has stopped answering: see its log")

    def _ask(self, names: list[str], seconds: float) -> Any:
        future = self._client.call_async(GetParameters.Request(names=names))
        return future.result() if wait_for(self._runner, future.done, seconds) else None
