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


@pytest.fixture
def graph(ros, tmp_path):
    graph = Graph(f"/test_{next(_NUMBERS)}", tmp_path)
    yield graph
    graph.close()
    for process in graph.processes:
        assert "Traceback" not in process.output, process.output


@pytest.fixture
def microphone(graph, tmp_path_factory):
    if not shutil.which("pulseaudio"):
        pytest.skip("a virtual microphone needs PulseAudio")
    microphone = VirtualMicrophone(graph, tmp_path_factory.mktemp("home"))
    yield microphone
    microphone.unplug()
