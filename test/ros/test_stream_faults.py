"""Faults in the audio topic, and changes while running, one after another on the same localizer_node."""

import array
import signal

import numpy as np
import pytest
from audio_common_msgs.msg import AudioDataStamped
from bursts import HEAD, heard
from diagnostic_msgs.msg import DiagnosticStatus
from harness import Diagnostics, Feed, azimuths_deg, seconds
from rclpy.serialization import serialize_message
from std_srvs.srv import SetBool

from binaural_loc.health.findings import Finding

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
NODE = "localizer_node"
TALK = heard(30)


class Stream(Feed):
    def __init__(self, graph):
        self.node = graph.start(NODE, model="srp", head=HEAD)
        self.diagnostics = Diagnostics(graph)
        super().__init__(graph, sample_format="F32LE")
        self.connect()

    def counts(self):
        self.diagnostics.next(NODE)  # This one may have been on its way.
        values = self.diagnostics.values(NODE)
        return np.array([float(values[name]) for name in ("lost_s", "dropped_s", "breaks")])

    def check_hearing(self, azimuth_deg=30):
        doas = self.play(heard(azimuth_deg, 1.5, self.rate))
        assert np.median(azimuths_deg(doas[10:])) == pytest.approx(azimuth_deg, abs=3)
        return {source.id for doa in doas[10:] for source in doa.sources}

    def resync(self):
        """After chunks that the node may have taken for longer than they were, or refused."""
        for _ in range(2):  # The first gap may have had a chunk of the old format after it.
            start_s = self.time_s = self.time_s + 10
            self.graph.wait(lambda: 0 < seconds(self.doas[-1]) - start_s < 5, self.send_hiss)  # noqa: B023
        self.catch_up()


@pytest.fixture(scope="module")
def stream(shared_graph):
    return Stream(shared_graph)


def test_lost_late_and_repeated_chunks_keep_the_talker(stream):
    before, ids, start_s = stream.counts(), stream.check_hearing(), stream.time_s
    messages = []
    for chunk in np.split(TALK, 20):
        messages.append(stream.message(chunk))
        stream.time_s += 0.05
    stream.doas.clear()
    for number in [0, 1, 1, 1, 2, 5, 6, 8, 7, 9, 10, 9, *range(11, 20)]:
        stream.publish(messages[number])
        stream.graph.wait(lambda: stream.doas and seconds(stream.doas[-1]) > seconds(messages[number]))  # noqa: B023
    expected = [number for number in range(20) if number not in (3, 4, 7)]
    assert [seconds(doa) - start_s for doa in stream.doas] == pytest.approx(0.05 * np.add(expected, 1), abs=1e-4)
    assert stream.check_hearing() == ids
    assert stream.counts() - before == pytest.approx([0.15, 0, 0], abs=0.002)
    assert len(stream.node.lines("audio is lost")) == 1


def test_truncated_chunks_are_skipped_and_do_not_flood_the_log(stream):
    ids = stream.check_hearing()
    for size in [0, 3, 4, 3, 4, 0]:
        message = stream.message(TALK[:800])
        message.audio.data = message.audio.data[:size]
        stream.publish(message)
        stream.time_s += 0.05
        assert len(stream.play(TALK[800:1600])) == 1
    assert stream.check_hearing() == ids
    assert len(stream.node.lines("cannot hold")) == 2


def test_samples_that_are_not_finite_warn_and_the_state_recovers(stream):
    broken = TALK.copy()
    broken[::7, 0], broken[3::11, 1], broken[8000:9000] = np.nan, np.inf, -1e38
    doas = stream.play(broken)
    assert np.isfinite([[one.azimuth, one.confidence, one.azimuth_std] for doa in doas for one in doa.sources]).all()
    stream.diagnostics.next(NODE, WARN, Finding.CORRUPT.value, lambda: stream.play(broken))
    stream.check_hearing(-50)


def test_faulty_channels_reach_the_diagnostics_and_stop_the_directions(stream):
    stream.diagnostics.next(NODE, ERROR, "same signal", lambda: stream.play(TALK[:, [0, 0]]))
    assert not len(azimuths_deg(stream.play(TALK[:, [0, 0]])))
    stream.diagnostics.next(NODE, WARN, "clip", lambda: stream.play((20 * TALK).clip(-1, 1)))
    assert len(azimuths_deg(stream.play((20 * TALK).clip(-1, 1))))
    stream.diagnostics.next(NODE, WARN, "DC offset", lambda: stream.play(TALK + 0.3))
    assert len(azimuths_deg(stream.play(TALK + 0.3)))
    stream.check_hearing()


@pytest.mark.parametrize("jump_s", [3600, -1800, 1.5e9, -1.5e9])
def test_the_clock_jumps(stream, jump_s):
    stream.time_s += jump_s
    stream.check_hearing(-20)


def test_a_clock_that_drifts_by_200_ppm_loses_nothing(stream):
    """Over four minutes it drifts further than any jitter."""
    before = stream.counts()
    stream.doas.clear()
    for _ in range(120):
        stream.send(np.tile(TALK, (2, 1)))
        stream.catch_up()
        stream.time_s += 2 * 200e-6
    assert len(stream.doas) > 120
    assert (stream.counts() == before).all()
    stream.check_hearing()


def test_the_format_changes(stream):
    for info in [{"sample_rate": 44100, "sample_format": "S16LE"}, {"sample_rate": 16000, "sample_format": "F32LE"}]:
        stream.change(**info)
        stream.graph.wait(
            lambda: stream.diagnostics.values(NODE, nudge=stream.send_hiss)["sample_rate"] == str(stream.rate)
        )
        stream.resync()
        stream.check_hearing(60)


def test_random_messages_do_no_harm(stream):
    rng = np.random.default_rng(0)
    for _ in range(150):
        stream.change(
            channels=int(rng.choice([0, 1, 2, 2, 2, 2, 3, 255])),
            sample_rate=int(rng.choice([0, 1, 8000, 16000, 16000, 16000, 2**32 - 1])),
            sample_format=str(rng.choice(["", "U8", "S16LE", "S24BE", "F32LE", "F64LE", "%s\n"])),
        )
        message = AudioDataStamped()
        message.header.stamp.sec = int(rng.choice([-(2**31), 0, 5, 2**31 - 1]))
        message.header.stamp.nanosec = int(rng.integers(2**32))
        message.header.frame_id = str(rng.choice(["", "/", "é" * 300]))
        message.audio.data = array.array("B", rng.bytes(rng.choice([0, 1, 48, 9600])))
        wire = serialize_message(message)
        stream.publish(wire[: rng.integers(4, len(wire))] if rng.random() < 0.2 else message)
        stream.graph.linger(0.002)
    stream.change(channels=2, sample_rate=16000, sample_format="F32LE")
    stream.resync()
    stream.check_hearing()


def test_a_paused_localizer_publishes_nothing_and_loses_nothing(stream):
    before, ids = stream.counts(), stream.check_hearing()
    assert stream.graph.call(SetBool, f"{NODE}/enable", data=False).success
    stream.doas.clear()
    stream.send(TALK)
    assert (stream.counts() == before).all()
    stream.diagnostics.next(NODE, OK, "paused")
    assert not stream.doas
    stream.graph.call(SetBool, f"{NODE}/enable", data=True)
    assert stream.check_hearing() == ids
    assert (stream.counts() == before).all()


def test_parameters_change_while_running(stream):
    assert stream.graph.set(NODE, ignore_azimuths_deg=[30, 150], frame_id="head").successful
    doas = stream.play(TALK)
    assert not len(azimuths_deg(doas))
    assert doas[-1].header.frame_id == "head"
    assert stream.graph.set(NODE, ignore_azimuths_deg=[], memory_s=30).successful
    stream.check_hearing()
    assert stream.node.lines("memory_s is now 30.0")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"memory_s": -1}, "from 0 to 600"),
        ({"memory_s": "long"}, "give a number"),
        ({"memory_s": None}, "give a number"),
        ({"ignore_azimuths_deg": [400.0]}, "from -360 to 360"),
        ({"model": "bil"}, "read-only"),
    ],
)
def test_a_bad_change_is_refused_whole(stream, change, reason):
    result = stream.graph.set(NODE, frame_id="refused", **change)
    assert not result.successful
    assert reason in result.reason
    assert stream.play(TALK[:800])[-1].header.frame_id != "refused"


def test_on_simulated_time_no_audio_is_too_old(graph):
    node = graph.start(NODE, model="srp", head=HEAD, use_sim_time=True)
    feed = Feed(graph).connect()
    feed.doas.clear()
    node.popen.send_signal(signal.SIGSTOP)
    for chunk in np.split(TALK, 20):
        feed.send(chunk)
    graph.linger(0.6)
    node.popen.send_signal(signal.SIGCONT)
    end_s = feed.time_s
    graph.wait(lambda: feed.doas and seconds(feed.doas[-1]) > end_s, feed.send_hiss)
    diagnostics = Diagnostics(graph)
    diagnostics.next(NODE)  # This one may have been on its way.
    assert diagnostics.values(NODE)["dropped_s"] == "0.000"
