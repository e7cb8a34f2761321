"""A scene as files: its sound, and a table of the truth."""

import csv
import io
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import to_azimuth_elevation
from binaural_loc.io.writing import writing
from binaural_loc.simulation.filters import BLOCK
from binaural_loc.simulation.scenes import Scene

PAUSE_BLOCKS = 12
"""A longer silence ends a turn."""


class Turn(NamedTuple):
    start_s: float
    end_s: float
    azimuth_deg: float
    elevation_deg: float
    talker: int


def turns(scene: Scene) -> Iterator[Turn]:
    """Each stretch in which one talker speaks from one direction. A moving talker gives many short ones."""
    for talker, (voiced, directions) in enumerate(zip(scene.voiced, scene.directions, strict=True), 1):
        blocks = np.flatnonzero(voiced)
        moves = np.flatnonzero(np.diff(directions, axis=0).any(1)) + 1
        for turn in np.split(blocks, np.flatnonzero(np.diff(blocks) > PAUSE_BLOCKS) + 1) if len(blocks) else ():
            edges = [int(turn[0]), *moves[(moves > turn[0]) & (moves <= turn[-1])].tolist(), int(turn[-1]) + 1]
            for start, end in pairwise(edges):
                azimuth, elevation = (round(float(np.degrees(a)), 2) for a in to_azimuth_elevation(directions[start]))
                yield Turn(start * BLOCK / RATE, end * BLOCK / RATE, azimuth, elevation, talker)


def as_pcm(scene: Scene) -> Array:
    """(frames, ears) in 16 bits, peaking at half of full scale."""
    return np.ascontiguousarray(np.rint(scene.audio.T * (2**14 / np.abs(scene.audio).max())), "<i2")


def write_table(scene: Scene, path: Path) -> None:
    rows = [(*turn, round(scene.snr_db, 1)) for turn in sorted(turns(scene))]
    csv.writer(text := io.StringIO()).writerows([(*Turn._fields, "snr_db"), *rows])
    with writing(path) as file:
        file.write(text.getvalue().encode())


def write_sound(scene: Scene, path: Path) -> None:
    soundfile.write(sound := io.BytesIO(), as_pcm(scene), RATE, "PCM_16", format="WAV")
    with writing(path) as file:
        file.write(sound.getvalue())
