"""How a node is doing, in its log and on /diagnostics."""

import math
import time
from collections.abc import Callable, Iterable, Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

STEADY = Clock(clock_type=ClockType.STEADY_TIME)
"""For watchdogs. The node's own clock may be set back, or be simulated and stand still."""
_PERIOD_S = 1.0
_PATIENCE_PERIODS = 3
_MISHAP_S = 5.0
_REPEAT_S = 10.0
"""What comes and goes is logged no more often than this."""

Inspection = Callable[[], Iterable[str | None]]


class Status:
    """Logs a problem or a warning when it begins, and repeats it on /diagnostics while it lasts.

    With `explain_silence`, a few seconds without a `report` are a problem too. `describe` gives figures to add.
    `find_problems` and `find_warnings` are asked each second, once other nodes have had time to be discovered.
    """

    def __init__(
        self,
        node: Node,
        explain_silence: Callable[[], str] | None = None,
        describe: Callable[[], Mapping[str, object]] = dict,
        find_problems: Inspection = tuple,
        find_warnings: Inspection = tuple,
    ) -> None:
        self.hardware = ""
        self._node, self._explain, self._describe = node, explain_silence, describe
        self._find_problems, self._find_warnings = find_problems, find_warnings
        self._periods, self._quiet_periods, self._is_paused = 0, 0, False
        self._problem: str | None = None
        self._logged_problem: str | None = None
        self._warnings: tuple[str, ...] = ()
        self._found: list[str] = []
        self._mishaps: dict[str, float] = {}
        self._logged_s: dict[str, float] = {}
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        node.create_timer(_PERIOD_S, self._publish, clock=STEADY)

    def report(self, problem: str | None, warnings: tuple[str, ...] = ()) -> None:
        self._quiet_periods = 0
        for warning in warnings:
            if warning not in self._warnings:
                self._warn(warning)
        self._problem, self._warnings = problem, warnings
        if problem == self._logged_problem:
            return
        if problem is None:
            self._node.get_logger().info("working again")
            self._logged_problem = None
        elif self._is_news(problem):
            self._node.get_logger().error(problem)
            self._logged_problem = problem

    def mishap(self, warning: str) -> None:
        """Something that is over as soon as it is noticed. It stays on /diagnostics long enough to be seen."""
        now_s = time.monotonic()
        if self._mishaps.get(warning, -math.inf) < now_s:
            self._warn(warning)
        self._mishaps[warning] = now_s + _MISHAP_S

    def set_paused(self, is_paused: bool) -> None:
        self._is_paused, self._quiet_periods = is_paused, 0
        self._problem = self._logged_problem = None
        self._warnings, self._mishaps = (), {}

    def _warn(self, warning: str) -> None:
        if self._is_news(warning):
            self._node.get_logger().warning(warning)

    def _is_news(self, text: str) -> bool:
        now_s = time.monotonic()
        self._logged_s = {one: at_s for one, at_s in self._logged_s.items() if now_s - at_s < _REPEAT_S}
        return self._logged_s.setdefault(text, now_s) == now_s

    def _inspect(self) -> tuple[list[str], list[str]]:
        self._periods += 1
        if self._is_paused or self._periods < _PATIENCE_PERIODS:
            return [], []
        problems, warnings = (list(filter(None, find())) for find in (self._find_problems, self._find_warnings))
        for problem in problems:
            if problem not in self._found and self._is_news(problem):
                self._node.get_logger().error(problem)
        for warning in warnings:
            if warning not in self._found:
                self._warn(warning)
        self._found = problems + warnings
        return problems, warnings

    def _publish(self) -> None:
        self._quiet_periods += not self._is_paused
        if self._explain and self._quiet_periods > _PATIENCE_PERIODS:
            self.report(self._explain())
        problems, warnings = self._inspect()
        warnings += [*self._warnings, *(one for one, until_s in self._mishaps.items() if time.monotonic() < until_s)]
        if problems := [*filter(None, [self._problem]), *problems]:
            level, text = DiagnosticStatus.ERROR, "; ".join(problems)
        elif warnings:
            level, text = DiagnosticStatus.WARN, "; ".join(warnings)
        else:
            level, text = DiagnosticStatus.OK, "paused" if self._is_paused else "OK"
        status = DiagnosticStatus(
            level=level,
            name=self._node.get_fully_qualified_name().lstrip("/"),
            message=text,
            hardware_id=self.hardware,
            values=[
                KeyValue(key=key, value=f"{value:.3f}" if isinstance(value, float) else str(value))
                for key, value in self._describe().items()
            ],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
