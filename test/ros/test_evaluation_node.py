import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from bursts import HEAD, bursts, robot_among
from harness import Feed
from messages import audio, joint_state, make, write_bag

from binaural_loc.arrays import RATE
from binaural_loc.evaluation.figures import FIGURES
from binaural_loc.msg import Doa, DoaArray
from binaural_loc.ros.times import header_at
from binaural_loc.simulation.robot import Emitter

TINY = Path(__file__).parents[2] / "examples" / "tiny_bag"
needs_launch = pytest.mark.skipif(
    not (shutil.which("ros2") and find_spec("launch_ros")), reason="the PyPI wheels have no ros2 launch"
)


def without_ros(*arguments):
    command = [sys.executable, "-c", "from binaural_loc.cli import main; main()", "evaluate", "--json", *arguments]
    return json.loads(subprocess.check_output(command))


def assert_same(page, expected, held_s=0):
    """At the end, the node may still hold audio for a transform that is late."""
    found = json.loads(page.with_suffix(".json").read_text())
    names = set(FIGURES) - {"cpu_percent", "scored_s", "sector_accuracy"}
    wrong_s = [(100 - one["sector_accuracy"]) * one["scored_s"] for one in (found, expected)]
    assert wrong_s[0] == pytest.approx(wrong_s[1], rel=0.03)
    assert {name: found[name] for name in names} == pytest.approx({name: expected[name] for name in names}, abs=0.1)
    assert expected["scored_s"] - held_s <= found["scored_s"] <= expected["scored_s"]
    assert found["notes"][len(found["missed_limits"]) :] == expected["notes"]
    return found


def test_the_nodes_and_the_command_give_the_same_figures(graph, tmp_path):
    graph.start("localizer_node", use_sim_time=True)
    node = graph.start("evaluation_node", bag=TINY, report=tmp_path / "r.html", at_least="lateral_f1=70")
    assert node.status() == 0, node.output
    assert assert_same(tmp_path / "r.html", without_ros(TINY))["settings"]["model"] == "steered"
    assert "<svg" in (tmp_path / "r.html").read_text()


def test_a_busy_bag_loses_nothing_and_a_missed_limit_fails(graph, tmp_path):
    """The other audio type in 10 ms chunks, with a gap; joints at 400 Hz that come late; and a robot that speaks."""
    robot, messages = robot_among(Emitter(bursts(4), np.radians(140))), []
    while robot.time_s < 4:
        robot.command(np.radians(np.clip(120 * (robot.time_s - 1), 0, 30)), 0, 0)
        start_s, sound = 100 + robot.time_s, robot.listen(0.05)
        for n, chunk in enumerate(np.split(sound, 5) if not 102 < start_s < 102.2 else ()):
            messages.append((start_s + (n + 1) / 100, "/mic", audio(start_s + n / 100, chunk, RATE, "AudioStamped")))
        stamps = start_s + np.arange(20) / 400
        messages += [(stamp + 0.3, "/joint_states", joint_state(stamp, neck=robot.pan)) for stamp in stamps]
    messages += [(when, "/robot_speaking", make("std_msgs/Bool", when < 102.6)) for when in (102.505, 102.705)]
    bag = write_bag(tmp_path / "bag", sorted(messages, key=lambda one: one[0]), "SQLITE3")
    (tmp_path / "bag.csv").write_text("start_s,end_s,azimuth_deg\n0,1,140\n1.3,3.5,110\n")
    graph.start("localizer_node", use_sim_time=True, model="srp", head=HEAD, pan_joint="neck")
    node = graph.start("evaluation_node", bag=bag, report=tmp_path / "r.html", at_least="recall=99")
    assert node.status() == 1
    assert "should be at least 99" in node.output, node.output
    assert_same(tmp_path / "r.html", without_ros(bag, "--model", "srp", "--head", HEAD, "--pan-joint", "neck"), 0.3)


def test_a_live_run_is_scored_until_ctrl_c(graph, tmp_path):
    graph.start("localizer_node", model="srp", head=HEAD)
    node = graph.start("evaluation_node", report=tmp_path / "r.html")
    truth, feed = graph.publisher(DoaArray, "truth"), Feed(graph).connect()
    graph.linger(0.5)
    feed.play(np.zeros((RATE // 2, 2)))
    for chunk in np.split(robot_among(Emitter(bursts(2), np.radians(30))).listen(2), 40):
        truth.publish(DoaArray(header=header_at(feed.time_s, ""), sources=[Doa(azimuth=np.radians(30).item())]))
        feed.play(chunk)
    graph.linger(0.3)
    assert node.stop() == 0, node.output
    found = json.loads((tmp_path / "r.json").read_text())
    assert found["lateral_f1"] > 90
    assert found["scored_s"] == pytest.approx(2, abs=0.2)


def test_a_localizer_on_the_wall_clock_is_refused(graph, tmp_path):
    graph.start("localizer_node", model="srp")
    node = graph.start("evaluation_node", bag=TINY, report=tmp_path / "r.html")
    assert node.status() == 1
    assert "use_sim_time:=true" in node.output


@needs_launch
@pytest.mark.parametrize(("limit", "status"), [(50, 0), (100, 1)])
def test_the_launch_file_ends_with_the_verdict(graph, tmp_path, limit, status):
    arguments = f"bag:={TINY}", f"report:={tmp_path}/r.html", f"at_least:=f1={limit}", "model:=srp"
    launch = graph.run("ros2", "launch", "--noninteractive", "binaural_loc", "evaluate.launch.py", *arguments)
    assert launch.popen.wait(60) == status, launch.output
    assert json.loads((tmp_path / "r.json").read_text())["model"] == "srp"
