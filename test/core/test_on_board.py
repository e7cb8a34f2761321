"""Voices that turn with the robot, heard by the default model."""

import numpy as np
import pytest
from bursts import HEAD, robot_among

from binaural_loc import Localizer
from binaural_loc.arrays import RATE
from binaural_loc.geometry import wrap
from binaural_loc.settings import TurnSettings
from binaural_loc.simulation.robot import Emitter
from binaural_loc.simulation.robot_demo import DEMO
from binaural_loc.simulation.robot_loop import run_loop
from binaural_loc.simulation.sounds import read_sounds

(VOICE,) = read_sounds([DEMO / "voices.flac"])


def steps(robot, seconds, **changes):
    return list(run_loop(robot, Localizer(RATE, head=HEAD), seconds, TurnSettings(**changes)))


@pytest.mark.parametrize(
    ("carrier", "azimuth_deg", "changes"),
    [
        ("head", 40, {}),
        ("head", -100, {"open_loop": True}),
        ("head", 150, {"min_pan_deg": 0, "max_pan_deg": 0}),
        ("base", 120, {}),
    ],
)
def test_it_is_given_up_within_half_a_turn(carrier, azimuth_deg, changes):
    found = steps(robot_among(Emitter(VOICE, np.radians(azimuth_deg), carrier=carrier), servo_db=-10), 25, **changes)
    assert 30 < np.degrees(max(abs(step.heading) for step in found)) <= 180
    assert not any(step.command.is_moving for step in found[-160:])


def test_others_are_still_faced():
    other = np.concatenate([np.zeros(16 * RATE), 2 * VOICE[: 6 * RATE]])
    own = np.resize(VOICE, len(other)) * (np.arange(len(other)) < 16 * RATE)
    found = steps(robot_among(Emitter(own, np.radians(40), carrier="head"), Emitter(other, np.radians(100))), 22)
    assert np.degrees(found[-1].heading) == pytest.approx(100, abs=10)


def test_someone_who_walks_round_the_robot_is_followed_all_the_way():
    walker = Emitter(VOICE, 0.3, speed=np.radians(15))
    found = steps(robot_among(walker), 30)
    errors = np.degrees([abs(wrap(step.heading - walker.azimuth - walker.speed * step.time_s)) for step in found])
    assert np.degrees(found[-1].heading) > 400
    assert np.median(errors) < 20
