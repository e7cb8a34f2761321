import os
from importlib.util import find_spec

from hypothesis import settings

# numpy's BLAS and torch read these as they load, here and in every process that a test starts.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

HAS_ROS = bool(find_spec("rclpy") and find_spec("binaural_loc.msg"))
collect_ignore = [] if HAS_ROS else ["ros"]


def pytest_terminal_summary(terminalreporter):
    if not HAS_ROS:
        terminalreporter.write_line("test/ros was left out, as no built ROS workspace is sourced: run scripts/test")
