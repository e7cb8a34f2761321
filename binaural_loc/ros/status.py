"""What is wrong with a node, in its log and on /diagnostics."""

from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

_PERIOD_S = 1.0
_PATIENCE_PERIODS = 3


class Status:
    """Logs a problem once, when it begins, and repeats it on /diagnostics while it lasts.

    With `explain_silence`, a few seconds without a `report` are a problem too.
    """

    def __init__(self, node: Node, explain_silence: Callable[[], str] | None = None) -> None:
        self._node, self._explain = node, explain_silence
        self._quiet_periods = 0
        self._problem: str | None = None
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        node.create_timer(_PERIOD_S, self._publish)

    def report(self, problem: str | None) -> None:
        self._quiet_periods = 0
        if problem == self._problem:
            return
        self._problem = problem
        if problem:
            self._node.get_logger().error(problem)
        else:
            self._node.get_logger().info("working again")

    def _publish(self) -> None:
        self._quiet_periods += 1
        if self._explain and self._quiet_periods > _PATIENCE_PERIODS:
            self.report(self._explain())
        message = DiagnosticArray()
        message.header.stamp = self._node.get_clock().now().to_msg()
        message.status = [
            DiagnosticStatus(
                level=DiagnosticStatus.ERROR if self._problem else DiagnosticStatus.OK,
                name=self._node.get_fully_qualified_name().lstrip("/"),
                message=self._problem or "OK",
            )
        ]
        self._publisher.publish(message)
