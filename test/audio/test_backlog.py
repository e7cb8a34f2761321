import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from binaural_loc.audio.backlog import Backlog
from binaural_loc.audio.chunks import Chunk
from binaural_loc.audio.pcm import Pcm

CHUNK = Pcm(np.zeros((800, 2), np.float32), 16000)


def serve(arrivals, cost_s, stamps=None):
    """The lag of each chunk that a worker gets to, and the audio dropped."""
    stamps = 0.05 * np.arange(len(arrivals)) if stamps is None else stamps
    backlog, now_s, lags, count = Backlog(), 0.0, [], 0
    while backlog or count < len(arrivals):
        now_s = now_s if backlog else max(now_s, arrivals[count])
        while count < len(arrivals) and arrivals[count] <= now_s:
            backlog.add(Chunk(CHUNK, stamps[count], str(count), False))
            count += 1
        number = int(backlog.pop(now_s).frame)
        now_s += cost_s
        lags.append(now_s - arrivals[number])
    return np.array(lags), backlog.dropped_s


@given(st.floats(0.06, 0.2), st.none() | st.floats(-2e9, 2e9))
def test_a_slow_worker_lags_under_half_a_second_on_any_clock_or_none(cost_s, offset_s):
    arrivals = 0.05 * np.arange(400)
    lags, dropped_s = serve(arrivals, cost_s, 0 * arrivals if offset_s is None else offset_s + arrivals)
    assert lags[:-4].max() < 0.5  # When the stream ends there is nothing newer to skip to.
    assert dropped_s == pytest.approx(0.05 * (400 - len(lags)))


@pytest.mark.parametrize("pace_s", [0, 0.01, 0.05, 0.4], ids=["all at once", "fast", "live", "slow"])
def test_a_worker_that_outruns_real_time_loses_nothing(pace_s):
    assert serve(pace_s * np.arange(200), 0.02)[1] == 0


def test_a_flood_is_bounded():
    assert serve(np.zeros(5000), 0.02)[1] > 0


def test_a_source_that_stays_late_is_soon_no_longer_waited_for():
    backlog, waits = Backlog(), []
    for number in range(200):
        now_s = 0.05 * number + 3600 * (number >= 10)
        backlog.add(Chunk(CHUNK, 0.05 * number, "", False))
        waits.append(backlog.awaits_more(now_s))
        backlog.pop(now_s)
    assert waits[10]
    assert not any(waits[:10] + waits[110:])
