"""Speed and memory of evaluating a long bag, without ROS and, if a workspace is sourced, through the nodes.

    python benchmarks/evaluation.py [--minutes 1 60] [--node-minutes 1 60]

The bag is examples/tiny_bag, repeated. Speeds are audio time over the CPU time of every process, start-up included.
"""

import argparse
import json
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags.rosbag2 import Reader, StoragePlugin, Writer

from binaural_loc.io.bags import typestore

TINY = Path(__file__).parents[1] / "examples" / "tiny_bag"
TINY_S = 5


def headers(message: Any) -> Iterator[Any]:
    yield from (part.header for part in getattr(message, "transforms", [message]) if hasattr(part, "header"))


def write_long_bag(path: Path, minutes: float) -> None:
    store = typestore("AudioDataStamped")
    with Reader(TINY) as reader, Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        copies = {one.id: writer.add_connection(one.topic, one.msgtype, typestore=store) for one in reader.connections}
        messages = [
            (copies[one.id], ns, store.deserialize_cdr(data, one.msgtype)) for one, ns, data in reader.messages()
        ]
        for repeat in range(round(60 * minutes / TINY_S)):
            for connection, ns, message in messages:
                writer.write(connection, ns + repeat * TINY_S * 10**9, store.serialize_cdr(message, connection.msgtype))
                for header in headers(message):
                    header.stamp.sec += TINY_S


def start(*command: object) -> int:
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    return os.posix_spawn(str(command[0]), list(map(str, command)), os.environ, file_actions=quiet)


def without_ros(bag: Path, page: Path) -> list[Any]:
    main = "from binaural_loc.cli import main; main()"
    return [os.wait4(start(sys.executable, "-c", main, "evaluate", bag, "--report", page), 0)[2]]


def through_nodes(bag: Path, page: Path) -> list[Any]:
    from ament_index_python.packages import get_package_prefix

    folder = Path(get_package_prefix("binaural_loc"), "lib", "binaural_loc")
    own = ["--ros-args", "-r", f"__ns:=/benchmark_{os.getpid()}", "-p", "use_sim_time:=true"]
    own += [part for topic in ("tf", "tf_static", "clock", "diagnostics") for part in ("-r", f"/{topic}:={topic}")]
    localizer = start(folder / "localizer_node", *own)
    try:
        usage = os.wait4(start(folder / "evaluation_node", *own, "-p", f"bag:={bag}", "-p", f"report:={page}"), 0)[2]
    finally:
        os.kill(localizer, signal.SIGINT)
    return [usage, os.wait4(localizer, 0)[2]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", nargs="*", type=float, default=[1, 60])
    parser.add_argument("--node-minutes", nargs="*", type=float, default=[])
    args = parser.parse_args()
    for way, lengths in ((without_ros, args.minutes), (through_nodes, args.node_minutes)):
        for minutes in lengths:
            with TemporaryDirectory() as scratch:
                write_long_bag(bag := Path(scratch, "bag"), minutes)
                usages = way(bag, Path(scratch, "report.html"))
                found = json.loads(Path(scratch, "report.json").read_text())
            cpu_s = [round(usage.ru_utime + usage.ru_stime, 1) for usage in usages]
            row = {
                "way": way.__name__,
                "minutes": minutes,
                "speed": round(60 * minutes / sum(cpu_s), 1),
                "cpu_s": cpu_s,
            }
            row["peak_mb"] = [usage.ru_maxrss // 1024 for usage in usages]
            print(
                json.dumps(row | {name: found[name] for name in ("scored_s", "lateral_f1", "cpu_percent")}), flush=True
            )


if __name__ == "__main__":
    main()
