"""The policy, given exact directions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from messages import transform

from binaural_loc.attention.turner import HeadTurner
from binaural_loc.geometry import from_azimuth_elevation, to_azimuth_elevation
from binaural_loc.settings import PoseSettings, TurnSettings
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.updates import Source

PERIOD_S = 0.05


class Bench:
    def __init__(self, can_pan=True, can_turn_base=False, **changes):
        self.pose, self.time_s = HeadPose(PoseSettings(pan_joint="neck")), 10.0
        self.turner = HeadTurner(
            TurnSettings(open_loop=True, **changes),
            self.pose,
            can_pan=can_pan,
            can_tilt=can_pan,
            can_turn_base=can_turn_base,
        )
        self.commands = [self.turner.step(self.time_s)]

    def run(self, seconds, talkers=None, elevation=None, front=None, confidence=0.9, is_enabled=True):
        """`talkers` maps ids to azimuths; with None, no update arrives at all. Returns the headings commanded."""
        for _ in range(steps := round(seconds / PERIOD_S)):
            self.time_s += PERIOD_S
            if talkers is not None:
                sources = [self._source(*talker, elevation, front, confidence) for talker in talkers.items()]
                self.turner.hear(self.time_s, "ears", sources)
            self.commands.append(self.turner.step(self.time_s, is_enabled))
        return np.degrees([command.pan + command.base_heading for command in self.commands[-steps:]])

    def _source(self, identity, azimuth, elevation, front, confidence):
        fixed = from_azimuth_elevation(*np.radians([azimuth, elevation or 0]))
        direction = fixed @ self.pose.fixed_frame("ears", self.time_s).orientation_at(self.time_s)
        azimuth, heard_elevation = np.degrees(to_azimuth_elevation(direction)).tolist()
        front = float(direction[0] > 0) if front is None else front
        return Source(identity, azimuth, elevation and heard_elevation, confidence, front, 2.0, elevation and 2.0)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.floats(-175, 175), st.booleans())
def test_faces_any_talker_in_one_sweep_within_its_limits(azimuth, can_pan):
    bench = Bench(can_pan, can_turn_base=True)
    headings = bench.run(5, {1: azimuth})
    moves = np.diff(headings) * np.sign(azimuth)
    assert headings[-1] == pytest.approx(azimuth, abs=8.01 if abs(azimuth) < 9 else 4)
    assert moves.min() > -1e-6
    assert max(abs(np.degrees(command.pan)) for command in bench.commands) <= 80 * can_pan + 1e-6
    assert max(abs(np.degrees(command.base_speed)) for command in bench.commands) <= 60 + 1e-6
    assert np.diff(headings[::4]).max() <= 120 * 4 * PERIOD_S + 3.01
    assert not bench.commands[-1].is_moving
    assert any(command.base_speed for command in bench.commands) <= (abs(azimuth) > 80 * can_pan)


def test_a_talker_out_of_reach_does_not_swing_the_head():
    bench = Bench()
    bench.run(2, {1: 170})
    assert np.concatenate([bench.run(1, {1: azimuth}) for azimuth in (-170, 175, -165)]) == pytest.approx(80)
    assert bench.run(4, {1: -60})[-1] == pytest.approx(-60, abs=4)


def test_ignores_small_errors_brief_sounds_and_faint_ones():
    bench = Bench()
    assert not bench.run(2, {1: 6}).any()
    assert not np.concatenate([bench.run(1, {}), bench.run(0.05, {2: 60}), bench.run(1, {})]).any()
    assert not bench.run(2, {3: 60}, confidence=0.3).any()


def test_stays_with_a_talker_but_not_for_ever():
    bench = Bench()
    bench.run(2, {1: 40})
    assert bench.run(2.5, {2: -40, 1: 40}) == pytest.approx(40, abs=2)
    assert bench.run(2, {2: -40, 1: 40})[-1] == pytest.approx(-40, abs=2)


def test_dwells_before_the_next_talker():
    bench = Bench(dwell_s=2)
    bench.run(0.6, {1: 30})
    assert bench.run(1.4, {2: -30})[-1] == pytest.approx(30, abs=2)
    assert bench.run(1.2, {2: -30})[-1] == pytest.approx(-30, abs=2)


@pytest.mark.parametrize(("front", "turn"), [(0.5, TurnSettings().probe_deg), (1.0, 0)])
def test_turns_a_little_and_once_for_a_doubtful_direction(front, turn):
    headings = Bench().run(5, {1: 1}, front=front)
    assert headings[20:] == pytest.approx(turn, abs=0.8)


def test_probes_further_for_someone_likelier_behind_but_only_once():
    headings = Bench().run(6, {1: 1}, front=0.32)
    assert abs(headings).max() == pytest.approx(3 * TurnSettings().probe_deg, abs=2.2)
    assert headings[60:] == pytest.approx(1, abs=4)


def test_tilts_within_its_limits():
    bench = Bench()
    bench.run(3, {1: 30}, elevation=50)
    assert np.degrees(bench.commands[-1].tilt) == pytest.approx(-30)


def test_stale_input_stops_everything():
    bench = Bench(can_pan=False, can_turn_base=True)
    bench.run(0.5, {1: 170})
    assert bench.commands[-1].base_speed > 0
    bench.run(0.7)
    assert not bench.commands[-1].is_moving
    assert bench.commands[-1].target is None


def test_disabled_it_holds_still_but_names_its_target():
    bench = Bench()
    assert not bench.run(1, {1: 90}, is_enabled=False).any()
    assert bench.commands[-1].target == pytest.approx([0, 1, 0], abs=1e-6)


def test_a_clock_set_back_makes_no_jump_and_work_goes_on():
    bench = Bench()
    before = bench.run(2, {1: 40})[-1]
    bench.time_s = 1.0
    headings = bench.run(2, {1: -20})
    assert abs(np.diff([before, *headings])).max() <= 120 * PERIOD_S + 1e-6
    assert headings[-1] == pytest.approx(-20, abs=4)


def test_late_joint_states_and_transforms_cause_no_overshoot():
    bench, headings = Bench(can_turn_base=True), []
    for _ in range(80):
        late_s, seen = bench.time_s - 0.2, bench.commands[max(len(bench.commands) - 7, 0)]
        bench.pose.receive("tf", transform("odom", "ears", late_s, seen.pan + seen.base_heading))
        bench.pose.add_joint_state(late_s, ["neck"], [seen.pan])
        headings += list(bench.run(PERIOD_S, {1: 120}))
    assert [max(headings), headings[-1]] == pytest.approx([119, 119], abs=2)


def test_starts_from_where_the_neck_really_is():
    bench = Bench()
    bench.pose.add_joint_state(bench.time_s, ["neck"], [np.radians(-50)])
    assert bench.run(1, {1: -48}) == pytest.approx(-50)
