import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from binaural_loc.audio.stamps import SampleClock

CHUNK_S = 0.05


def stamps(starts, delays):
    """The stamps of chunks that truly began at `starts`, and arrived `delays` after they ended."""
    clock = SampleClock()
    return np.array([clock.stamp(n * CHUNK_S, CHUNK_S, at) for n, at in enumerate(starts + CHUNK_S + delays)])


@given(st.floats(-300e-6, 300e-6), st.integers(0, 100))
def test_stamps_follow_a_drifting_card_without_the_jitter(drift, seed):
    starts = 1.8e9 + np.arange(6000) * CHUNK_S * (1 + drift)
    delays = np.random.default_rng(seed).exponential(0.004, len(starts))
    made = stamps(starts, delays)
    assert abs(made - starts)[2000:].max() < 0.002
    assert abs(np.diff(made) - CHUNK_S).max() < 3e-5


def test_a_stall_that_loses_nothing_leaves_no_gap():
    starts = np.arange(100) * CHUNK_S
    delays = np.zeros(100)
    delays[40:50] = np.linspace(0.5, 0.05, 10)
    assert stamps(starts, delays) == pytest.approx(starts, abs=1e-6)


@pytest.mark.parametrize("jump_s", [-3600, -0.2, 0.2, 3600])
def test_stamps_step_when_the_clock_is_set_or_samples_vanish(jump_s):
    starts = 5000 + np.arange(100) * CHUNK_S + jump_s * (np.arange(100) >= 50)
    assert stamps(starts, 0)[70:] == pytest.approx(starts[70:], abs=1e-6, rel=0)
