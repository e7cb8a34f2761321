"""The life of a node's process: start, spin on one thread, and end cleanly."""

import math
import signal
import sys
import time
from collections.abc import Callable

import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions

from binaural_loc.errors import InputError
from binaural_loc.ros.parameter_files import check_addressing, explain_refusal, given_files
from binaural_loc.ros.parameters import ConfiguredNode
from binaural_loc.ros.times import now_s

try:  # It serves messages in the order of their arrival, at a tenth of the cost.
    from rclpy.experimental import EventsExecutor as Executor
except ImportError:  # Humble lacks it.
    from rclpy.executors import SingleThreadedExecutor as Executor

_ENDING = ("INT", "TERM", "HUP", "QUIT", "USR1", "USR2", "ALRM", "VTALRM", "XCPU", "PWR")
_SIGNALS = [getattr(signal, f"SIG{name}") for name in _ENDING]
"""Those that would end the process without its clean-up, which for a moving robot is to stop."""
_SIGNAL_CHECK_S = 0.2
_MOMENT_S = 0.005


class Interrupted(BaseException):
    """Ctrl-C, or another signal that ends a process."""


class Runner:
    """A node and its executor. Signals take effect between callbacks, so none is cut off in mid-publish."""

    def __init__(self, name: str) -> None:
        self._interrupted = False
        for number in _SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                signal.signal(number, self._interrupt)
        try:
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            for file in given_files(sys.argv):
                explain_refusal(file)
            cause = " ".join(str(error).split()).split(", at ")[0]
            raise InputError(f"{cause}: check the syntax, and use one type throughout a list") from error
        self.node = ConfiguredNode(name)
        for file in given_files(sys.argv):
            check_addressing(file, self.node.get_fully_qualified_name())
        self._executor = Executor()
        self._executor.add_node(self.node)

    def spin(self, seconds: float = math.inf) -> None:
        """Serve callbacks for that long on the wall clock."""
        deadline = time.monotonic() + seconds
        while True:
            self.spin_once(max(0.0, deadline - time.monotonic()))
            if time.monotonic() >= deadline:
                return

    def spin_once(self, seconds: float) -> None:
        """Serve one callback, waiting at most that long for it."""
        if self._interrupted:
            raise Interrupted
        self._executor.spin_once(min(seconds, _SIGNAL_CHECK_S))

    def spin_until(self, time_s: float) -> None:
        """Serve callbacks for a moment, and on until that time on the node's clock, unless the clock is set back."""
        longest_s = time_s - now_s(self.node) + _SIGNAL_CHECK_S
        self.spin(_MOMENT_S)
        while 0 < (wait_s := time_s - now_s(self.node)) <= longest_s:
            self.spin(min(wait_s, _SIGNAL_CHECK_S))

    def _interrupt(self, _number: int, _frame: object) -> None:
        self._interrupted = True


def run(name: str, serve: Callable[[Runner], None]) -> int:
    """Run a node until `serve` returns or a signal comes, and give the process's exit status."""
    try:
        serve(Runner(name))
    except InputError as error:
        get_logger(name).fatal(str(error))
        return 1
    except NameValidationException as error:
        get_logger(name).fatal(f"{' '.join(str(error).split()).rstrip(' ^')}: give a name such as head/command")
        return 1
    except Interrupted:
        pass
    finally:
        for number in _SIGNALS:  # Ctrl-C comes twice: from the terminal, then from `ros2 launch`.
            signal.signal(number, signal.SIG_IGN)
        rclpy.try_shutdown()
    return 0
