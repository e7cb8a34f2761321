"""The service that pauses and resumes a node."""

from collections.abc import Callable

from rclpy.node import Node
from std_srvs.srv import SetBool


class Switch:
    """Serves `~/enable`. The reply is sent once `on_change` has returned."""

    def __init__(self, node: Node, is_on: bool, on_change: Callable[[], None]) -> None:
        self.is_on, self._on_change, self._log = is_on, on_change, node.get_logger()
        node.create_service(SetBool, "~/enable", self._set)
        if not is_on:
            self._log.info(f"paused until {node.resolve_service_name('~/enable')} is called")

    def _set(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        response.success, response.message = True, "running" if request.data else "paused"
        if request.data != self.is_on:
            self.is_on = request.data
            self._on_change()
            self._log.info(response.message)
        return response
