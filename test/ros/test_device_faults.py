"""Faults of the device and of the processes, one after another on the same nodes. benchmarks/nodes.py times them."""

import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from audio_common_msgs.msg import AudioDataStamped
from diagnostic_msgs.msg import DiagnosticStatus
from harness import seconds
from rig import AZIMUTH_DEG, Rig
from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool

from binaural_loc.ros.times import header_at

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
TALKER = pytest.approx(AZIMUTH_DEG, abs=3)


@pytest.fixture(scope="module")
def unplugged(shared_graph, shared_microphone, tmp_path_factory):
    return Rig(shared_graph, shared_microphone, tmp_path_factory.mktemp("talk"))


@pytest.fixture
def rig(unplugged):
    if unplugged.microphone.server is None:
        unplugged.plug()
    unplugged.hear(1)
    return unplugged


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_device_that_is_late_at_boot_is_waited_for(unplugged):
    rig = unplugged
    assert "Inputs found" in rig.diagnostics.next("capture_node", ERROR, "no single input device").message
    rig.diagnostics.next("localizer_node", ERROR, "no audio arrives")
    assert len(rig.capture.lines("ERROR")) == 1
    assert not rig.doas
    rig.plug()
    assert rig.hear() == TALKER
    assert rig.diagnostics.next("capture_node", OK).hardware_id == "ears"
    values = rig.diagnostics.values("localizer_node", OK)
    assert (values["model"], values["head"], values["sample_rate"]) == ("srp", "pair:0.15", "44100")


def test_unplugging_gets_only_our_own_lines(rig):
    rig.microphone.unplug()
    rig.graph.wait(lambda: rig.capture.lines("stopped sending audio"))
    rig.diagnostics.next("capture_node", ERROR)
    rig.plug()
    assert rig.hear() == TALKER
    assert rig.capture.lines("capture_node]") == rig.capture.output.splitlines()


def test_a_frozen_server_leaves_the_node_answering(rig):
    rig.microphone.server.popen.send_signal(signal.SIGSTOP)
    try:
        rig.diagnostics.next("capture_node", ERROR, "stopped sending audio")
        assert rig.graph.set("capture_node", frame_id="thawed").successful
    finally:
        rig.microphone.server.popen.send_signal(signal.SIGCONT)
    assert rig.hear() == TALKER
    assert rig.doas[-1].header.frame_id == "thawed"


def test_a_crash_of_portaudio_is_survived(rig):
    (child,) = rig.capture.children
    os.kill(child, signal.SIGKILL)
    assert rig.hear() == TALKER


def test_pausing_releases_the_device(rig):
    assert rig.microphone.recorders() == 1
    assert rig.graph.call(SetBool, "capture_node/enable", data=False).message == "paused"
    assert not rig.capture.children
    rig.graph.wait(lambda: not rig.microphone.recorders())
    rig.diagnostics.next("capture_node", OK, "paused")
    rig.graph.call(SetBool, "capture_node/enable", data=True)
    assert rig.hear() == TALKER


def test_a_missing_device_is_never_replaced_by_another(rig):
    assert rig.graph.set("capture_node", device="USB").successful
    assert "'ears'" in rig.diagnostics.next("capture_node", ERROR, "named 'USB'").message
    rig.graph.wait(lambda: not rig.microphone.recorders())
    assert rig.graph.set("capture_node", device="EAR").successful
    assert rig.hear() == TALKER


def test_the_rate_and_the_channels_change_in_mid_stream(rig):
    assert rig.graph.set("capture_node", sample_rate=16000, channels=[0, 3]).successful
    rig.graph.wait(lambda: rig.diagnostics.values("localizer_node")["sample_rate"] == "16000")
    assert rig.graph.set("capture_node", sample_rate=48000, channels=[0, 1]).successful
    rig.graph.wait(lambda: rig.diagnostics.values("localizer_node")["sample_rate"] == "48000")
    assert rig.hear() == TALKER


@pytest.mark.parametrize("stall_s", [0.9, 3])
def test_a_starved_localizer_drops_old_audio_and_counts_it(rig, stall_s):
    """In a long stall it is DDS that drops it."""

    def missing_s():
        values = rig.diagnostics.values("localizer_node")
        return float(values["dropped_s"]) + float(values["lost_s"])

    before_s = missing_s()
    rig.localizer.popen.send_signal(signal.SIGSTOP)
    rig.graph.linger(stall_s)
    rig.doas.clear()
    woken_s = time.time()
    rig.localizer.popen.send_signal(signal.SIGCONT)
    rig.graph.wait(lambda: missing_s() > before_s + stall_s / 2)
    assert sum(seconds(doa) < woken_s - 0.5 for doa in rig.doas) <= 3
    rig.diagnostics.next("localizer_node", WARN, "CPU")
    assert rig.hear() == TALKER


def test_a_starved_capture_drops_old_audio_and_counts_it(rig):
    chunks = rig.graph.record(AudioDataStamped, "audio_stamped")
    rig.graph.wait(lambda: chunks)
    rig.capture.popen.send_signal(signal.SIGSTOP)
    rig.graph.linger(1.5)
    chunks.clear()
    woken_s = time.time()
    rig.capture.popen.send_signal(signal.SIGCONT)
    assert float(rig.diagnostics.values("capture_node", WARN, "too little CPU")["dropped_s"]) > 0.9
    assert sum(seconds(chunk) < woken_s - 0.6 for chunk in chunks) <= 1  # It may have been stopped in mid-publish.
    assert rig.hear() == TALKER


def test_a_killed_localizer_starts_again(rig):
    rig.localizer.stop(signal.SIGKILL)
    rig.start_localizer(channels=[3, 1])
    rig.diagnostics.next("localizer_node", ERROR, "no channel 3")
    assert rig.graph.set("capture_node", device="wide", channels=[3, 1]).successful
    assert rig.hear() == TALKER


def test_a_killed_capture_leaves_the_device_free_and_starts_again(rig):
    (child,) = rig.capture.children
    rig.capture.stop(signal.SIGKILL)
    rig.graph.wait(lambda: not is_running(child) and not rig.microphone.recorders())
    rig.start_capture(device="wide", channels=[3, 1])
    assert rig.hear() == TALKER


def test_ctrl_c_ends_cleanly_even_on_a_frozen_server(rig):
    rig.microphone.server.popen.send_signal(signal.SIGSTOP)
    try:
        rig.diagnostics.next("capture_node", ERROR, "stopped sending audio")
        (child,) = rig.graph.wait(lambda: rig.capture.children)
        assert (rig.capture.stop(), rig.localizer.stop()) == (0, 0)
        assert not is_running(child)
    finally:
        rig.microphone.server.popen.send_signal(signal.SIGCONT)


def test_stamps_follow_a_clock_that_is_set(graph, microphone):
    microphone.plug()
    graph.start("capture_node", env=microphone.env, device="ears", use_sim_time=True)
    chunks, clock = graph.record(AudioDataStamped, "audio_stamped"), graph.publisher(Clock, "clock")
    for start_s in (5000, 1400, 90000):
        offset_s = start_s - time.monotonic()
        graph.wait(
            lambda: len(chunks) > 5 and 0 < np.median([seconds(one) for one in chunks[-5:]]) - start_s < 100,  # noqa: B023
            lambda: clock.publish(Clock(clock=header_at(time.monotonic() + offset_s, "").stamp)),  # noqa: B023
        )
    assert np.count_nonzero(np.diff([seconds(chunk) for chunk in chunks]) < -1000) == 1


def test_without_portaudio_the_package_is_named(graph, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import ctypes.util as util\n"
        "find = util.find_library\n"
        "util.find_library = lambda name: None if 'portaudio' in name else find(name)\n"
    )
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ["PYTHONPATH"]])}
    node = graph.start("capture_node", env=env)
    graph.wait(lambda: node.lines("sudo apt install libportaudio2"))
    assert node.stop() == 0
