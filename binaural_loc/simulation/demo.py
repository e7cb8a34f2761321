"""Renders the bundled demo: `python -m binaural_loc.simulation.demo FOLDER`.

It needs Debian's libmysofa1 (MIT's KEMAR head, by Bill Gardner and Keith Martin) and pocketsphinx-testdata (a public
domain LibriVox reading of Sense and Sensibility).
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile

from binaural_loc.arrays import RATE
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.heads import load_head
from binaural_loc.io.writing import writing
from binaural_loc.simulation.ears import Ears
from binaural_loc.simulation.filters import BLOCK, mix_long
from binaural_loc.simulation.rooms import Room
from binaural_loc.simulation.sounds import AUDIO, block_powers, find_files, read_sounds

HEAD = "usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa"
SPEECH = "usr/share/pocketsphinx/test/data/librivox"
AZIMUTHS_DEG = (45, -30, 10)
CREDIT = "Head: Gardner and Martin, MIT Media Laboratory, 1994. Speech: LibriVox, public domain."


def render(folder: Path, root: Path = Path("/")) -> None:
    """Three turns of speech in a quiet living room, and the same speech dry."""
    rng = np.random.default_rng(0)
    ears = Ears(load_head(root / HEAD), rng)
    room = Room(np.array([6.0, 5.0, 2.8]), np.array([2.6, 2.2, 1.2]), 0.3, 0.8, 0.4)
    voices = []
    for sound in sorted(read_sounds(find_files(root / SPEECH, AUDIO)), key=len)[: len(AZIMUTHS_DEG)]:
        loud = np.flatnonzero(block_powers(sound) > 0.05)
        voices.append(sound[loud[0] * BLOCK : (loud[-1] + 1) * BLOCK])
    edges = np.cumsum([0, *map(len, voices)])

    pause = RATE * 9 // 10
    dry, responses, turns = np.zeros((len(voices), edges[-1] + pause * (len(voices) + 1))), [], []
    for number, (voice, azimuth) in enumerate(zip(voices, AZIMUTHS_DEG, strict=True)):
        start, direction = edges[number] + pause * (number + 1), from_azimuth_elevation(np.radians(azimuth), 0)
        dry[number, start : start + len(voice)] = voice
        direct = ears.responses[ears.nearest(direction)]
        responses.append(room.reverberation(ears, 1.2 * direction, rng) / 2)
        responses[-1][:, : direct.shape[1]] += direct
        span = {"start_s": start / RATE, "end_s": (start + len(voice)) / RATE}
        turns.append(span | {"azimuth_deg": azimuth, "elevation_deg": 0})
    audio = mix_long(dry, np.stack(responses))
    audio += 0.005 * ears.diffuse(rng.standard_normal(audio.shape))

    for name, sound in (("demo", audio.T), ("voices", np.concatenate(voices))):
        with writing(folder / f"{name}.flac") as file:
            soundfile.write(file, 0.3 * sound / np.abs(sound).max(), RATE, format="FLAC")
    spans = [{"start_s": start / RATE, "end_s": end / RATE} for start, end in pairwise(edges)]
    with writing(folder / "demo.json") as file:
        file.write(json.dumps({"credit": CREDIT, "turns": turns, "voices": spans}, indent=2).encode() + b"\n")


if __name__ == "__main__":
    render(*map(Path, sys.argv[1:]))
