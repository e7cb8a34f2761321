import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binaural_loc.arrays import RATE
from binaural_loc.audio.blocks import BlockCutter
from binaural_loc.audio.resampling import REACH


def tones(frequency_hz, time_s):
    return np.sin(2 * np.pi * frequency_hz * time_s + np.array([[0], [1]])).astype(np.float32)


def resampled(frequency_hz, rate, hop):
    blocks = BlockCutter(rate, hop).push(tones(frequency_hz, np.arange(rate // 2) / rate))
    return np.concatenate([block.samples for block in blocks], 1)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from([8000, 11025, 22050, 44100, 48000, 96000]) | st.integers(8000, 192_000),
    st.sampled_from([800, 1536, 1600]),
    st.floats(0.01, 0.45),
)
def test_a_tone_comes_out_as_the_same_tone_slightly_later(rate, hop, share):
    frequency_hz, delay_s = share * min(rate, RATE), (rate != RATE) * REACH / min(rate, RATE)
    out = resampled(frequency_hz, rate, hop)
    wanted = tones(frequency_hz, np.arange(out.shape[1]) / RATE - delay_s)
    assert abs(out - wanted)[:, 200:].max() < 2e-3


@pytest.mark.parametrize("rate", [22050, 44100, 48000])
def test_what_is_too_high_does_not_fold_down(rate):
    assert abs(resampled(9000, rate, 800)[:, 200:]).max() < 1e-3
