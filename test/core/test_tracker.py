"""The tracker, given the detections of a model that is exact but for a little noise."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binaural_loc.geometry import FRONT, POLARS, angle_between, from_azimuth_elevation, to_lateral_polar
from binaural_loc.tracking.motion import Motion
from binaural_loc.tracking.rotations import from_pan_tilt
from binaural_loc.tracking.tracker import Tracker
from binaural_loc.updates import Detection, TrackState

PERIOD_S = 0.05
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def towards(azimuth_deg, elevation_deg=0):
    return from_azimuth_elevation(np.radians(azimuth_deg), np.radians(elevation_deg))


class Scene:
    def __init__(self, front_cue=0.5, memory_s=20, noise_deg=1):
        self.tracker, self.rng = Tracker(memory_s), np.random.default_rng(0)
        self.motion, self.time_s, self.pan_deg = Motion(PERIOD_S), 0.0, 0.0
        self.cue, self.noise = np.where(FRONT, front_cue, 1 - front_cue) / FRONT.sum(), np.radians(noise_deg)

    def run(self, seconds, *talkers, turn_deg=0, freshness=1):
        """Each talker is an azimuth, or a function from time to one. Returns each step's sources."""
        steps, reports = round(seconds / PERIOD_S), []
        for _ in range(steps):
            self.time_s, self.pan_deg = self.time_s + PERIOD_S, self.pan_deg + turn_deg / steps
            orientation = from_pan_tilt(np.radians(self.pan_deg))
            places = [towards(one(self.time_s) if callable(one) else one) @ orientation for one in talkers]
            laterals = [to_lateral_polar(place)[0] + self.noise * self.rng.standard_normal() for place in places]
            detections = [Detection(lateral, 0.03, 0, self.cue, False, 0.9, freshness) for lateral in laterals]
            self.motion.step(self.time_s, orientation)
            self.talkers = self.tracker.track(self.time_s, detections, self.motion)
            reports.append([talker.source for talker in self.talkers if talker.is_speaking])
        return reports


def ids(reports):
    return {source.id for sources in reports for source in sources}


@quick
@given(st.floats(-89, 89))
def test_a_still_head_reports_each_detection_at_once_and_unmoved(azimuth):
    for (source,) in Scene(noise_deg=0).run(2, azimuth):
        assert (source.id, source.front_probability) == (1, 0.5)
        assert source.azimuth_deg == pytest.approx(azimuth, abs=1e-6)


@quick
@given(st.floats(-45, 45), st.booleans(), st.sampled_from([-60, -20, 20, 60]), st.sampled_from([0.1, 0.5, 0.9]))
def test_a_turn_settles_front_and_back_whatever_the_cues_say(offset, is_behind, turn, cue):
    azimuth, scene = 180 * is_behind + offset, Scene(cue)
    reports = scene.run(1, azimuth) + scene.run(abs(turn) / 100, azimuth, turn_deg=turn) + scene.run(1, azimuth)
    (source,), truth = reports[-1], towards(azimuth - turn)
    assert ids(reports) == {1}
    assert np.degrees(angle_between(source.direction, truth)) < (5 if abs(truth[0]) > 0.3 else 35)
    assert abs(truth[0]) < 0.3 or abs(source.front_probability - (truth[0] > 0)) < 0.1


def test_a_turn_in_silence_settles_nothing_and_says_so():
    scene = Scene()
    scene.run(1, 50)
    (source,) = scene.run(0.5, turn_deg=60)[-1]
    assert source.azimuth_deg == pytest.approx(-10, abs=5)
    assert source.azimuth_std_deg > 30
    assert not scene.run(0.5)[-1]


def test_a_peak_left_behind_by_a_turn_does_not_misplace_the_talker():
    scene = Scene()
    scene.run(1, 160)
    scene.run(0.5, 160, lambda _: scene.pan_deg + 20, turn_deg=50)
    (source,) = scene.run(1, 160)[-1]
    assert source.id == 1
    assert source.azimuth_deg == pytest.approx(110, abs=10)


def test_servos_heard_in_short_moves_are_never_confirmed():
    scene = Scene()
    reports = scene.run(0.5)
    for _ in range(6):
        reports += scene.run(0.05, lambda _: scene.pan_deg + 10, turn_deg=5)
        reports += scene.run(0.2, lambda _: scene.pan_deg + 10)
        reports += scene.run(0.3, lambda _: scene.pan_deg + 10, freshness=0.2)
    assert not ids(reports)
    assert scene.talkers[0].state is TrackState.TENTATIVE


def test_a_voice_that_starts_in_a_turn_is_confirmed_once_it_has_stayed_in_the_room_or_the_head_rests():
    for turn_deg, rest_s in ((60, 0), (10, 0.35)):
        scene = Scene()
        scene.run(0.1, turn_deg=10)
        reports = scene.run(turn_deg / 100, 40, turn_deg=turn_deg) + scene.run(rest_s, 40)
        assert (len(reports[0]), len(reports[-1])) == (0, 1)


def test_cues_do_not_add_up_to_certainty():
    assert Scene(0.8).run(20, 30)[-1][0].front_probability == pytest.approx(0.8, abs=0.02)


def test_a_silent_talker_is_unreported_but_remembered_through_a_turn():
    scene = Scene()
    scene.run(1, 150)
    assert not ids(scene.run(3, turn_deg=40))
    (source,) = scene.run(0.3, 150)[-1]
    assert source.id == 1
    assert source.azimuth_deg == pytest.approx(110, abs=4)


def test_tracks_expire():
    scene = Scene(memory_s=2)
    assert ids(scene.run(1, 20) + scene.run(1.9) + scene.run(1, 20)) == {1}
    assert ids(scene.run(2.5) + scene.run(1, 20)) == {2}


def test_a_newcomer_gets_a_new_id():
    scene = Scene()
    assert [ids(scene.run(1, azimuth)) for azimuth in (20, -15, 20, 50)] == [{1}, {2}, {1}, {3}]


def test_talkers_keep_their_ids_as_they_cross():
    reports = Scene().run(5, lambda t: -50 + 20 * t, lambda t: 40 - 14 * t)
    assert [source.id for source in reports[-1]] == [source.id for source in reports[0]]


def test_a_walker_is_found_again_after_another_has_spoken():
    scene, walker = Scene(), lambda t: -65 + 20 * t
    assert [ids(scene.run(2, who)) for who in (walker, -60, walker)] == [{1}, {2}, {1}]


def test_elevation_is_reported_in_the_frame_of_a_tilted_head():
    direction = towards(140, 25)
    lateral, polar = map(float, to_lateral_polar(direction))
    probability = np.exp(200 * (np.cos(POLARS - polar) - 1))
    detection = Detection(lateral, 0.03, polar, probability / probability.sum(), True, 0.9, 1)
    (motion := Motion(PERIOD_S)).step(PERIOD_S, from_pan_tilt(1.0, 0.4))
    (source,) = (talker.source for talker in Tracker(20).track(PERIOD_S, [detection], motion))
    assert (source.azimuth_deg, source.elevation_deg) == pytest.approx((140, 25), abs=2)
    assert source.elevation_std_deg < 5


@quick
@given(st.floats(0.1, 590), st.floats(-60, 20), st.floats(35, 65))
def test_after_any_pause_a_newcomer_is_new_and_the_first_talker_is_known(pause_s, first, apart):
    scene = Scene(memory_s=600)
    assert ids(scene.run(2, first)) == {1}
    scene.time_s += pause_s
    assert [ids(scene.run(1, azimuth)) for azimuth in (first + apart, first)] == [{2}, {1}]
