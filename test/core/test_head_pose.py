import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from messages import joint_state, transform
from scipy.spatial.transform import Rotation

from binaural_loc.settings import PoseSettings
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.tracking.rotations import from_pan_tilt, heading


def facing(pose, time_s, frame="ears"):
    return heading(pose.fixed_frame(frame, time_s).orientation_at(time_s))


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(*[st.floats(-3, 3)] * 3), min_size=5, max_size=5))
def test_a_tree_agrees_with_scipy(vectors):
    turns, pose = Rotation.from_rotvec(vectors), HeadPose()
    links = [("map", "dock"), ("dock", "odom"), ("map", "base"), ("base", "/head"), ("head", "ears")]
    for index, link in enumerate(links):
        pose.receive("tf" if index == 3 else "tf_static", transform(*link, quaternion=list(turns[index].as_quat())))
    wanted = (turns[0] * turns[1]).inv() * turns[2] * turns[3] * turns[4]
    np.testing.assert_allclose(pose.fixed_frame("ears", 0).orientation_at(0), wanted.as_matrix(), atol=1e-9)


def test_positive_pan_looks_left_and_positive_tilt_looks_down():
    np.testing.assert_allclose(from_pan_tilt(np.pi / 2, np.pi / 6)[:, 0], [0, 0.75**0.5, -0.5], atol=1e-9)


def test_transforms_are_interpolated_and_briefly_extrapolated():
    pose = HeadPose()
    pose.receive("tf", transform("base", "ears", 1.0, 0.0))
    pose.receive("tf", transform("base", "ears", 1.1, 0.2 + 2 * np.pi))  # The same turn, its quaternion negated.
    assert [facing(pose, t) for t in (0, 1.05, 1.15, 2)] == pytest.approx([0, 0.1, 0.3, 0.2], abs=2e-3)
    assert "'base'" in str(pose.fixed_frame("ears", 2))


def test_a_clock_set_back_starts_a_new_history():
    pose = HeadPose()
    for time_s, pan in ((50, 1.0), (49.9, 2.0), (3, -0.5)):
        pose.receive("tf", transform("odom", "ears", time_s, pan))
        assert facing(pose, time_s + 1) == pytest.approx(-0.5 if time_s == 3 else 1.0)


def test_frames_that_have_gone_are_forgotten():
    pose = HeadPose()
    pose.receive("tf_static", transform("head", "ears"))
    for second in range(200):
        pose.receive("tf", transform("odom", "head", second, 0.5))
        pose.receive("tf", transform("ears", f"talker_{second}", second, 0.1))
    assert [facing(pose, 200, frame) for frame in ("ears", "talker_199", "talker_0")] == pytest.approx([0.5, 0.6, 0])


def test_nonsense_is_dropped():
    pose = HeadPose(PoseSettings(pan_joint="neck"))
    pose.receive("tf", transform("odom", "ears", 1, 0.5))
    pose.receive("tf", transform("ears", "odom", 1, -0.5))
    for quaternion in ([0.0] * 4, [np.nan] * 4):
        pose.receive("tf", transform("odom", "ears", 2, quaternion=quaternion))
    pose.receive("joint_states", joint_state(2, neck=np.nan))
    assert facing(pose, 2) == pytest.approx(0.5)
    assert pose.angles_at(2) == (0, 0, 0)


def test_better_sources_take_over():
    pose = HeadPose(PoseSettings(pan_joint="neck", pan_is_reversed=True))
    pose.receive("tf_static", transform("head", "ears"))
    seen = [(facing(pose, 2), str(pose.fixed_frame("ears", 2)))]
    for topic, message in (
        ("commanded_angles", joint_state(1, pan=0.1, tilt=0, base_heading=0.2)),
        ("joint_states", joint_state(1, wheel=7, neck=-0.4)),
        ("tf", transform("odom", "head", 1, 0.9)),
    ):
        pose.receive(topic, message)
        seen.append((facing(pose, 2), str(pose.fixed_frame("ears", 2))))
    assert [angle for angle, _ in seen] == pytest.approx([0, 0.3, 0.6, 0.9])
    for (_, description), words in zip(seen, ("head's frame", "commanded", "joint states", "'odom'"), strict=True):
        assert words in description


def test_commands_take_effect_after_their_delay():
    pose = HeadPose(PoseSettings(command_delay_s=0.2))
    pose.add_command(1.0, 0, 0, 0)
    pose.add_command(1.1, 0.2, 0, 0)
    assert [facing(pose, t) for t in (1.2, 1.25, 1.3)] == pytest.approx([0, 0.1, 0.2])
