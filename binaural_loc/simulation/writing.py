"""A scene as files: its sound, and a table of the truth."""

import csv
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from binaural_loc.arrays import RATE
from binaural_loc.geometry import to_azimuth_elevation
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


def write_scene(scene: Scene, stem: Path) -> None:
    """Write STEM.wav and STEM.csv."""
    with stem.with_suffix(".csv").open("w", newline="") as file:
        csv.writer(file).writerows([Turn._fields, *sorted(turns(scene))])
    with stem.with_suffix(".wav").open("wb") as sound:
        soundfile.write(sound, scene.audio.T * (0.5 / np.abs(scene.audio).max()), RATE, "PCM_16", format="WAV")
