"""The default model, with real voices, in real time."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from harness import azimuths_deg
from rcl_interfaces.srv import GetParameters
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from binaural_loc.geometry import wrap
from binaural_loc.msg import DoaArray
from binaural_loc.ros.nodes.capture import DEMO
from binaural_loc.simulation.robot_demo import AZIMUTHS_DEG

TRUTH_DEG = np.array([turn["azimuth_deg"] for turn in json.loads(DEMO.with_suffix(".json").read_text())["turns"]])

needs_launch = pytest.mark.skipif(not shutil.which("ros2"), reason="needs `ros2 launch`, which ROS's wheels lack")


def demo_hits(doas):
    """For each report, which of the demo's talkers it is within 8 degrees of, front and back aside."""
    laterals = np.degrees(np.arcsin([source.direction.y for doa in doas for source in doa.sources]))
    return abs(laterals[:, None] - TRUTH_DEG) < 8


def check_demo_is_heard(graph, doas, nudge=None):
    graph.wait(lambda: demo_hits(doas).sum(0).min() >= 15, nudge)
    assert demo_hits(doas).any(1).mean() > 0.8


def check_robot_faces_everyone(graph, transforms):
    """Each talker is faced, within 10 degrees, for half a second or more."""

    def headings():
        turns = [[frame.transform.rotation for frame in message.transforms] for message in transforms]
        return np.array([sum(2 * math.atan2(turn.z, turn.w) for turn in links) for links in turns])

    graph.wait(lambda: (abs(wrap(headings()[:, None] - np.radians(AZIMUTHS_DEG))) < 0.175).sum(0).min() >= 10)


def test_a_file_played_into_the_microphone_comes_out_as_directions(graph, microphone):
    microphone.plug()
    graph.start("capture_node", env=microphone.env, device="ears")
    graph.start("localizer_node")
    doas = graph.record(DoaArray, "doa")
    graph.wait(lambda: doas)
    assert not len(azimuths_deg(doas))
    players = [microphone.play(DEMO)]
    check_demo_is_heard(graph, doas, lambda: players[-1].popen.poll() is None or players.append(microphone.play(DEMO)))


def test_the_simulated_robot_faces_each_talker(graph):
    for name in ("localizer_node", "head_turn_node", "simulated_robot_node"):
        graph.start(name, "simulated_robot.yaml")
    table = graph.start("print_node")
    check_robot_faces_everyone(graph, graph.record(TFMessage, "tf"))
    assert table.lines("azimuth deg")
    assert table.lines("%")


@needs_launch
def test_the_launch_file_plays_the_demo(graph):
    arguments = [f"namespace:={graph.namespace}", "file:=demo", "loop:=true", "frame_id:=7", "memory_s:=5"]
    launch = graph.run("ros2", "launch", "--noninteractive", "binaural_loc", "localize.launch.py", *arguments)
    doas = graph.record(DoaArray, "doa")
    check_demo_is_heard(graph, doas)
    assert doas[-1].header.frame_id == "7"
    assert launch.stop() == 0
    assert not launch.lines("ERROR")


@needs_launch
def test_a_misspelt_launch_argument_starts_nothing(graph):
    launch = graph.run("ros2", "launch", "--noninteractive", "binaural_loc", "localize.launch.py", "devise:=USB")
    assert launch.status() == 1
    assert launch.lines("did you mean 'device'")
    assert not launch.lines("process started")


@needs_launch
def test_the_launch_file_runs_the_simulated_robot(graph):
    arguments = [f"namespace:={graph.namespace}", "simulate:=true"]
    graph.run("ros2", "launch", "--noninteractive", "binaural_loc", "head_turn.launch.py", *arguments)
    check_robot_faces_everyone(graph, graph.record(TFMessage, "/tf"))


@needs_launch
def test_both_launch_files_work_inside_a_robots_own(graph, microphone, tmp_path):
    demo = soxr.resample(*soundfile.read(DEMO), 48000)
    six = np.roll(demo[:, [0, 1, 0, 1, 0, 1]], 48000, 0)  # The other channels would spoil any mix.
    six[:, [4, 1]] = demo
    microphone.plug()
    microphone.play_six(np.tile(np.round(32767 * six).astype("<i2"), (8, 1)), tmp_path)
    parent, namespace = Path(__file__).with_name("parent.launch.py"), graph.namespace.strip("/")
    launch = graph.run("ros2", "launch", "--noninteractive", parent, f"namespace:={namespace}", env=microphone.env)
    doas, transforms = graph.record(DoaArray, "heard"), graph.record(TFMessage, "/tf")
    joints = graph.record(JointState, "simulated/joint_states")
    check_demo_is_heard(graph, doas)
    check_robot_faces_everyone(graph, transforms)
    assert launch.stop() == 0
    assert abs(np.degrees(np.diff([one.position[0] for one in joints]))).max() < 0.05 * 121
    for name, value in {
        "model": "robot.urdf.xacro",
        "params_file": "nav2.yaml",
        "use_sim_time": "true",
        "rviz": "robot.rviz",
    }.items():
        assert launch.lines(f"the parent's {name} is {value}")


@needs_launch
def test_use_sim_time_may_be_a_number_but_not_anything(graph):
    command = (
        "ros2",
        "launch",
        "--noninteractive",
        "binaural_loc",
        "localize.launch.py",
        f"namespace:={graph.namespace}",
    )
    graph.run(*command, "capture:=false", "use_sim_time:=1")
    assert graph.call(GetParameters, "localizer_node/get_parameters", names=["use_sim_time"]).values[0].bool_value
    refused = graph.run(*command, "use_sim_time:=maybe")
    assert refused.status() == 1
    assert refused.lines("give true or false")
