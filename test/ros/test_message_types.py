import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message

from binaural_loc.msg import DoaArray
from binaural_loc.ros.doa_messages import to_message, to_sources
from binaural_loc.ros.markers import to_markers
from binaural_loc.ros.times import header_at
from binaural_loc.tracking.transforms import stamp_seconds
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
    markers = to_markers(header_at(0, "ears"), [source], 1.0)
    assert serialize_message(markers)
    doubt = min(source.front_probability, 1 - source.front_probability)
    assert ("mirror" in [marker.ns for marker in markers.markers]) == (doubt >= 0.1)
