import numpy as np
import pytest
from bursts import bursts, heard, localizer, robot_among
from hypothesis import given
from hypothesis import strategies as st
from messages import make, transform

from binaural_loc.arrays import RATE
from binaural_loc.audio.chunks import Chunk
from binaural_loc.audio.pcm import Pcm
from binaural_loc.evaluation.replay import Player
from binaural_loc.simulation.robot import Emitter
from binaural_loc.stamped import StampedLocalizer
from binaural_loc.tracking.pose import HeadPose

STAMPS = 1000 + 0.05 * np.arange(40)


def play(stamps, stamped=None, rate=RATE):
    stamped = stamped or StampedLocalizer(localizer(), HeadPose())
    chunks = np.split(heard(30, 0.05 * len(stamps), rate), len(stamps))
    return [u for chunk, at in zip(chunks, stamps, strict=True) for u in stamped.hear(Pcm(chunk, rate), at, "ears")]


def times(updates):
    return np.array([update.time_s for update in updates])


def test_updates_carry_the_stamps_clock_even_at_a_new_rate():
    assert times(play(STAMPS, rate=48000)) == pytest.approx(STAMPS + 0.05, abs=1e-6)


def test_jitter_is_smoothed_and_drift_followed():
    drifting = STAMPS + 0.001 * np.arange(40)
    errors = times(play(drifting + np.random.default_rng(0).uniform(-0.015, 0.015, 40))) - drifting - 0.05
    assert abs(errors[10:]).max() < 0.012


def test_lost_chunks_are_counted_and_talkers_kept():
    stamps, stamped = np.delete(STAMPS, [20, 30, 31]), StampedLocalizer(localizer(), HeadPose())
    updates = play(stamps, stamped)
    assert times(updates) == pytest.approx(stamps + 0.05, abs=1e-6)
    assert stamped.lost_s == pytest.approx(0.15)
    assert {source.id for update in updates for source in update.sources} == {1}


def test_updates_come_with_their_chunks_again_after_any_gap():
    stamps = STAMPS + 0.123 * (STAMPS > 1001)
    assert times(play(stamps)) == pytest.approx(stamps + 0.05, abs=1e-6)


def test_a_clock_that_is_set_forward_and_audio_skipped_on_purpose_are_no_loss():
    stamped = StampedLocalizer(localizer(), HeadPose())
    play(STAMPS[:5], stamped)
    stamped.skip_to(STAMPS[20])
    play(STAMPS[20:25], stamped)
    assert times(play(STAMPS[:5] + 3600, stamped)) == pytest.approx(STAMPS[:5] + 3600.05, abs=1e-6)
    assert (stamped.lost_s, stamped.breaks) == (0, 1)


@given(st.lists(st.tuples(st.floats(-(2**31), 2**31) | st.floats(999, 1001), st.integers(0, 2000)), max_size=8))
def test_it_recovers_from_any_stamps(chunks):
    stamped = StampedLocalizer(localizer(), HeadPose())
    for stamp_s, frames in chunks:
        stamped.hear(Pcm(np.zeros((frames, 2), np.float32), RATE), stamp_s, "ears")
    updates = play(STAMPS[:16] + 500, stamped)
    assert updates[-1].time_s == pytest.approx(STAMPS[15] + 500.05, abs=0.05)
    assert [source.azimuth_deg for update in updates for source in update.sources][-1] == pytest.approx(30, abs=5)


def test_repeated_chunks_are_dropped():
    stamped, chunks = StampedLocalizer(localizer(), HeadPose()), np.split(heard(30), 20)
    updates = [u for n in np.repeat(range(20), 2) for u in stamped.hear(Pcm(chunks[n], RATE), STAMPS[n], "ears")]
    assert times(updates) == pytest.approx(STAMPS[:20] + 0.05, abs=1e-6)


def test_audio_without_stamps_runs_on():
    assert times(play(np.zeros(40))) == pytest.approx(0.05 * np.arange(1, 41))


def test_a_jump_back_starts_afresh():
    stamped = StampedLocalizer(localizer(), HeadPose())
    assert play(STAMPS, stamped) == play(STAMPS, stamped)


def test_transforms_that_stop_do_not_stop_the_updates():
    stamped = StampedLocalizer(localizer(), HeadPose())
    stamped.pose.receive("tf", transform("odom", "ears", STAMPS[0]))
    assert len(play(STAMPS, stamped)) == 40


@pytest.mark.parametrize("late_chunks", [0, 6])
def test_late_transforms_still_settle_front_and_back(late_chunks):
    robot, stamped = robot_among(Emitter(bursts(3), np.radians(-160))), StampedLocalizer(localizer(), HeadPose())
    transforms, updates = [], []
    while robot.time_s < 3:
        robot.command(np.radians(np.clip(120 * (robot.time_s - 1), 0, 25)), 0, 0)
        stamp_s, samples = robot.time_s + 5, robot.listen(0.05)
        transforms.append(transform("odom", "ears", robot.time_s + 5, robot.pan))
        if len(transforms) > late_chunks:
            stamped.pose.receive("tf", transforms.pop(0))
        updates += stamped.hear(Pcm(samples, RATE), stamp_s, "ears")
    updates += stamped.finish()
    assert len(updates) == 60
    assert abs(updates[-1].sources[0].azimuth_deg) == pytest.approx(175, abs=4)
    assert updates[-1].sources[0].front_probability < 0.05


@pytest.mark.parametrize("offset_s", [0.01, 0.03, 3.0])
def test_two_interleaved_streams_give_the_cause_and_stamps_that_do_not_run_ahead(offset_s):
    stamps = np.stack([np.arange(100) * 0.05, np.arange(100) * 0.05 + offset_s], 1).ravel() + 1000
    stamped = StampedLocalizer(localizer(), HeadPose())
    updates = play(stamps, stamped)
    assert times(updates).max() < stamps.max() + 0.35
    assert all("two nodes publish" in update.problem and not update.sources for update in updates[30:])
    assert play(stamps.max() + 0.05 * np.arange(1, 101), stamped)[-1].sources


def test_audio_with_a_constant_stamp_runs_on():
    assert times(play(np.full(40, 77.0))) == pytest.approx(77 + 0.05 * np.arange(1, 41))


def test_robot_speaking_runs_out_unless_it_is_repeated():
    player = Player(localizer(longest_speech_s=2))

    def after_true(start_s):
        player.take("robot_speaking", make("std_msgs/Bool", True))
        return [player.take("audio", Chunk(Pcm(heard(30, seed=n), RATE), start_s + n))[-1] for n in range(5)]

    for updates in (after_true(10), after_true(15)):
        assert [bool(update.sources) for update in updates] == [False, False, False, True, True]
        assert not updates[1].warnings
        assert "longest_speech_s" in updates[-1].warnings[0]
