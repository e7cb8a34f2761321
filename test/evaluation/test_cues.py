from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from binaural_loc.arrays import RATE
from binaural_loc.errors import InputError
from binaural_loc.evaluation.audiogram import Audiogram
from binaural_loc.evaluation.enhancers import REFERENCES, common_gain, spectral_subtraction
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.heads import load_head
from scripts.tiny_bag import ROOT

VOICE = soundfile.read(ROOT / "binaural_loc" / "demo" / "voices.flac")[0][: 2 * RATE]
HUMAN = load_head("human")


def mixture(azimuth_deg, snr_db):
    responses = HUMAN.impulse_responses(from_azimuth_elevation(np.radians([azimuth_deg]), 0))[0]
    speech = signal.fftconvolve(VOICE[None], responses, axes=1)
    speech *= 0.02 / speech.std()
    return speech, 0.02 * 10 ** (-snr_db / 20) * np.random.default_rng(0).standard_normal(speech.shape)


@pytest.fixture
def cues(command):
    """Noisy recordings, and the outputs of three enhancers."""
    for name, (azimuth_deg, snr_db) in {"a": (40, 19), "b": (-40, 21), "c": (40, 10)}.items():
        speech, noise = mixture(azimuth_deg, snr_db)
        outputs = {"noisy": speech + noise, "clean": speech, "swapped": speech[::-1], "diotic": speech[[0, 0]]}
        for folder, ears in outputs.items():
            Path(folder).mkdir(exist_ok=True)
            soundfile.write(f"{folder}/{name}.{'wav' if folder == 'noisy' else 'flac'}", ears.T, RATE)
        Path(f"noisy/{name}.csv").write_text(f"start_s;end_s;azimuth_deg;SNR (dB)\n0;2;{azimuth_deg};{snr_db}")
    return lambda *arguments: command("cues", "noisy", *arguments)


def errors(outcome, snr_db=20):
    return {row["enhancer"]: row["rms_error_deg"] for row in outcome.json["by_snr"] if row["snr_db"] == snr_db}


def test_each_enhancer_gets_its_error_at_each_snr(cues):
    outcome = cues("clean", "swapped", "diotic", "--json", "--report", "r.html")
    found = errors(outcome)
    assert list(found) == list(errors(outcome, 10)) == ["noisy", "clean", "swapped", "diotic", *REFERENCES]
    assert max(found["noisy"], found["clean"], found["common gain"]) < 10
    assert (found["swapped"], found["diotic"]) == pytest.approx((80, 40), abs=10)
    assert "<svg" in Path("r.html").read_text()


def test_a_deaf_ear_loses_the_direction(cues):
    options = "--no-references", "--json"
    assert errors(cues(*options, "--no-ear-noise"))["noisy"] < 10
    assert errors(cues(*options, "--audiogram", "1000:0", "--audiogram", "250:110,8000:120"))["noisy"] > 20


def test_what_cannot_be_compared_is_named(cues):
    Path("clean/b.flac").unlink()
    assert "there is no b" in cues("clean").stderr
    soundfile.write("swapped/b.flac", VOICE, RATE)
    Path("noisy/c.csv").write_text("start_s,end_s,azimuth_deg\n0,1,40\n1,2,-10")
    outcome = cues("swapped", "--json", "--no-references")
    assert outcome.status == 1
    assert [row["recordings"] for row in outcome.json["by_snr"]] == [1, 1]
    assert "b.flac: the audio is mono" in outcome.stderr
    assert "exactly one talker" in outcome.stderr


def test_both_references_remove_noise_and_only_subtraction_changes_the_level_difference():
    speech, noise = mixture(70, 0)

    def levels_db(ears):
        return 10 * np.log10(np.abs(signal.stft(ears, nperseg=512)[2]) ** 2 + 1e-20)

    noisy = levels_db(speech + noise)
    loud = noisy[0] > np.percentile(noisy[0], 90)
    changes = {}
    for enhance in REFERENCES.values():
        output = enhance(speech + noise)
        assert (output - speech).std() < 0.7 * noise.std()
        changes[enhance] = np.abs(np.diff(levels_db(output) - noisy, axis=0)[0, loud]).mean()
    assert changes[common_gain] < 1.5 < 4 < changes[spectral_subtraction]


@given(st.integers(1, 3000), st.sampled_from([0, 1e-9, 1]), st.sampled_from(list(REFERENCES.values())))
def test_the_references_take_any_length_and_level(length, level, enhance):
    output = enhance(level * np.random.default_rng(0).standard_normal((2, length), np.float32))
    assert output.shape == (2, length)
    assert np.isfinite(output).all()


def test_audiograms_as_people_type_them():
    loss = Audiogram(["4 kHz: 60 dB; 250=20;", "1000:5"]).loss_db(np.array([0, 1000, 8000]))
    np.testing.assert_allclose(loss, [[20, 40, 60], [5, 5, 5]], atol=0.1)
    for text in ("", "20,40,60", "4:60", "500:20,500:30", "500:20,5"):
        with pytest.raises(InputError, match="like 500:20,4000:60"):
            Audiogram([text])
