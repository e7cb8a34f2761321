"""BiL, live: one talker's lateral angle. It knows neither elevation nor front from back."""

from collections import deque

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.errors import InputError
from binaural_loc.heads import Head
from binaural_loc.models.decode import ANYWHERE
from binaural_loc.models.file import ModelFile
from binaural_loc.models.gate import Gate
from binaural_loc.models.graph import Graph
from binaural_loc.updates import Detection

HOP = 1536
LIVE_STEPS = 3


class Bil:
    hop, span = HOP, 21

    def __init__(self, file: ModelFile, _head: Head) -> None:
        self._network = Graph(file, "step")
        self.reset()

    def reset(self) -> None:
        self._network.reset()
        self._gate = Gate(self.hop, self.span)
        self._vectors: deque[Array] = deque([np.zeros((1, 2))], maxlen=self.span)

    def step(self, block: Array, count: int | None = None) -> list[Detection]:
        self._gate.step(block)
        self._vectors.append(self._network(audio=block[None])["vectors"][0])
        return self._locate(LIVE_STEPS, count) if count or self._gate.is_open else []

    def recap(self, count: int | None = None) -> list[Detection]:
        return self._locate(self.span, count) if count or self._gate.was_open else []

    def fade(self, kept: float) -> None:
        self._vectors = deque((kept * vectors for vectors in self._vectors), self.span)

    def _locate(self, steps: int, count: int | None) -> list[Detection]:
        if (count or 1) > 1:
            raise InputError(f"bil finds one talker, not {count}; ask for 1 source, or use another model")
        vectors = np.concatenate(list(self._vectors)[-steps:])
        ahead, left = vectors.sum(0)
        lateral = float(np.arctan2(left, abs(ahead)))
        agreement = float(np.hypot(ahead, left) / (np.linalg.norm(vectors, axis=1).sum() + 1e-9))
        spread = np.sqrt(np.radians(4 / max(np.cos(lateral), 0.4)) ** 2 + 2 * max(1 - agreement, 0))
        return [Detection(lateral, float(spread), 0.0, ANYWHERE, False, min(agreement, 1), float(self._gate.sounding))]
