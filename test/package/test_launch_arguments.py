import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binaural_loc.errors import InputError
from binaural_loc.ros.launch.arguments import foreign_arguments, given_parameters, refuse_misspelt, typed, unpushed
from binaural_loc.ros.settings import NODES, parameters

KNOWN = parameters(*NODES)


def test_text_takes_each_parameters_type():
    arguments = {"head": "pair:0.1", "frame_id": "7", "memory_s": "5", "channels": "[3,2]", "model": "", "loop": "on"}
    found = given_parameters("localizer_node", {**arguments, "ignore_azimuths_deg": "[]"})
    assert repr(found) == repr({"head": "pair:0.1", "channels": [3, 2], "memory_s": 5.0, "frame_id": "7"})


@pytest.mark.parametrize(("text", "cure"), [("[0,", r"like \[0, 1\]"), ("0,1", "give a list"), ("[a]", "whole number")])
def test_bad_text_names_the_cure(text, cure):
    with pytest.raises(InputError, match=f"channels.*{cure}"):
        given_parameters("localizer_node", {"channels": text})


@pytest.mark.parametrize(
    ("name", "value", "meant"),
    [
        ("memory_s", "5", 5.0),
        ("frame_id", 7, "7"),
        ("loop", "True", True),
        ("loop", "1", True),
        ("loop", "0", False),
        ("ignore_azimuths_deg", 30, (30.0,)),
        ("ignore_azimuths_deg", "[30, 45.5]", (30.0, 45.5)),
        ("head", "~/head.sofa", "/home/robot/head.sofa"),
        ("head_topic", "~/command", "~/command"),
    ],
)
def test_values_as_users_write_them(monkeypatch, name, value, meant):
    monkeypatch.setenv("HOME", "/home/robot")
    assert typed(KNOWN[name], value) == meant


@pytest.mark.parametrize(
    ("name", "value"),
    [("memory_s", "0,5"), ("memory_s", "5 s"), ("memory_s", True), ("memory_s", "yes"), ("head", 0.12)],
)
def test_ambiguous_values_are_refused(name, value):
    with pytest.raises(InputError, match=f"{name} cannot be"):
        typed(KNOWN[name], value)


PIECES = [*"[]{},:-&*!?#'\" \n019.e_x", "!!int ", "!!bool ", "!!float ", "!!timestamp ", "2020-13-45", ".nan", "~/"]


@settings(max_examples=500)
@given(st.sampled_from(sorted(KNOWN)), st.text(max_size=8) | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_gives_a_valid_value_or_one_line(name, text):
    try:
        value = typed(KNOWN[name], text)
    except InputError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert KNOWN[name].checked(value) == value


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("modle", "model"),
        ("Head", "head"),
        ("max-speed", "max_speed_deg_s"),
        ("frame", "frame_id"),
        ("dwell", "dwell_s"),
    ],
)
def test_a_misspelt_name_suggests_the_right_one(name, meant):
    with pytest.raises(InputError, match=f"did you mean '{meant}'"):
        refuse_misspelt(["robot_description", name], KNOWN)


def test_an_including_files_own_arguments_are_told_from_ours():
    theirs = {"model": "waffle", "head": "true", "file": "map.yaml", "device": "/dev/ttyUSB0", "rviz": "robot.rviz"}
    ours = {"model": "~/mine.npz", "head": "Pair:0.1", "file": "a.WAV", "device": "USB", "rviz": "False"}
    assert (foreign_arguments(theirs), foreign_arguments(ours), foreign_arguments({})) == (list(theirs), [], [])


@pytest.mark.parametrize(
    ("given", "pushed", "used"),
    [("r1", "/r1", ""), ("r1", "/r1/head", ""), ("ears", "/r1", "ears"), ("r1", "/r10", "r1"), ("/r1", "/r1/a", "/r1")],
)
def test_a_pushed_namespace_is_not_doubled(given, pushed, used):
    assert unpushed(given, pushed) == used


def test_launching_needs_nothing_from_the_virtual_environment():
    code = "import sys, binaural_loc.ros.launch.arguments; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
