import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from messages import STORES, audio
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.rosbag2 import Writer
from sensor_msgs.msg import JointState

from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.io.bags import read_bag
from binaural_loc.msg import DoaArray
from binaural_loc.ros.times import header_at
from binaural_loc.ros.topics.doa import to_message, to_sources
from binaural_loc.ros.topics.markers import to_markers
from binaural_loc.updates import Source


@st.composite
def sources(draw):
    def number(low, high):
        return np.float32(draw(st.floats(low, high)))  # rclpy would abort on one that reached a message.

    elevation, spread = (number(-90, 90), number(0, 90)) if draw(st.booleans()) else (None, None)
    identity = draw(st.integers(1, 10**6))
    return Source(identity, number(-180, 180), elevation, number(0, 1), number(0, 1), number(0, 180), spread)


@given(sources(), st.floats(0, 2e9))
def test_a_source_survives_the_wire(source, time_s):
    message = deserialize_message(serialize_message(to_message(header_at(time_s, "ears"), [source])), DoaArray)
    (received,) = to_sources(message)
    assert vars(received) == pytest.approx(vars(source), abs=1e-3)
    assert stamp_seconds(message.header.stamp) == pytest.approx(time_s, abs=2e-6, rel=0)


@given(sources())
def test_the_mirror_image_is_drawn_only_in_doubt(source):
    markers = to_markers("ears", [source], 1.0)
    assert serialize_message(markers)
    doubt = min(source.front_probability, 1 - source.front_probability)
    assert ("mirror" in [marker.ns for marker in markers.markers]) == (doubt >= 0.1)


def test_a_joint_state_as_rclpy_serialises_it_is_read_from_a_bag(tmp_path):
    sound = audio(1, np.zeros((800, 2)), 16000, "AudioStamped")
    store, names = STORES["AudioStamped"], ["a", "neck", "head_pan"]
    with Writer(tmp_path / "bag", version=9) as writer:
        joints = writer.add_connection("/joint_states", "sensor_msgs/msg/JointState", typestore=store)
        for name in names:
            for positions in ([], [0.5]):
                writer.write(joints, 1, serialize_message(JointState(name=[name], position=positions)))
        ears = writer.add_connection("/audio", sound.__msgtype__, typestore=store)
        writer.write(ears, 2, store.serialize_cdr(sound, sound.__msgtype__))
    read = [message for role, message, _ in read_bag(str(tmp_path / "bag")) if role == "joint_states"]
    assert [(one.name, list(one.position)) for one in read] == [([name], at) for name in names for at in ([], [0.5])]
