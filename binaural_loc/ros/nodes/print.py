"""Prints `doa` as the table of `binaural-loc localize`, a few times a second."""

import math

from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.cli.printing import Table
from binaural_loc.msg import DoaArray
from binaural_loc.ros.runner import Runner, run
from binaural_loc.ros.topics.doa import to_sources
from binaural_loc.updates import Update

_PERIOD_S = 0.29


def _serve(runner: Runner) -> None:
    table, start_s, printed_s = Table(), None, -math.inf

    def show(message: DoaArray) -> None:
        nonlocal start_s, printed_s
        time_s = stamp_seconds(message.header.stamp)
        start_s = time_s if start_s is None else start_s
        if abs(time_s - printed_s) >= _PERIOD_S:
            printed_s = time_s
            table.print(subscription.topic_name, Update(time_s - start_s, to_sources(message)))

    subscription = runner.node.create_subscription(DoaArray, "doa", show, 10)
    runner.spin()


def main() -> int:
    return run("print_node", _serve)
