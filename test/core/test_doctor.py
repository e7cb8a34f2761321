import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from messages import audio, audio_info, write_bag
from rooms import in_room
from scipy import signal
from typer.testing import CliRunner

from binaural_loc.arrays import RATE
from binaural_loc.audio.pcm import Pcm
from binaural_loc.cli import app
from binaural_loc.errors import InputError
from binaural_loc.health.diagnosis import Diagnosis, diagnose, find_ears
from binaural_loc.health.findings import Finding
from binaural_loc.health.meters import Excerpt, read_meters

LEFT = in_room("human", [80], 6)
HISS = np.random.default_rng(0).standard_normal(LEFT.shape)


def diagnosis(samples, side=1):
    sample = Excerpt.of([Pcm(np.round(32767 * samples).astype(np.int16), RATE)])
    meters = read_meters(sample)
    return diagnose(sample, meters, find_ears(sample, meters), side)


def doctor(*arguments):
    return CliRunner().invoke(app, ["doctor", *map(str, arguments)], catch_exceptions=False)


def with_right(channel):
    return np.stack([LEFT[: len(channel), 0], channel[: len(LEFT)]], 1)


def drifted(ppm):
    return with_right(soxr.resample(LEFT[:, 1], RATE, RATE * (1 + ppm / 1e6)))


def subtracted(samples):
    """Spectral subtraction of each channel's own noise."""
    spectra = signal.stft(samples.T, nperseg=512)[2]
    power = np.abs(spectra) ** 2
    gains = np.sqrt(np.maximum(1 - 12 * np.quantile(power, 0.1, -1, keepdims=True) / power, 0.003))
    return signal.istft(spectra * gains, nperseg=512)[1].T


def envelope(channel):
    return np.sqrt(np.abs(signal.fftconvolve(channel**2, np.hanning(800) / 400, "same")))


@pytest.mark.parametrize("head", ["human", "pair:0.06", "sphere:0.25", "shell"])
def test_sound_ears_get_no_complaint(head):
    assert diagnosis(in_room(head, [-75], 6), side=-1) == Diagnosis((0, 1), {}, {})


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda: LEFT * 0, Finding.SILENT.value),
        (lambda: LEFT * (0, 1), Finding.DEAD_LEFT.value),
        (lambda: with_right(LEFT[:, 1] * (np.arange(len(LEFT)) < 4 * RATE)), Finding.DEAD_RIGHT.value),
        (lambda: with_right(0.7 * LEFT[:, 0]), Finding.DUPLICATED.value),
        (lambda: with_right(0.02 * HISS[:, 0]), Finding.UNRELATED.value),
        (lambda: with_right(LEFT[::-1, 1]), Finding.UNRELATED.value),
        (lambda: LEFT * (0.1, 1), Finding.FAR_WEAKER_LEFT.value),
        (lambda: LEFT * (1, -1), Finding.INVERTED.value),
        (lambda: with_right(np.roll(LEFT[:, 1], 320)), "one channel is 20."),
        (lambda: drifted(35), "the channels drift apart by 3"),
        (lambda: drifted(-150), "the channels drift apart by 1"),
        (lambda: 0.01 * HISS, Finding.NO_VOICE.value),
    ],
)
def test_each_fault_is_named(spoil, fault):
    (found,) = diagnosis(spoil()).faults.values()
    assert found.startswith(fault)


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        (lambda: (8 * LEFT).clip(-1, 1), Finding.CLIPPED.value),
        (lambda: LEFT.clip(-0.08, 0.08), Finding.CLIPPED.value),
        (lambda: LEFT + np.array([0, 0.2]), Finding.OFFSET.value),
        (lambda: LEFT * (1, 0.35), Finding.WEAKER_RIGHT.value),
        (lambda: LEFT[:, ::-1], Finding.SWAPPED.value.format(1, 0)),
        (lambda: in_room("human", [0], 4), Finding.NOT_ASIDE.value),
        (lambda: subtracted(LEFT), "the audio seems denoised"),
        (lambda: LEFT * (envelope(LEFT[:, 0]) > 0.015)[:, None], "the audio seems denoised"),
        (lambda: with_right(0.02 * LEFT[:, 1] / envelope(LEFT[:, 1])), "the audio seems denoised"),
    ],
)
def test_lesser_flaws_only_warn(spoil, warning):
    found = diagnosis(spoil())
    assert not found.faults
    assert any(text.startswith(warning) for text in found.warnings.values())


def test_drift_is_only_suspected_if_the_talker_may_have_moved():
    assert diagnosis(drifted(30), side=0) == Diagnosis((0, 1), {}, Finding.MOVING.worded())


def test_the_ears_are_found_on_an_array_and_the_command_is_printed(tmp_path):
    (left, right), zeros = LEFT.T, np.zeros(len(LEFT))
    processed = np.roll(left + right, 500) / 2
    array = np.stack([processed, right, zeros, (left + right) / 2, 0.01 * HISS[:, 0], left, left], 1)
    soundfile.write(path := tmp_path / "my array.wav", soxr.resample(array, RATE, 48000), 48000)
    result = doctor(path, "--talker", "left")
    rows = [line for line in result.stdout.splitlines() if line[:7].strip().isdigit()]
    assert [row[55:].strip() for row in rows] == ["", "", "dead", "a mix of others", "", "", "a copy of 5"]
    assert result.stdout.splitlines()[-2:] == [
        f"  binaural-loc localize '{path}' --channels 5,1",
        "  ros2 launch binaural_loc localize.launch.py 'channels:=[5,1]'",
    ]
    assert result.exit_code == 0


def test_a_bag_with_a_fault_fails_and_gets_no_command(tmp_path):
    chunks = [(n, "/audio_stamped", audio(n, LEFT[:RATE, [0, 0]], RATE, "AudioDataStamped")) for n in (1, 2, 3)]
    result = doctor(write_bag(tmp_path / "bag", [(1, "/audio_info", audio_info(RATE)), *chunks]))
    assert f"Fault: {Finding.DUPLICATED.value}" in result.stdout
    assert "ros2 launch" not in result.stdout
    assert result.exit_code == 1


@pytest.mark.parametrize(
    ("samples", "options", "cause"),
    [
        (LEFT[:, 0], [], "mono"),
        (LEFT[:100], [], "less than 1 s"),
        (np.zeros((100, 33)), [], "at most 32"),
        (LEFT[:RATE], ["--channels", "0,2"], "no channel 2"),
        (LEFT[:100], ["--channels", "left"], "two numbers"),
        (LEFT[:100], ["--channels", "1,1"], "two different"),
        (LEFT[:100], ["--device", "USB"], "either"),
    ],
)
def test_bad_input_is_one_clear_line(tmp_path, samples, options, cause):
    soundfile.write(tmp_path / "a.wav", samples, RATE)
    with pytest.raises(InputError, match=cause):
        doctor(tmp_path / "a.wav", *options)


@settings(max_examples=15)
@given(st.lists(st.sampled_from([0, 1e-30, 1e-4, 1, 1e9, np.nan, np.inf]), min_size=2, max_size=4), st.floats(0, 1))
def test_any_samples_get_a_diagnosis(gains, share):
    samples = np.tile(LEFT[: 3 * RATE], 2)[:, : len(gains)].copy()
    with np.errstate(invalid="ignore"):
        samples[round(share * len(samples)) :] *= np.array(gains, np.float32)
    sample = Excerpt.of([Pcm(samples, RATE)])
    meters = read_meters(sample)
    found = diagnose(sample, meters, find_ears(sample, meters), 1)
    assert len({*found.channels} & {*range(len(gains))}) == 2
    assert "nan " not in " ".join((found.faults | found.warnings).values())
