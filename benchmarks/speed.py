"""Time everything that users call, on one thread, beside pyroomacoustics in the same run.

    OMP_NUM_THREADS=1 python benchmarks/speed.py --heads HEADS --speech SPEECH --noise NOISE [--parts library]

The first SOFA file of HEADS is the head that listens. The nodes are timed if a ROS workspace is sourced.
"""

import argparse
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from speed_commands import commands
from speed_library import library
from speed_offline import simulation, training
from timing import Material


def nodes(_material: Material) -> None:
    if find_spec("rclpy"):
        subprocess.run([sys.executable, Path(__file__).with_name("nodes.py"), "cost"], check=True)
    else:
        print("not timed: source a ROS workspace first")


PARTS = {part.__name__: part for part in (library, commands, nodes, simulation, training)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for folder in ("--heads", "--speech", "--noise"):
        parser.add_argument(folder, type=Path, required=True)
    parser.add_argument("--parts", nargs="+", default=list(PARTS), choices=list(PARTS))
    args = parser.parse_args()
    material = Material(args.heads, args.speech, args.noise)
    for part in args.parts:
        print(f"\n{part}", flush=True)
        PARTS[part](material)


if __name__ == "__main__":
    main()
