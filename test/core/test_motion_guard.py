"""What the motors really do, on a robot whose controllers act like real ones."""

import math

import numpy as np
import pytest
from bursts import robot_among
from hypothesis import given, settings
from hypothesis import strategies as st
from messages import joint_state, transform

from binaural_loc.attention.guard import Goal
from binaural_loc.attention.turner import HeadTurner
from binaural_loc.geometry import wrap
from binaural_loc.settings import PoseSettings, TurnSettings
from binaural_loc.simulation.robot import STEP_S
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.updates import Source

BOTH = pytest.mark.parametrize("takes_goals", [True, False], ids=["trajectories", "positions"])


class Rig:
    def __init__(self, takes_goals, pan_deg=0, has_base=False, **changes):
        self.robot, self.takes_goals, self.clock_s = robot_among(), takes_goals, 100.0
        self.put_neck_at(pan_deg)
        self.pose = HeadPose(PoseSettings(pan_joint="pan", tilt_joint="tilt"))
        self.turner = HeadTurner(
            TurnSettings(**changes),
            self.pose,
            can_pan=True,
            can_tilt=True,
            can_turn_base=has_base,
            takes_goals=takes_goals,
        )
        self.moves, self.commands = [], []

    def put_neck_at(self, pan_deg):
        """As something else would, while the node sends nothing."""
        self.robot.follow(Goal(math.radians(pan_deg), 0.0, 0.0))
        for _ in range(30):
            self.robot.move()

    def report(self, feedback):
        robot, stamp_s = self.robot, 0 if "unstamped" in feedback else self.clock_s
        if "joints" in feedback:
            self.pose.receive("joint_states", joint_state(stamp_s, pan=robot.pan, tilt=robot.tilt), self.clock_s)
        if "tf" in feedback:
            self.pose.receive("tf", transform("odom", "base_link", self.clock_s, robot.base_heading))
            self.pose.receive("tf", transform("base_link", "ears", self.clock_s, robot.pan, robot.tilt))

    def talker_at(self, azimuth_deg):
        heard = math.degrees(wrap(math.radians(azimuth_deg) - self.robot.base_heading - self.robot.pan))
        return [Source(1, heard, None, 0.9, float(abs(heard) < 90), 2.0, None)]

    def tick(self, heard, feedback, is_enabled=True, is_stalled=False):
        """`heard` is a talker's azimuth, a list of sources, or None for no update."""
        self.moves += [self.robot.move(), self.robot.move()]
        self.clock_s += 2 * STEP_S
        self.report(feedback)
        if is_stalled:
            return
        if heard is not None:
            self.turner.hear(self.clock_s, "ears", heard if isinstance(heard, list) else self.talker_at(heard))
        self.commands.append(command := self.turner.step(self.clock_s, is_enabled))
        self.robot.drive(command.base_speed)
        if command.goal:
            self.robot.follow(command.goal)
        elif command.moves_neck and not self.takes_goals:
            self.robot.follow(Goal(command.pan, command.tilt, 0.0))

    def run(self, seconds, azimuth_deg, feedback):
        for _ in range(round(seconds / 2 / STEP_S)):
            self.tick([] if azimuth_deg is None else azimuth_deg, feedback)
        return math.degrees(self.robot.base_heading + self.robot.pan)

    def top_speeds(self):
        """Of pan, tilt and the base, in degrees a second. A servo that takes positions moves in jerks of one step."""
        steps = 1 if self.takes_goals else 8
        moves = np.lib.stride_tricks.sliding_window_view(np.array(self.moves), steps, 0)
        return np.degrees(abs(moves.sum(-1)).max(0)) / (steps * STEP_S)


@BOTH
@pytest.mark.parametrize("feedback", ["joints", "unstamped joints", "joints tf", "unstamped joints tf"])
def test_it_turns_from_where_the_neck_is_at_nearly_its_top_speed(takes_goals, feedback):
    rig = Rig(takes_goals, pan_deg=70)
    assert rig.run(1.6, -60, feedback) == pytest.approx(-60, abs=3)
    assert 100 < rig.top_speeds()[0] < 120.1


@pytest.mark.parametrize("feedback", ["tf", "nothing"])
def test_a_trajectory_from_an_unmeasured_neck_is_slow_enough_from_anywhere(feedback):
    rig = Rig(takes_goals=True, pan_deg=70)
    assert rig.run(8, 50, feedback) == pytest.approx(50, abs=8)
    assert rig.top_speeds()[0] < 120


def test_transforms_keep_an_unmeasured_neck_from_setting_off_the_wrong_way():
    rig = Rig(takes_goals=True, pan_deg=70)
    assert min(rig.run(0.1, 50, "tf") for _ in range(40)) > 48


@pytest.mark.parametrize("feedback", ["tf", "nothing"])
def test_servos_at_an_unknown_angle_are_sent_nothing(feedback):
    rig = Rig(takes_goals=False, pan_deg=70)
    assert rig.run(3, 50, feedback) == pytest.approx(70)
    assert not rig.turner.guard.can_move_neck


def test_servos_that_are_trusted_start_where_the_transforms_show_them():
    rig = Rig(takes_goals=False, pan_deg=70, open_loop=True)
    assert rig.run(3, 50, "tf") == pytest.approx(50, abs=4)
    assert rig.top_speeds()[0] < 120.1


@BOTH
def test_a_stale_joint_state_is_not_trusted(takes_goals):
    rig = Rig(takes_goals, pan_deg=-60)
    rig.run(1, None, "joints")
    rig.put_neck_at(70)
    rig.run(0.6, None, "nothing")
    assert rig.run(10, 50, "nothing") == pytest.approx(50 if takes_goals else 70, abs=8)
    assert rig.top_speeds()[0] < 120


@BOTH
def test_a_neck_that_something_else_has_just_moved_is_not_snatched_back(takes_goals):
    rig = Rig(takes_goals)
    rig.run(1, 40, "joints")
    rig.put_neck_at(-70)
    assert rig.run(3, 20, "joints") == pytest.approx(20, abs=3)
    assert rig.top_speeds()[0] < 120.1


@BOTH
def test_a_neck_that_is_disabled_stops_on_its_way(takes_goals):
    rig = Rig(takes_goals, max_speed_deg_s=30)
    reached = rig.run(1, 75, "joints")
    for _ in range(60):
        rig.tick(75, "joints", is_enabled=False)
    assert math.degrees(rig.robot.pan) == pytest.approx(reached, abs=6)


numbers = st.floats(-200, 200) | st.sampled_from([math.nan, math.inf, -1e300])
wild_sources = st.lists(st.builds(Source, st.integers(1, 3), *[numbers] * 6), max_size=2)
spells = st.tuples(
    st.integers(1, 25),
    st.none() | st.floats(-180, 180) | wild_sources,
    st.sampled_from(["joints", "joints", "unstamped joints", "joints tf", "tf", "nothing"]),
    st.sampled_from(["", "", "", "disabled", "stalled", "clock back", "clock on", "wild tf", "base lost"]),
)


@settings(max_examples=150)
@given(st.booleans(), st.booleans(), st.floats(-80, 80), st.sampled_from([20, 120]), st.lists(spells, max_size=12))
def test_whatever_arrives_no_limit_is_passed_and_everything_comes_to_rest(takes_goals, has_base, pan_deg, speed, story):
    rig = Rig(takes_goals, pan_deg, has_base, max_speed_deg_s=speed)
    for ticks, heard, feedback, mishap in story:
        rig.clock_s += {"clock back": -30, "clock on": 1000}.get(mishap, 0)
        rig.turner.can_turn_base = has_base and mishap != "base lost"
        for tick in range(ticks):
            if mishap == "wild tf":
                rig.pose.receive("tf", transform("base_link", "ears", rig.clock_s + 0.001, tick, -tick))
            rig.tick(heard, feedback, mishap != "disabled", mishap == "stalled")
    rig.run(1, None, "joints")
    for _ in range(round(20 * (1.5 + 180 / speed * takes_goals))):
        rig.tick(None, "joints")

    # After a stall, a servo may take two steps at once.
    assert (rig.top_speeds() <= np.array([speed, speed, min(speed, 60)]) * (1.001 if takes_goals else 1.3)).all()
    pans, tilts, _ = np.degrees(np.cumsum(rig.moves, 0)).T
    assert abs(pan_deg + pans).max() < 80.01
    assert -30.01 < tilts.min() <= tilts.max() < 20.01
    assert not any(command.is_moving for command in rig.commands[-10:])
    assert abs(np.array(rig.moves[-5:])).max() < 1e-5


@pytest.mark.parametrize("has_base", [True, False])
@pytest.mark.parametrize("azimuth_deg", [12, 40, -90, 150, -170])
def test_a_direction_that_never_changes_is_given_up_within_half_a_turn(azimuth_deg, has_base):
    rig = Rig(takes_goals=True, has_base=has_base)
    for _ in range(600):
        rig.tick([Source(1, azimuth_deg, None, 0.9, float(abs(azimuth_deg) < 90), 2.0, None)], "joints")
    assert rig.turner.on_board
    assert abs(np.degrees(np.cumsum(rig.moves, 0)[:, ::2].sum(1))).max() < 180
    assert not any(command.is_moving for command in rig.commands[-200:])


@settings(max_examples=25)
@given(st.booleans(), st.lists(st.floats(-180, 180), min_size=2, max_size=6))
def test_people_in_the_room_are_never_given_up(has_base, azimuths_deg):
    rig = Rig(takes_goals=True, has_base=has_base)
    for azimuth_deg in azimuths_deg:
        rig.run(4, azimuth_deg, "joints")
        assert not rig.turner.on_board
