import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from bursts import HEAD, azimuths, heard, localizer
from hypothesis import given, settings
from hypothesis import strategies as st

from binaural_loc import Localizer
from binaural_loc.arrays import RATE
from binaural_loc.errors import InputError
from binaural_loc.heads import load_head
from binaural_loc.models import load_model

quick = settings(max_examples=15, deadline=None, derandomize=True, database=None)


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 22050, 44100, 47999, 48000, 192000])
@pytest.mark.parametrize("azimuth", [-50, 30])
def test_finds_the_talker_at_any_rate(rate, azimuth):
    assert np.median(azimuths(localizer(rate).process(heard(azimuth, rate=rate)))) == pytest.approx(azimuth, abs=3)


@quick
@given(st.sampled_from([8000, 11025, 16000, 44100, 48000]), st.lists(st.floats(0, 1), max_size=40))
def test_chunking_changes_nothing(rate, cuts):
    audio = heard(40, rate=rate)
    whole = localizer(rate).process(audio), localizer_summary(rate, audio)
    ears = localizer(rate)
    pieces = np.split(audio, sorted(round(cut * len(audio)) for cut in cuts))
    assert ([update for piece in pieces for update in ears.process(piece)], ears.summary()) == whole


def localizer_summary(rate, audio, **options):
    ears = localizer(rate, **options)
    ears.process(audio)
    return ears.summary()


@pytest.mark.parametrize("rate", [11025, 16000, 48000])
def test_an_update_comes_with_the_sample_that_completes_it(rate):
    ears = localizer(rate)
    due = [
        (count, update.time_s)
        for count, frame in enumerate(heard(0, 0.21, rate), 1)
        for update in ears.process(frame[None])
    ]
    assert [count / rate for count, _ in due] == [time_s for _, time_s in due]
    assert [time_s for _, time_s in due] == pytest.approx([0.05, 0.1, 0.15, 0.2], abs=1 / rate)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x * 1e-6,
        lambda x: x * 32768,
        lambda x: x + 0.4,
        lambda x: x.astype(np.float16),
        lambda x: (x * 32767).astype(np.int16),
        lambda x: (x * 200).round().astype(np.int16),
        lambda x: (x * 2**31).astype(">i4"),
        lambda x: (x * 256 + 128).round().astype(np.uint8),
        lambda x: (x * 32767).astype(int).tolist(),
    ],
)
def test_level_and_type_do_not_matter(convert):
    updates = localizer().process(convert(heard(30, 2)))
    assert np.median(azimuths(updates)) == pytest.approx(30, abs=2)
    assert not any(update.problem for update in updates)


@pytest.mark.parametrize("poison", [np.nan, np.inf, -np.inf, 1e300])
def test_recovers_from_corrupt_samples(poison):
    audio = heard(30, 3, 48000)
    audio[20000:30000] = audio[40000, 0] = poison
    kept = audio.copy()
    updates = localizer(48000).process(audio)
    assert np.isfinite(azimuths(updates)).all()
    assert np.median(azimuths(updates[-20:])) == pytest.approx(30, abs=2)
    np.testing.assert_array_equal(audio, kept)


def test_picks_two_of_many_channels():
    audio = np.zeros((RATE, 6))
    audio[:, [4, 1]] = heard(30)
    assert localizer(channels=(4, 1)).process(audio) == localizer().process(heard(30))


def test_takes_a_loaded_head():
    assert Localizer(RATE, model="srp", head=load_head(HEAD)).process(heard(30)) == localizer().process(heard(30))


def test_reset_forgets_everything():
    ears = localizer()
    first = ears.process(heard(30, 1.03))
    ears.process(heard(-60))
    ears.reset()
    assert ears.process(heard(30, 1.03)) == first


def test_lost_audio_moves_the_clock_and_keeps_ids():
    ears = localizer()
    before = ears.process(heard(30))
    ears.skip(2.02)
    after = ears.process(heard(30, seed=2))
    assert [after[0].time_s, after[-1].time_s] == pytest.approx([3.05, 4.0])
    assert after[-1].sources[0].id == before[-1].sources[0].id


def test_a_known_count_is_always_reported():
    noise = np.random.default_rng(0).integers(-1, 2, (RATE, 2)).astype(np.int16)
    assert not azimuths(localizer().process(noise))
    assert {len(update.sources) for update in localizer(sources=2).process(noise)} == {2}
    assert len(localizer_summary(RATE, noise, sources=2).sources) == 2


def test_the_robots_own_voice_and_its_tail_are_not_heard():
    ears = localizer(speaking_tail_s=0.5)
    ears.process(heard(-60, floor=1) * 1e-3)
    assert not azimuths(ears.process(heard(-60), robot_speaking=True))
    assert not azimuths(ears.process(heard(-60, 0.5)))
    assert azimuths(ears.process(heard(30)))[-1] == pytest.approx(30, abs=2)
    assert azimuths([ears.summary()]) == pytest.approx([30], abs=2)


@pytest.mark.parametrize(
    ("options", "is_heard"),
    [
        ({"ignore_azimuths_deg": (35,)}, False),
        ({"ignore_azimuths_deg": (150,)}, False),
        ({"ignore_azimuths_deg": (-30, 60)}, True),
        ({"ignore_fixed_azimuths_deg": (120,)}, False),
        ({"ignore_fixed_azimuths_deg": (30,)}, True),
    ],
)
def test_ignored_directions(options, is_heard):
    facing_left = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    assert bool(azimuths(localizer(**options).process(heard(30), lambda _: facing_left))) == is_heard


def test_the_summary_of_a_short_recording_is_the_models_recap():
    audio = (heard(40, 1.03) + heard(-20, 1.03, seed=5)).astype(np.float32)
    model = load_model("srp", load_head(HEAD))
    for block in np.split(np.pad(audio.T, ((0, 0), (0, -len(audio) % model.hop))), 21, 1):
        model.step(block)
    recap = [np.degrees(detection.lateral) for detection in model.recap()]
    summary = localizer_summary(RATE, audio)
    assert sorted(recap) == pytest.approx([-20, 40], abs=3)
    assert azimuths([summary]) == pytest.approx(recap, abs=1e-9)
    assert summary.time_s == 1.03


def test_the_summary_pools_a_long_recording_and_can_be_asked_twice():
    ears = localizer()
    ears.process(np.concatenate([heard(-45, 2), heard(20, 4), heard(0, 4, floor=1e4) * 1e-7, heard(20, 2.01)]))
    assert azimuths([ears.summary()]) == pytest.approx([20, -45], abs=2)
    assert ears.summary() == ears.summary()
    assert ears.process(heard(20, 0.09))[-1].time_s == pytest.approx(12.1)


def test_memory_stays_flat():
    ears, sizes = localizer(), []
    tracemalloc.start()
    for turn in range(24):
        ears.process(heard(turn * 37 % 160 - 80))
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[11] < 100_000


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda: Localizer(4000, model="srp", head=HEAD), "8000 to 192000"),
        (lambda: Localizer(RATE, sources=5), "1 to 4"),
        (lambda: Localizer(RATE, modle="srp"), "did you mean 'model'"),
        (lambda: Localizer(RATE, channels=(1, 1)), "two different"),
        (lambda: Localizer(RATE, channels="0,1"), "give a list"),
        (lambda: Localizer(RATE, memory_s=float("nan")), "from 0 to 600"),
        (lambda: localizer().process(np.zeros(100)), "mono"),
        (lambda: localizer().process(np.zeros((9, 2), complex)), "real numbers"),
        (lambda: localizer(channels=(0, 2)).process(np.zeros((9, 2))), "no channel 2"),
    ],
)
def test_bad_input_is_one_clear_line(act, cause):
    with pytest.raises(InputError, match=cause):
        act()


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import binaural_loc, binaural_loc.cli", {"numpy"}),
        ("from binaural_loc import Localizer; Localizer(48000)", {"torch", "rclpy", "rosbags", "scipy.signal"}),
    ],
)
def test_imports_stay_light(code, unwanted):
    modules = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(modules.split())
