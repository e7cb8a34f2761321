import numpy as np
import pytest
from bursts import azimuths, bursts, localizer, robot_among

from binaural_loc.arrays import RATE
from binaural_loc.simulation.robot import HEADROOM, Emitter


def test_the_ears_hear_from_where_the_head_points():
    robot = robot_among(Emitter(bursts(2), np.radians(20)))
    assert np.median(azimuths(localizer().process(robot.listen(1)))) == pytest.approx(20, abs=3)
    robot.command(np.radians(30), 0, np.radians(40))
    robot.listen(0.5)
    robot.command(np.radians(30), 0, 0)
    robot.listen(0.5)
    assert np.degrees([robot.pan, robot.base_heading]) == pytest.approx([30, 20])
    assert np.median(azimuths(localizer().process(robot.listen(1)))) == pytest.approx(-30, abs=3)


def test_a_sound_is_as_loud_at_the_ears_as_it_is_dry():
    hum = np.sqrt(2) * np.sin(2 * np.pi * 200 * np.arange(2 * RATE) / RATE)
    assert robot_among(Emitter(hum, 1.0)).listen(2).std() == pytest.approx(HEADROOM, rel=0.05)


def test_servos_start_late_and_whine_only_while_they_move():
    robot = robot_among(servo_db=-10)
    resting = robot.listen(0.5).std()
    robot.command(0, 0, np.radians(120))
    robot.listen(0.075)
    assert robot.base_heading == 0
    assert robot.listen(0.5).std() > 5 * resting
    robot.command(0, 0, 0)
    robot.listen(0.15)
    assert robot.listen(0.5).std() == pytest.approx(resting, rel=0.1)


def test_the_room_rings_on_across_steps():
    click = np.zeros(RATE)
    click[0] = 1e4
    powers = (robot_among(Emitter(click, 0.0), t60_s=0.6).listen(0.4) ** 2).reshape(4, -1).mean(1)
    assert 10 * np.log10(powers[1] / powers[3]) == pytest.approx(20, abs=3)
