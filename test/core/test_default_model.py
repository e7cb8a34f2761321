"""What holds for every stream, with the default model and a real voice."""

import tracemalloc
from functools import cache

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import in_room

from binaural_loc import Localizer
from binaural_loc.arrays import RATE
from binaural_loc.audio.blocks import BlockCutter
from binaural_loc.updates import TrackState

HEAD = "pair:0.15"
TALK = in_room(HEAD, [40], 2)


@cache
def _loaded(head):
    return Localizer(RATE, head=head)


def fresh(rate=RATE, head=HEAD):
    _loaded(head).reset(rate)
    return _loaded(head)


def pause(seconds):
    return np.random.default_rng(1).normal(0, 1e-3, (round(seconds * RATE), 2))


@pytest.mark.parametrize("rate", [8000, 11025, 22050, 44100, 47999, 48000, 192000])
def test_finds_the_talker_at_any_rate(rate):
    updates = fresh(rate).process(soxr.resample(TALK, RATE, rate))
    assert np.median([source.azimuth_deg for update in updates for source in update.sources]) == pytest.approx(
        40, abs=4
    )


@settings(max_examples=8)
@given(st.sampled_from([11025, 16000, 48000]), st.lists(st.floats(0, 1), max_size=40))
def test_chunking_changes_nothing(rate, cuts):
    audio, ears = soxr.resample(in_room("pair:0.08", [50, -35], 2.5), RATE, rate), fresh(rate, "auto")
    whole = ears.process(audio), ears.summary()
    ears.reset()
    pieces = np.split(audio, sorted(round(cut * len(audio)) for cut in cuts))
    assert ([update for piece in pieces for update in ears.process(piece)], ears.summary()) == whole
    assert whole[1].sources


def test_memory_stays_flat():
    ears, audio, sizes = fresh(head="auto"), in_room("human", [50, -35, 10, -70], 1.5), []
    tracemalloc.start()
    for _ in range(8):
        ears.process(audio)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[3] < 100_000


@pytest.mark.parametrize("pause_s", [0.5, 2, 5, 12])
def test_a_newcomer_does_not_take_the_id_of_someone_who_has_paused(pause_s):
    ears, (first, second, again) = fresh(), np.split(in_room(HEAD, [30, -35, 30], 2), 3)
    turns = [
        ears.process(np.concatenate([turn, pause(after_s)]))
        for turn, after_s in ((first, pause_s), (second, 1), (again, 0))
    ]
    assert [{source.id for update in updates[15:35] for source in update.sources} for updates in turns] == [
        {1},
        {2},
        {1},
    ]
    assert sorted(source.id for source in ears.summary().sources) == [1, 2]


def test_updates_list_every_live_talker_from_birth_to_end():
    ears = Localizer(RATE, head=HEAD, memory_s=2)
    updates = ears.process(np.concatenate([pause(0.5), TALK, pause(4)]))
    states = [update.talkers[0].state if update.talkers else None for update in updates]
    assert (states[0], states[30], states[80], states[-1]) == (None, TrackState.CONFIRMED, TrackState.SILENT, None)
    (speaking,), (silent,) = updates[30].talkers, updates[80].talkers
    assert (speaking.source,) == updates[30].sources
    assert np.degrees(speaking.detection.lateral) == pytest.approx(40, abs=4)
    assert (silent.id, silent.is_speaking, silent.detection, updates[80].sources) == (speaking.id, False, None, ())


def test_the_summary_lists_nobody_whom_no_update_has():
    time = np.arange(20 * RATE) / RATE
    song = np.sin(2 * np.pi * np.cumsum(2500 + 900 * np.sin(50 * time)) / RATE) * (np.sin(7 * time) > 0.3)
    for seconds in (2, 20):
        ears = fresh()
        updates = ears.process(in_room(HEAD, [40], seconds, song[: seconds * RATE]))
        assert len(ears.summary().sources) <= len({source.id for update in updates for source in update.sources})


def test_blocks_carry_a_reference_in_step_with_the_ears():
    rows = np.random.default_rng(0).standard_normal((2, 4800), np.float32)
    plain, both = list(BlockCutter(48000, 800).push(rows)), list(BlockCutter(48000, 800, True).push(rows[[0, 1, 0]]))
    assert [block.reference for block in plain] == [None, None]
    for one, other in zip(plain, both, strict=True):
        np.testing.assert_allclose([*other.samples, other.reference], one.samples[[0, 1, 0]], atol=1e-5)
