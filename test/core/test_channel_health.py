import numpy as np
import pytest
from bursts import azimuths, heard, localizer
from rooms import in_room

from binaural_loc.arrays import RATE
from binaural_loc.health.findings import Finding

HISS = np.random.default_rng(9).standard_normal((4 * RATE, 2))


def pcm(audio):
    return np.round(audio * 32767).astype(np.int16)


FAULTS = {
    "zeros": (lambda x: x * 0, Finding.SILENT.value),
    "an offset alone": (lambda x: x * 0 + (0.1, -0.2), Finding.SILENT.value),
    "left zeros": (lambda x: x * (0, 1), Finding.DEAD_LEFT.value),
    "right stuck": (lambda x: x * (1, 0) + (0, 0.25), Finding.DEAD_RIGHT.value),
    "copied": (lambda x: x[:, [0, 0]], Finding.DUPLICATED.value),
    "copied with a gain": (lambda x: x[:, [0, 0]] * (1, 0.6), Finding.DUPLICATED.value),
    "copied and inverted": (lambda x: x[:, [0, 0]] * (1, -1), Finding.DUPLICATED.value),
}


@pytest.mark.parametrize("encode", [pcm, np.float32])
@pytest.mark.parametrize("fault", FAULTS)
def test_faulty_channels_give_no_direction_and_say_why(fault, encode):
    spoil, problem = FAULTS[fault]
    ears = localizer(sources=1)
    updates = ears.process(encode(spoil(heard(30, 4))))
    assert not azimuths([*updates, ears.summary()])
    assert updates[-1].problem == ears.summary().problem == problem


@pytest.mark.parametrize("fault", FAULTS)
def test_even_a_short_recording_gets_the_reason(fault):
    spoil, problem = FAULTS[fault]
    ears = localizer()
    ears.process(pcm(spoil(heard(30, 0.2))))
    assert ears.summary().problem == problem


@pytest.mark.parametrize("fault", ["left zeros", "copied"])
def test_a_fault_can_come_and_go(fault):
    spoil, problem = FAULTS[fault]
    ears = localizer()
    ears.process(heard(30))
    broken = ears.process(spoil(heard(30, 4)))[-10:]
    assert {(update.problem, update.sources) for update in broken} == {(problem, ())}
    mended = ears.process(heard(30))
    assert not any(update.problem for update in mended)
    assert azimuths(mended)[-1] == pytest.approx(30, abs=2)


@pytest.mark.parametrize(
    "audio",
    [
        pytest.param(pcm(heard(30, 4, floor=0) * (5e-4, 2e-4)), id="a few bits, one ear shaded"),
        pytest.param(pcm(heard(0, 4) * 0.01 + 3e-5 * HISS), id="quiet and dead ahead"),
        pytest.param(heard(0, 4, floor=1e-4), id="nearly noiseless and dead ahead"),
        pytest.param(np.concatenate([heard(30), heard(0, 2, floor=0), heard(30)]), id="noiseless, passing ahead"),
        pytest.param(np.concatenate([np.zeros((RATE, 2)), heard(30), np.zeros((9 * RATE, 2))]), id="gated pauses"),
    ],
)
def test_sound_channels_are_never_blamed(audio):
    ears = localizer()
    updates = [*ears.process(audio), ears.summary()]
    assert azimuths(updates)
    assert not any(update.problem for update in updates)


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda x: x * (1, 0) + (0, 0.02) * np.resize(HISS, x.shape), Finding.UNRELATED.value),
        (lambda x: x * (0.1, 1), Finding.FAR_WEAKER_LEFT.value),
    ],
    ids=["turned to noise", "far weaker"],
)
def test_a_channel_that_goes_bad_later_stops_the_directions_until_it_is_mended(spoil, problem):
    ears, talk = localizer(), in_room("pair:0.15", [30], 5)
    assert not any(update.problem for update in ears.process(talk))
    assert {(update.problem, update.sources) for update in ears.process(spoil(talk))[-10:]} == {(problem, ())}
    mended = ears.process(talk)[-40:]
    assert not any(update.problem for update in mended)
    assert np.median(azimuths(mended)) == pytest.approx(30, abs=4)


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        (lambda x: (10 * x).clip(-1, 1), Finding.CLIPPED.value),
        (lambda x: x + 0.2, Finding.OFFSET.value),
        (lambda x: x * (1, 0.3), Finding.WEAKER_RIGHT.value),
    ],
    ids=["clipped", "offset", "uneven"],
)
def test_lesser_flaws_warn_for_a_while_and_let_directions_through(spoil, warning):
    ears = localizer()
    updates = ears.process(pcm(spoil(heard(30, 3))))
    assert (updates[-1].problem, updates[-1].warnings) == (None, (warning,))
    assert np.median(azimuths(updates)) == pytest.approx(30, abs=3)
    assert not ears.process(heard(30, 7))[-1].warnings
