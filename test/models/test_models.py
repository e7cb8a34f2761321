"""What the shipped models promise, on scenes that none was trained on."""

import json
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import binaural_loc
from binaural_loc.arrays import RATE
from binaural_loc.errors import InputError
from binaural_loc.geometry import angle_between, from_azimuth_elevation, from_lateral_polar
from binaural_loc.heads import load_head
from binaural_loc.heads.measured import Measured
from binaural_loc.models import load_model, read_model
from binaural_loc.models.auralnet import from_sectors, to_sectors
from binaural_loc.models.decode import peaks
from binaural_loc.models.ear_noise import active_level_db, add_ear_noise
from binaural_loc.simulation import synthetic
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.filters import mix_long
from binaural_loc.simulation.rigs import lopsided_shell
from binaural_loc.simulation.rooms import Room

MODELS = ["steered", "auralnet", "bil", "srp"]
VOICES = soundfile.read(Path(binaural_loc.__file__).parent / "demo" / "voices.flac", dtype="float32")[0]
ROOM = Room(np.array([6.0, 4.7, 2.9]), np.array([2.7, 2.1, 1.3]), 0.3, 0.8, 0.3)
LENGTH = 2 * RATE


@cache
def model_for(name, head="human"):
    return load_model(name, load_head(head))


@cache
def ears_of(head):
    return Ears(load_head(head) if isinstance(head, str) else head, np.random.default_rng(0))


def hear(head, angles_deg, sounds=None):
    ears, rng = ears_of(head), np.random.default_rng(0)
    sounds = sounds or [VOICES[start : start + LENGTH] for start in (0, 42_000, 84_000, 120_000)][: len(angles_deg)]
    responses = []
    for direction in from_azimuth_elevation(*np.radians(angles_deg).T):
        responses.append(ROOM.reverberation(ears, direction, rng) / 2)
        responses[-1][:, :96] += ears.responses[ears.nearest(direction)]
    audio = mix_long(np.stack([sound / sound.std() for sound in sounds]), np.stack(responses))
    return (0.03 * (audio + 0.05 * ears.diffuse(rng.standard_normal(audio.shape)))).astype(np.float32)


def stream(model, audio, count=None):
    model.reset()
    starts = range(0, audio.shape[1] - model.hop + 1, model.hop)
    return [model.step(np.ascontiguousarray(audio[:, start : start + model.hop]), count) for start in starts]


def laterals(detections):
    return sorted(np.degrees(one.lateral) for one in detections)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("azimuth", [-55, -20, 35])
def test_each_model_finds_one_talker(name, azimuth):
    model = model_for(name)
    live = stream(model, hear("human", [(azimuth, 0)]))
    assert laterals(model.recap()) == pytest.approx([azimuth], abs=8)
    assert np.median([np.degrees(step[0].lateral) for step in live if step]) == pytest.approx(azimuth, abs=8)
    assert np.mean([bool(step) for step in live]) > 0.8


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("gain", [1e-4, 1e5])
def test_the_level_does_not_matter(name, gain):
    model, audio = model_for(name), hear("human", [(40, 0)])
    plain, scaled = (laterals(stream(model, audio * np.float32(level))[-1]) for level in (1, gain))
    assert scaled == pytest.approx(plain, abs=0.1)


@pytest.mark.parametrize("name", MODELS)
def test_digital_silence_does_no_lasting_harm(name):
    audio, silence = hear("human", [(40, 0)]), np.zeros((2, RATE), np.float32)
    live = stream(model_for(name), np.concatenate([silence, audio, *[silence] * 20, audio], 1))
    assert not any(live[len(live) // 4 : 3 * len(live) // 4])
    assert np.degrees(live[-1][0].lateral) == pytest.approx(40, abs=8)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("kind", ["silence", "hiss", "fan", "hum"])
def test_nothing_is_reported_in_silence_or_steady_noise_unless_asked(name, kind):
    rng, time = np.random.default_rng(0), np.arange(2 * LENGTH) / RATE
    rumble = np.convolve(rng.standard_normal(len(time)), np.hanning(30), "same")
    hum = sum(np.sin(2 * np.pi * 50 * n * time + n * n) / n for n in range(1, 30))
    audio = {
        "silence": np.zeros((2, len(time))),
        "hiss": rng.standard_normal((2, len(time))),
        "fan": hear("human", [(30, 0)], [rumble])[:, RATE:],
        "hum": hum + 0.01 * rng.standard_normal((2, len(time))),
    }[kind].astype(np.float32)
    model = model_for(name)
    assert not any(stream(model, audio))
    assert not model.recap()
    assert {len(step) for step in stream(model, audio, 1)} == {len(model.recap(1))} == {1}


@pytest.mark.parametrize("name", ["steered", "auralnet", "srp"])
@pytest.mark.parametrize("count", [2, 4])
def test_a_known_count_gives_that_many(name, count):
    model = model_for(name)
    for audio in (hear("human", [(10, 0)]), np.zeros((2, RATE), np.float32)):
        assert {len(step) for step in stream(model, audio, count)} == {len(model.recap(count))} == {count}


def test_bil_says_what_it_cannot_know():
    (found,) = stream(model_for("bil"), hear("human", [(150, 0)]))[-1]
    assert (found.knows_elevation, found.front_probability) == (False, pytest.approx(0.5))
    with pytest.raises(InputError, match="one talker"):
        model_for("bil").recap(2)


@pytest.mark.parametrize("name", ["auralnet", "bil"])
@pytest.mark.parametrize("head", ["pair:0.24", "sphere:0.18"])
def test_a_model_of_human_heads_refuses_others(name, head):
    with pytest.raises(InputError, match="binaural-loc train"):
        model_for(name, head)


@pytest.mark.parametrize("head", ["human", "pair:0.06", "pair:0.2", "sphere:0.12"])
def test_steered_counts_talkers_on_any_head(head):
    model = model_for("steered", head)
    stream(model, hear(head, [(-50, 0), (175, 0), (40, 0)]))
    assert laterals(model.recap()) == pytest.approx([-50, 5, 40], abs=6)
    assert not any(one.knows_elevation for one in model.recap())
    if head != "human":
        assert [one.front_probability for one in model.recap()] == pytest.approx([0.5] * 3)


def test_steered_finds_height_and_back_on_a_measured_head():
    shell = lopsided_shell(np.random.default_rng(5))
    ears, errors = ears_of(shell), []
    model = load_model("steered", Measured("shell", ears.directions[::4], ears.responses[::4]))
    for place in product((20, 140, -50, -160), (-20, 10, 40)):
        stream(model, hear(shell, [place]))
        (found,) = model.recap()
        truth = from_azimuth_elevation(*np.radians(place))
        errors.append(np.degrees(angle_between(from_lateral_polar(found.lateral, found.polar), truth)))
        assert found.knows_elevation
    assert np.median(errors) < 12
    assert max(errors) < 45


@pytest.mark.parametrize(
    ("sound", "most"), [(synthetic.servo, 0.03), (synthetic.clatter, 0.03), (synthetic.music, 0.1)]
)
def test_steered_seldom_reports_what_is_not_speech(sound, most):
    clips = [hear("human", [(30, 0)], [sound(np.random.default_rng([9, n]), LENGTH)]) for n in range(5)]
    assert np.mean([bool(step) for clip in clips for step in stream(model_for("steered"), clip)]) < most


@given(st.lists(st.floats(-5, 5), min_size=47, max_size=47), st.sampled_from([None, 1, 4]))
def test_peaks_stand_apart(scores, count):
    found = peaks(np.array(scores), 0, count)
    assert (np.diff(sorted(found)) > 2).all()
    assert len(found) == count if count else all(scores[place] >= 0 for place in found)
    assert not found or scores[found[0]] == max(scores)


@given(st.floats(-3, 3), st.floats(-1.3, 1.3), st.integers(2, 20), st.integers(1, 6))
def test_sectors_lose_nothing(azimuth, elevation, across, up):
    direction = from_azimuth_elevation(azimuth, elevation)
    sector, within = to_sectors(direction, (across, up))
    np.testing.assert_allclose(from_sectors(np.tile(within, (across, up, 1)))[tuple(sector)], direction, atol=1e-4)


def test_the_active_level_ignores_pauses():
    tone = np.sin(np.arange(10 * RATE) * 0.3)
    assert active_level_db(tone) == pytest.approx(-3, abs=0.1)
    assert active_level_db(np.pad(tone, 10 * RATE)) == pytest.approx(-3, abs=0.3)


def test_ear_noise_sets_the_threshold_of_hearing():
    tone = np.sin(2 * np.pi * 1000 * np.arange(4 * RATE) / RATE) * np.array([[1], [0]])
    heard = add_ear_noise(tone, np.random.default_rng(0))
    # 62.35 dB SPL, over noise of -12.5 dB in each of 8000 Hz.
    assert 10 * np.log10(heard[0].var() / heard[1].var()) == pytest.approx(62.35 + 12.5 - 39.03, abs=0.3)
    np.testing.assert_allclose(add_ear_noise(tone / 100, np.random.default_rng(0)), heard / 100, atol=1e-6)


@pytest.mark.parametrize("name", MODELS[:3])
def test_a_shipped_file_is_small_and_says_what_it_is(name):
    file = read_model(name)
    assert file.path.stat().st_size < 5e6
    assert (file.about["format"], file.about["kind"], file.about["rate"]) == (1, name, RATE)
    assert file.about["trained_on"]["scenes"] > 0


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 0.99), st.booleans())
def test_a_damaged_model_file_gives_one_line(tmp_path, share, cut):
    whole = read_model("steered").path.read_bytes()
    place = int(share * len(whole))
    (tmp_path / "bad.npz").write_bytes(whole[:place] + (b"" if cut else bytes(500) + whole[place + 500 :]))
    with pytest.raises(InputError, match=r"^cannot .*bad\.npz.*srp$"):
        load_model(str(tmp_path / "bad.npz"), load_head("pair:0.1"))


def test_a_newer_format_is_refused_by_name(tmp_path):
    np.savez(tmp_path / "new.npz", about=np.frombuffer(json.dumps({"format": 3}).encode(), np.uint8))
    with pytest.raises(InputError, match="format 3, newer than 2"):
        read_model(str(tmp_path / "new.npz"))


def test_a_model_file_cannot_read_another_file(tmp_path, monkeypatch):
    file = read_model("bil")
    (tmp_path / "weights").write_bytes(bytes(8))
    monkeypatch.chdir(tmp_path)
    others = [name for name in file.about["graph_weights"]["step"] if name != "output.bias"]
    replace(file, path=tmp_path / "sly.npz", about=file.about | {"graph_weights": {"step": others}}).write()
    with pytest.raises(InputError, match="cannot load the 'step' graph"):
        load_model("sly.npz", load_head("human"))
