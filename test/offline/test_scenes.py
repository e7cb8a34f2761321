import csv
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from binaural_loc.arrays import RATE
from binaural_loc.errors import InputError
from binaural_loc.geometry import SPEED_OF_SOUND, angle_between
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.filters import BLOCK, convolve, mix_long, power
from binaural_loc.simulation.recipe import SHIPPED, read_recipe
from binaural_loc.simulation.scenes import make_scene
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.synthetic import KINDS

seeds = st.integers(0, 2**32 - 1)
PLAIN = SceneSettings(seconds=1, talker_odds=(0, 1), together_share=1, sources_share=0, flaws_share=0, microphone_db=0)
BUSY = SceneSettings(seconds=1, talker_odds=(1, 1, 1, 1, 1), walking_share=0.5, turning_share=0.5, flaws_share=0.8)


def command(*arguments):
    code = "from binaural_loc.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, check=False
    )


@given(seeds, st.integers(1, 12), st.integers(1, 3000))
def test_fast_convolutions_are_convolutions(seed, blocks, taps):
    rng = np.random.default_rng(seed)
    sounds, responses = rng.standard_normal((2, blocks * BLOCK)), rng.standard_normal((2, 2, taps))
    wanted = signal.fftconvolve(sounds[:, None], responses, axes=-1)[..., : blocks * BLOCK]
    np.testing.assert_allclose(mix_long(sounds, responses), wanted.sum(0), atol=1e-8)
    short = responses[0, :, None, :100]
    wanted = signal.fftconvolve(sounds[:1], short[:, 0], axes=-1)[:, : blocks * BLOCK]
    np.testing.assert_allclose(convolve(sounds[0], short), wanted, atol=1e-8)


@given(seeds)
def test_any_scene_is_well_formed_and_repeatable(corpus, seed):
    scene, again = (make_scene(corpus, BUSY, np.random.default_rng(seed)) for _ in range(2))
    np.testing.assert_array_equal(scene.audio, again.audio)
    assert scene.audio.shape == scene.direct.shape == (2, RATE)
    assert power(scene.audio) == pytest.approx(1, rel=1e-3)
    assert scene.directions.shape == (*scene.voiced.shape, 3)
    np.testing.assert_allclose(np.linalg.norm(scene.directions, axis=-1), 1, atol=1e-5)
    if not len(scene.voiced):
        assert not scene.direct.any()


@settings(max_examples=20)
@given(seeds)
def test_the_direct_sound_has_the_delay_of_its_label(corpus, seed):
    scene = make_scene(replace(corpus, rigs=corpus.rigs[1:2]), PLAIN, np.random.default_rng(seed))
    left, right = np.fft.rfft(scene.direct)
    lead = (np.fft.irfft(right * left.conj(), 16 * RATE).argmax() + 8 * RATE) % (16 * RATE) - 8 * RATE
    assert lead / 16 == pytest.approx(scene.directions[0, 0, 1] * 0.15 / SPEED_OF_SOUND * RATE, abs=0.15)


def test_the_noise_is_as_loud_as_asked(corpus):
    def rest_db(snr_db):
        asked = PLAIN.changed(snr_db=(snr_db, snr_db), t60_s=(0.02, 0.02), distance_m=(0.3, 0.3))
        scenes = [make_scene(corpus, asked, np.random.default_rng(seed)) for seed in range(20)]
        return np.median([10 * np.log10(power(one.audio - one.direct) / power(one.direct)) for one in scenes])

    assert [rest_db(-10), rest_db(10)] == pytest.approx([10, -10], abs=1.5)


def test_talkers_walk_and_heads_turn(corpus):
    def moved(**changes):
        scenes = [make_scene(corpus, PLAIN.changed(**changes), np.random.default_rng(seed)) for seed in range(9)]
        return np.degrees(np.median([angle_between(*one.directions[0, [0, -1]]) for one in scenes]))

    assert moved() < 0.1
    assert moved(walking_share=1) > 5
    assert moved(turning_share=1) > 10


@pytest.mark.parametrize("kind", sorted(set(KINDS), key=lambda kind: kind.__name__))
@settings(max_examples=5)
@given(seed=seeds)
def test_made_up_sounds_are_finite(kind, seed):
    sound = kind(np.random.default_rng(seed), RATE)
    assert sound.shape == (RATE,)
    assert np.isfinite(sound).all()


def test_validation_keeps_its_own_heads(corpus):
    many = replace(corpus, rigs=[replace(corpus.rigs[0]) for _ in range(40)])
    training, validation = ({id(rig) for rig in part.rigs} for part in many.split())
    assert (len(training), len(validation), len(training | validation)) == (38, 2, 40)


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_recipes_describe_scenes(path):
    assert SceneSettings().changed(**read_recipe(path.stem, ["scenes.seconds=1e1"])["scenes"]).seconds == 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scenes: {secnds: 1}", "did you mean 'seconds'"),
        ("scene: {seconds: 1}", "no section 'scene'"),
        ("scenes: {t60_s: [1, 0.5]}", "the lower first"),
        ("scenes: {t60_s: 0.5}", "give a list"),
        ("scenes: {talker_odds: [0, 0]}", "not all zero"),
        ("scenes: [", "no valid YAML"),
        ("- scenes", "not laid out as sections"),
    ],
)
def test_a_bad_recipe_is_explained(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        SceneSettings().changed(**read_recipe(str(tmp_path / "mine.yaml"))["scenes"])


def test_bad_folders_are_explained(folders, tmp_path):
    few = SceneSettings(synthetic_clips=1)
    with pytest.raises(InputError, match=r"holds no \.wav"):
        Corpus.load(["pair:0.1"], tmp_path, folders[1], few, 0)
    with pytest.raises(InputError, match=r"holds no \.sofa"):
        Corpus.load([str(tmp_path)], *folders, few, 0)
    (tmp_path / "broken.wav").write_text("not sound")
    with pytest.raises(InputError, match=r"broken\.wav"):
        Corpus.load(["pair:0.1"], tmp_path, folders[1], few, 0)


def test_simulate_writes_scenes_that_localize_to_their_truth(folders, tmp_path):
    changes = ["seconds=2", "talker_odds=[0,1]", "snr_db=[25,25]", "t60_s=[0.15,0.2]", "elevation_deg=[0,0]"]
    changes += ["together_share=1", "sources_share=0", "flaws_share=0", "synthetic_clips=2"]
    arguments = ["simulate", "--heads", "pair:0.15", "--speech", folders[0], "--noise", folders[1], "--out", tmp_path]
    arguments += ["--count", 3, *(f"--set=scenes.{change}" for change in changes)]
    assert command(*arguments).returncode == 0
    lines = command("localize", *sorted(tmp_path.glob("*.wav")), "--head", "pair:0.15", "--summary", "--json").stdout
    for line, table in zip(lines.splitlines(), sorted(tmp_path.glob("*.csv")), strict=True):
        said, true = json.loads(line)["sources"][0], next(csv.DictReader(table.read_text().splitlines()))
        assert np.sin(np.radians(said["azimuth_deg"])) == pytest.approx(
            np.sin(np.radians(float(true["azimuth_deg"]))), abs=0.08
        )
    assert "not an empty folder" in command(*arguments).stderr
