import subprocess
import sys

import pytest

from binaural_loc.errors import InputError
from binaural_loc.ros.launch_arguments import given_parameters


def test_text_takes_each_parameters_type():
    arguments = {"head": "pair:0.1", "frame_id": "7", "memory_s": "5", "channels": "[3,2]", "model": "", "loop": "on"}
    given = given_parameters("localizer_node", {**arguments, "ignore_azimuths_deg": "[]"})
    assert repr(given) == repr({"head": "pair:0.1", "channels": [3, 2], "memory_s": 5.0, "frame_id": "7"})


@pytest.mark.parametrize(("text", "cure"), [("[0,", r"like \[0, 1\]"), ("0,1", "give a list"), ("[a]", "whole number")])
def test_bad_text_names_the_cure(text, cure):
    with pytest.raises(InputError, match=f"channels.*{cure}"):
        given_parameters("localizer_node", {"channels": text})


def test_launching_needs_nothing_from_the_virtual_environment():
    code = "import sys, binaural_loc.ros.launch_arguments; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
