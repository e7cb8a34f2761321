"""Common troubles of robot audition that no other test meets."""

import os
import subprocess
import sys

import numpy as np
import soundfile
from rooms import in_room

from binaural_loc import Localizer
from binaural_loc.arrays import RATE
from binaural_loc.settings import LocalizerSettings, PoseSettings, TurnSettings


def test_a_walls_echo_is_no_talker():
    echo = np.roll(in_room("pair:0.15", [-50], 4), RATE // 100, 0)
    ears = Localizer(RATE, head="pair:0.15")
    updates = ears.process(in_room("pair:0.15", [30], 4) + 0.5 * echo)
    sides = [source.direction[1] for update in updates for source in update.sources]
    assert len(sides) > 40
    assert np.mean(np.abs(np.array(sides) - 0.5) < 0.15) > 0.8


def test_every_quantity_has_its_unit_in_its_name():
    settings = [setting for group in (LocalizerSettings, PoseSettings, TurnSettings) for setting in group.describe()]
    unitless = [one.name for one in settings if one.kind is float and not one.name.endswith(("_s", "_deg"))]
    assert unitless == ["min_confidence"]


def test_all_work_is_on_one_thread(tmp_path):
    soundfile.write(tmp_path / "a.wav", in_room("human", [30], 2), RATE)
    code = "import atexit, time; atexit.register(lambda: print(time.thread_time() / time.process_time()));"
    command = [sys.executable, "-c", code + "from binaural_loc.cli import main; main()", "localize", tmp_path / "a.wav"]
    env = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    assert float(subprocess.check_output(command, env=env).split()[-1]) > 0.95
