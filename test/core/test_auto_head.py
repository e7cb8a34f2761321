from functools import cache

import numpy as np
import pytest
from bursts import azimuths
from rooms import in_room

from binaural_loc import Localizer
from binaural_loc.arrays import RATE
from binaural_loc.health.findings import Finding

TURNS = [50, -35, 65]


@cache
def _default():
    return Localizer(RATE)


@pytest.fixture
def ears():
    _default().reset()
    return _default()


@pytest.mark.parametrize("head", ["pair:0.06", "pair:0.2", "sphere:0.1"])
def test_by_default_the_head_is_found_named_and_used(ears, head):
    updates = ears.process(in_room(head, TURNS, 3))
    (shape, width), (true_shape, true_width) = ears.head_name.split(":"), head.split(":")
    assert (shape, float(width)) == (true_shape, pytest.approx(float(true_width), rel=0.15))
    assert f"the head {ears.head_name}, " in [update.notice for update in updates if update.notice][-1]
    lateral = np.arcsin(
        [update.sources[0].direction[1] for update in ears.process(in_room(head, [-30], 2))[20:] if update.sources]
    )
    assert np.degrees(np.median(lateral)) == pytest.approx(-30, abs=7)

    ears.reset(48000, same_microphones=True)
    assert ears.head_name == f"{shape}:{width}"
    ears.reset(RATE)
    assert ears.head_name == "human"


def test_on_a_human_head_it_changes_nothing(ears):
    audio = in_room("human", TURNS, 2.5)
    assert ears.process(audio) == Localizer(RATE, head="human").process(audio)


def test_noise_and_hum_choose_no_head(ears):
    hum = np.sign(np.sin(100 * np.pi * np.arange(5 * RATE) / RATE))[:, None]
    fan = in_room("pair:0.08", [50], 5, np.random.default_rng(0).standard_normal(5 * RATE))
    ears.process(fan + 0.02 * hum)
    assert ears.head_name == "human"


def test_a_model_that_cannot_serve_the_head_says_so():
    updates = Localizer(RATE, model="bil").process(in_room("pair:0.08", TURNS, 3))[-5:]
    assert all("another kind of head than 'pair:0.0" in update.problem for update in updates)
    assert not azimuths(updates)


@pytest.mark.parametrize("poison", [np.nan, -np.inf])
def test_the_default_model_recovers_from_corrupt_samples(ears, poison):
    audio = in_room("human", [40], 4)
    audio[8000:12000] = audio[20000, 1] = poison
    updates = ears.process(audio)
    assert updates[-1].warnings == (Finding.CORRUPT.value,)
    lateral = np.arcsin([update.sources[0].direction[1] for update in updates[-30:] if update.sources])
    assert np.degrees(np.median(lateral)) == pytest.approx(40, abs=7)
