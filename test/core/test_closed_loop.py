"""The default model, the tracker and the policy together, on the simulated robot among the bundled voices."""

import numpy as np
import pytest

from binaural_loc import Localizer
from binaural_loc.arrays import RATE
from binaural_loc.geometry import wrap
from binaural_loc.simulation.robot_demo import demo_robot
from binaural_loc.simulation.robot_loop import run_loop


@pytest.mark.parametrize("head", ["pair:0.15", "sphere:0.18"])
def test_the_robot_faces_each_talker_even_behind_it(head):
    robot = demo_robot(head)
    moments = list(run_loop(robot, Localizer(RATE, head=head), len(robot.emitters[0].sound) / RATE))
    assert not any(moment.command.is_moving for moment in moments if moment.time_s < 1)
    for talker in robot.emitters:
        last_word_s = np.flatnonzero(talker.sound)[-1] / RATE
        moment = min(moments, key=lambda moment: abs(moment.time_s - last_word_s))
        assert abs(np.degrees(wrap(moment.heading - talker.azimuth))) < 10


def test_it_goes_on_round_from_talker_to_talker_without_stopping_short():
    robot = demo_robot("pair:0.15")
    round_s = len(robot.emitters[0].sound) / RATE
    moments = list(run_loop(robot, Localizer(RATE, head="pair:0.15"), 2 * round_s))
    for talker in robot.emitters:
        last_word_s = round_s + np.flatnonzero(talker.sound)[-1] / RATE
        moment = min(moments, key=lambda moment: abs(moment.time_s - last_word_s - 0.4))
        assert abs(np.degrees(wrap(moment.heading - talker.azimuth))) < 10
