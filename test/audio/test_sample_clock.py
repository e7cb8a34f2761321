import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from binaural_loc.audio.stamps import ClockOffset, SampleClock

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
    assert abs(np.diff(made[20:]) - CHUNK_S).max() < 3e-5


def test_a_slow_start_is_made_up_for_at_once():
    starts = np.arange(100) * CHUNK_S
    assert stamps(starts, 0.045 * (starts < 0.2))[5:] == pytest.approx(starts[5:], abs=1e-6)


@given(st.floats(1, 3), st.floats(0.02, 0.049))
def test_a_long_backlog_at_the_start_leaves_no_lasting_error(backlog_s, gain_s):
    starts = np.arange(200) * CHUNK_S
    delays = np.maximum(backlog_s - gain_s * np.arange(200), 0)
    assert stamps(starts, delays)[160:] == pytest.approx(starts[160:], abs=0.015)


@pytest.mark.parametrize(("count", "error_s"), [(10, 1e-6), (50, 1e-3)])
def test_a_stall_that_loses_nothing_leaves_no_gap(count, error_s):
    starts = np.arange(100) * CHUNK_S
    delays = np.zeros(100)
    delays[40 : 40 + count] = np.linspace(count * CHUNK_S, CHUNK_S, count)
    assert stamps(starts, delays) == pytest.approx(starts, abs=error_s)


@pytest.mark.parametrize("jump_s", [-3600, -0.2, -0.02, 0.02, 0.2, 3600])
def test_stamps_step_when_the_clock_is_set_or_samples_vanish(jump_s):
    starts = 5000 + np.arange(100) * CHUNK_S + jump_s * (np.arange(100) >= 50)
    assert stamps(starts, 0)[70:] == pytest.approx(starts[70:], abs=1e-6, rel=0)


def test_a_clocks_offset_ignores_slow_readings_and_follows_a_step():
    ahead_s, pause_s = 1000.0, 0.0

    def read_s():
        time.sleep(pause_s)
        return time.monotonic() + ahead_s

    offset = ClockOffset(read_s)
    assert [offset.read_s() for _ in range(20)][-1] == pytest.approx(1000, abs=0.002)
    pause_s = 0.02
    assert offset.read_s() == pytest.approx(1000, abs=0.002)
    ahead_s, pause_s = -50.0, 0.0
    assert [offset.read_s() for _ in range(20)][-1] == pytest.approx(-50, abs=0.002)
