from pathlib import Path

import numpy as np
import pytest
import soundfile

import binaural_loc
from binaural_loc.arrays import RATE
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.synthetic import clatter, rush


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    """Speech and noise folders as a user might have them: mixed types, rates, letter case and stray files."""
    root, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    (root / "speech").mkdir()
    (root / "noise" / "Ambient").mkdir(parents=True)
    voices = soundfile.read(Path(binaural_loc.__file__).parent / "demo" / "voices.flac")[0]
    soundfile.write(root / "speech" / "one.WAV", voices[: 5 * RATE], RATE)
    soundfile.write(root / "speech" / "two.flac", np.repeat(voices[5 * RATE :], 2), 2 * RATE)
    (root / "speech" / "._one.wav").write_bytes(b"left by macOS")
    (root / "speech" / "notes.txt").write_text("not sound")
    for name, sound in (("Ambient/air.wav", rush), ("dishes.wav", clatter)):
        soundfile.write(root / "noise" / name, sound(rng, 2 * RATE), RATE, "FLOAT")
    return root / "speech", root / "noise"


@pytest.fixture(scope="session")
def corpus(folders):
    return Corpus.load(["human", "pair:0.15"], *folders, SceneSettings(synthetic_clips=12, generated_heads=4), 0)
