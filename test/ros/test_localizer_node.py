import itertools
import math
import signal
import time

import numpy as np
import pytest
import soundfile
from audio_common_msgs.msg import AudioDataStamped
from bursts import HEAD, heard
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from harness import PREFIX, Diagnostics, Feed, azimuths_deg, seconds
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from binaural_loc.msg import DoaArray
from binaural_loc.ros.settings import NODES, TUNABLE, parameters
from binaural_loc.tracking.rotations import from_quaternion

SRP = {"model": "srp", "head": HEAD}


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def test_directions_come_at_a_fixed_rate_on_the_audios_clock(graph):
    node = graph.start("localizer_node", **SRP, frame_id="fallback")
    feed = Feed(graph, 48000).connect()
    assert {(doa.header.frame_id, len(doa.sources)) for doa in feed.doas} == {("fallback", 0)}

    feed.frame, start_s = "head", feed.time_s
    doas = feed.play(heard(40, 1.5, 48000))
    assert [seconds(doa) for doa in doas] == pytest.approx(start_s + 0.05 * np.arange(1, 31), abs=1e-4)
    assert {doa.header.frame_id for doa in doas} == {"head"}
    assert np.median(azimuths_deg(doas)) == pytest.approx(40, abs=3)
    source = next(doa.sources[0] for doa in reversed(doas) if doa.sources)
    assert xyz(source.direction) == pytest.approx([math.cos(source.azimuth), math.sin(source.azimuth), 0])
    assert 0 < source.azimuth_std < 0.3
    assert (source.elevation, source.elevation_std) == (0, math.inf)
    assert source.front_probability == pytest.approx(0.5, abs=0.1)
    assert node.lines("tracking in the head's frame")


def test_markers_and_frames_point_at_the_talker(graph):
    graph.start("localizer_node", **SRP, talker_frame_prefix="talker_", talker_distance_m=2)
    arrays, transforms = graph.record(MarkerArray, "doa_markers"), graph.record(TFMessage, "tf")
    feed = Feed(graph).connect()
    graph.wait(lambda: arrays and transforms, lambda: feed.play(heard(-30)))

    place = 2 * np.array([math.cos(math.radians(-30)), math.sin(math.radians(-30)), 0])
    markers = {marker.ns: marker for marker in arrays[-1].markers}
    assert xyz(markers["direction"].points[1]) == pytest.approx(place, abs=0.15)
    assert xyz(markers["mirror"].points[1]) == pytest.approx(place * [-1, 1, 1], abs=0.15)
    outline = [math.atan2(point.y, point.x) for point in markers["uncertainty"].points]
    assert min(outline) < math.radians(-30) < max(outline)
    assert markers["id"].text == "1"
    assert all(marker.lifetime.nanosec > 0 and marker.header.frame_id == "ears" for marker in markers.values())

    assert {seconds(marker) for marker in markers.values()} == {0}  # RViz hides those that are newer than /tf.

    (frame,) = transforms[-1].transforms
    assert (frame.header.frame_id, frame.child_frame_id) == ("ears", "talker_1")
    assert xyz(frame.transform.translation) == pytest.approx(place, abs=0.15)
    rotation = frame.transform.rotation
    assert from_quaternion([*xyz(rotation), rotation.w])[:, 0] == pytest.approx(place / 2, abs=0.08)


def test_two_channels_of_many_with_an_info_that_is_not_latched(graph):
    graph.start("localizer_node", **SRP, channels=[3, 1], ignore_azimuths_deg=[])
    feed = Feed(graph, info_qos=1, channels=4).connect()
    samples = np.zeros((16000, 4))
    samples[:, [3, 1]] = heard(50)
    assert np.median(azimuths_deg(feed.play(samples))) == pytest.approx(50, abs=4)


def test_the_robots_own_voice_and_ignored_directions_are_no_talkers(graph):
    graph.start("localizer_node", **SRP, ignore_azimuths_deg=[-60, -120])
    speaking = graph.publisher(Bool, "robot_speaking")
    feed = Feed(graph).connect()
    assert not len(azimuths_deg(feed.play(heard(-60))))

    def is_heard():
        return len(azimuths_deg(feed.play(heard(30))))

    assert is_heard()
    graph.wait(lambda: not is_heard(), lambda: speaking.publish(Bool(data=True)))
    graph.wait(is_heard, lambda: speaking.publish(Bool(data=False)))


@pytest.mark.parametrize(
    ("info", "cause", "cure"),
    [({"coding_format": "mp3"}, "'mp3'", "format:=wave"), ({"channels": 1}, "mono", "channels:=2")],
)
def test_unusable_audio_gets_one_line_and_the_node_carries_on(graph, info, cause, cure):
    node = graph.start("localizer_node", **SRP)
    diagnostics = graph.record(DiagnosticArray, "diagnostics")
    feed = Feed(graph, **info)
    graph.wait(lambda: diagnostics and cause in diagnostics[-1].status[0].message, feed.send_hiss)
    assert diagnostics[-1].status[0].level == DiagnosticStatus.ERROR
    (line,) = node.lines(cause)
    assert cure in line
    assert not feed.doas

    assert np.median(azimuths_deg(Feed(graph).connect().play(heard(20)))) == pytest.approx(20, abs=3)


def test_audio_in_another_namespace_is_pointed_out_and_can_be_named(graph):
    deaf = graph.start("localizer_node", **SRP)
    graph.node.create_publisher(AudioDataStamped, "audio/audio_stamped", 1)
    graph.wait(lambda: deaf.lines(f"There is stamped audio on {graph.namespace}/audio/audio_stamped"))
    deaf.stop()
    graph.start("localizer_node", **SRP, audio_topic="audio/audio_stamped")
    feed = Feed(graph, namespace="audio/").connect()
    assert np.median(azimuths_deg(feed.play(heard(20)))) == pytest.approx(20, abs=3)


def test_two_publishers_are_named_and_give_no_direction(graph, tmp_path):
    graph.start("localizer_node", **SRP)
    for azimuth_deg in (40, -40):
        soundfile.write(tmp_path / f"{azimuth_deg}.wav", heard(azimuth_deg, 2), 16000)
        command = [
            PREFIX / "lib" / "binaural_loc" / "capture_node",
            *graph.ros_args(),
            "-r",
            f"__node:=mic{azimuth_deg > 0}",
        ]
        graph.run(*command, "-p", f"file:={tmp_path}/{azimuth_deg}.wav", "-p", "loop:=true")
    diagnostics, doas = Diagnostics(graph), graph.record(DoaArray, "doa")
    graph.wait(lambda: graph.processes[0].lines("micTrue all publish on"))
    diagnostics.next("localizer_node", DiagnosticStatus.ERROR, "two nodes publish")
    doas.clear()
    graph.wait(lambda: len(doas) > 10)
    assert seconds(doas[-1]) < time.time() + 0.4
    assert not doas[0].sources


@pytest.mark.parametrize("stamp_s", [0, 1000])
def test_audio_whose_stamp_stands_still_is_timed_by_the_nodes_clock(graph, stamp_s):
    graph.start("localizer_node", **SRP)
    feed, chunks = Feed(graph), itertools.cycle(np.split(heard(20, 2), 20))
    feed.time_s = stamp_s
    feed.change()
    graph.wait(lambda: len(azimuths_deg(feed.doas)) > 20, lambda: feed.publish(feed.message(next(chunks))))
    assert np.median(azimuths_deg(feed.doas)) == pytest.approx(20, abs=3)
    assert seconds(feed.doas[-1]) == pytest.approx(time.time(), abs=30)


def test_a_robot_speaking_that_is_never_taken_back_runs_out(graph):
    graph.start("localizer_node", **SRP, longest_speech_s=4)
    speaking, diagnostics, feed = graph.publisher(Bool, "robot_speaking"), Diagnostics(graph), Feed(graph).connect()
    speaking.publish(Bool(data=True))
    graph.wait(lambda: diagnostics.values("localizer_node")["robot_speaking"] == "True")
    assert not len(azimuths_deg(feed.play(heard(30, 3))))
    assert len(azimuths_deg(feed.play(heard(30, 3))))
    diagnostics.next("localizer_node", DiagnosticStatus.WARN, "longest_speech_s", feed.send_hiss)


def test_joint_states_that_are_not_used_are_pointed_out(graph):
    graph.start("localizer_node", **SRP)
    graph.node.create_publisher(JointState, "joint_states", 1)
    feed = Feed(graph).connect()
    Diagnostics(graph).next("localizer_node", DiagnosticStatus.WARN, "pan_joint", feed.send_hiss)


def test_silence_on_the_topics_is_explained(graph):
    node = graph.start("localizer_node", **SRP)
    graph.wait(lambda: node.lines(f"no audio arrives on {graph.namespace}/audio_stamped"))
    audio = graph.publisher(AudioDataStamped, "audio_stamped")
    graph.wait(lambda: node.lines("publish audio_info"), lambda: audio.publish(AudioDataStamped()))


@pytest.mark.parametrize(
    ("executable", "given", "cause"),
    [
        ("localizer_node", {"model": "BROKEN"}, "broken.bin"),
        ("localizer_node", {"head": "BROKEN"}, "broken.bin"),
        ("localizer_node", {"head": "pair:12"}, "pair:0.12"),
        ("localizer_node", {"channels": [1, 1]}, "two different"),
        ("localizer_node", {"channels": "[0, 1.5]"}, "one type"),
        ("localizer_node", {"memory_s": -1}, "from 0 to 600"),
        ("localizer_node", {"modle": "srp"}, "did you mean 'model'"),
        ("capture_node", {"file": "BROKEN"}, "broken.bin"),
        ("capture_node", {"sample_rate": "fast"}, "a whole number"),
        ("capture_node", {"sample_rate": 48}, "8000 Hz or more"),
        ("head_turn_node", {"base_message": "Odometry"}, "TwistStamped or Twist"),
        ("head_turn_node", {"base_topic": "cmd vel"}, "topic name"),
    ],
)
def test_a_bad_parameter_gets_one_line(graph, tmp_path, executable, given, cause):
    broken = tmp_path / "broken.bin"
    broken.write_bytes(np.random.default_rng(0).bytes(4000))
    node = graph.start(executable, **{name: broken if value == "BROKEN" else value for name, value in given.items()})
    assert node.status() == 1
    (line,) = node.lines("FATAL")
    assert cause in line


def test_a_parameter_file_from_a_windows_editor_gives_its_values(graph, tmp_path):
    lines = ["\ufeff# Ohren \u00b0", "---", "/**/localizer_node:", "", "    ros__parameters:"]
    values = ["model: 'srp'  ", 'memory_s: "5"', "frame_id: 7", "ignore_azimuths_deg: 90", "channels:", "- 1", "- 0"]
    file = tmp_path / "my robot.yaml"
    file.write_bytes("\r\n".join(lines + [f"        {value}" for value in [*values, "wheel_radius: 0.1"]]).encode())
    node = graph.start("localizer_node", file)
    names = ["model", "memory_s", "frame_id", "ignore_azimuths_deg", "channels"]
    found = graph.call(GetParameters, "localizer_node/get_parameters", names=names).values
    assert (found[0].string_value, found[1].double_value, found[2].string_value) == ("srp", 5, "7")
    assert (list(found[3].double_array_value), list(found[4].integer_array_value)) == ([90], [1, 0])
    assert "wheel_radius" in node.lines("WARN")[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("model: srp\n", "line 1"), ("localizer_node:\n  ros__parameters:\n    model: srp\n", "/**/localizer_node")],
)
def test_a_parameter_file_that_would_not_work_gets_one_line(graph, tmp_path, text, cause):
    (tmp_path / "robot.yaml").write_text(text)
    node = graph.start("localizer_node", tmp_path / "robot.yaml")
    assert node.status() == 1
    (line,) = node.lines("FATAL")
    assert cause in line


@pytest.mark.parametrize("name", [name for name in NODES if NODES[name]])
def test_nodes_declare_what_the_manual_lists_and_end_cleanly(graph, name):
    node = graph.start(name, file="demo", loop=True, someone_elses_parameter=1)
    names = set(graph.call(ListParameters, f"{name}/list_parameters").result.names)
    assert names - {"use_sim_time", "start_type_description_service"} == set(parameters(name))
    described = graph.call(DescribeParameters, f"{name}/describe_parameters", names=list(parameters(name)))
    for descriptor, setting in zip(described.descriptors, parameters(name).values(), strict=True):
        assert descriptor.description == setting.description
        assert descriptor.read_only != (setting.live and name in TUNABLE)
        if setting.kind is float and not setting.is_list:
            assert descriptor.floating_point_range[0].to_value == setting.high
    assert node.stop(signal.SIGTERM if name == "capture_node" else signal.SIGINT) == 0
