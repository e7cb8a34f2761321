import itertools
import os
import shutil

import pytest
import rclpy
from harness import Graph
from virtual_microphone import VirtualMicrophone

_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def ros(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        if os.environ.get("ROS_DISTRO") == "humble":
            patch.setenv("ROS_LOCALHOST_ONLY", "1")
        patch.setenv("ROS_DOMAIN_ID", str(30 + os.getpid() % 70))
        patch.setenv("ROS_LOG_DIR", str(tmp_path_factory.mktemp("ros_log")))
        patch.setenv("ROS_PYTHON_CHECK_FIELDS", "1")
        rclpy.init(signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
        yield
        rclpy.shutdown()


def _graph(folder):
    graph = Graph(f"/test_{next(_NUMBERS)}", folder)
    yield graph
    graph.close()
    for process in graph.processes:
        assert "Traceback" not in process.output, process.output


def _microphone(graph, home):
    if not shutil.which("pulseaudio"):
        pytest.skip("a virtual microphone needs PulseAudio")
    microphone = VirtualMicrophone(graph, home)
    yield microphone
    microphone.unplug()


@pytest.fixture
def graph(ros, tmp_path):
    yield from _graph(tmp_path)


@pytest.fixture
def microphone(graph, tmp_path_factory):
    yield from _microphone(graph, tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def shared_graph(ros, tmp_path_factory):
    yield from _graph(tmp_path_factory.mktemp("graph"))


@pytest.fixture(scope="module")
def shared_microphone(shared_graph, tmp_path_factory):
    yield from _microphone(shared_graph, tmp_path_factory.mktemp("home"))
