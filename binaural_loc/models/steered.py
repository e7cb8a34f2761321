"""The default model, live: one set of weights, steered by any head."""

import math
from typing import NamedTuple

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import LATERAL_STEP, LATERALS
from binaural_loc.heads import Head
from binaural_loc.models.decode import ANYWHERE, NEAR, likeliest_polar, peaks, softmax
from binaural_loc.models.file import ModelFile
from binaural_loc.models.graph import Graph
from binaural_loc.models.steering import HOP, RINGS, SPAN, steering_tables
from binaural_loc.updates import Detection

TALKING, LATELY, VOICED, OFFSET, SCALE = range(5)
"""The rows of the network's verdicts."""
LEAST_SCALE = 0.05
APPEAR, STAY, RECALL = 0.1, -0.4, -0.7
"""Logits that a peak needs: to start a talker, to keep one, and to count in a recap."""
FIRST_WAIT, LONGEST_WAIT = 3, 12
"""Steps between searches of a talker's cone. They double, since each adds less to the evidence than the last."""


def first_ring(place: float) -> int:
    """The first of the RINGS cones round a place, which is counted in cones from the right."""
    return min(max(round(place) - RINGS // 2, 0), len(LATERALS) - RINGS)


class _Placing(NamedTuple):
    cone: int
    due: int
    wait: int
    probability: Array
    polar: float
    correction: float


class Steered:
    hop, span = HOP, SPAN

    def __init__(self, file: ModelFile, head: Head) -> None:
        tables = steering_tables(head)._asdict()
        self._cones, self._points = tables.pop("cones"), tables.pop("points")
        self._network = Graph(file, "step", **{name: table[None] for name, table in tables.items()})
        self._polar, self._head = Graph(file, "polar"), head
        self.reset()

    def reset(self) -> None:
        self._network.reset()
        self._verdicts = np.zeros((5, len(LATERALS)), np.float32)
        self._verdicts[:OFFSET] = -20
        self._steps = 0
        self._held: list[_Placing] = []

    def step(self, block: Array, count: int | None = None) -> list[Detection]:
        self._verdicts = self._network(audio=block[None])["verdicts"][0, 0, :, :-1]
        self._steps += 1
        scores = self._verdicts[TALKING]
        cones = peaks(scores, STAY if self._held else APPEAR, count)
        held, self._held = self._held, []
        for cone in cones:
            before = next((one for one in held if abs(one.cone - cone) <= 2), None)
            if before and self._steps < before.due:
                self._held.append(before._replace(cone=cone))
            elif before or count or scores[cone] >= APPEAR:
                self._held.append(self._place(cone, min(2 * before.wait, LONGEST_WAIT) if before else FIRST_WAIT))
        return [self._detection(placing, TALKING) for placing in self._held]

    def recap(self, count: int | None = None) -> list[Detection]:
        return [self._detection(self._place(cone), LATELY) for cone in peaks(self._verdicts[LATELY], RECALL, count)]

    def fade(self, kept: float) -> None:
        network = self._network
        for name in ("votes", "cues"):
            network.set_state(name, kept * network.state(name))
        for name in ("first_pass", "second_pass"):  # Most cones hold nobody, so their median is an empty one's state.
            state = network.state(name)
            network.set_state(name, state + (1 - kept) * (np.median(state, -1, keepdims=True) - state))

    def _estimate(self, cone: int) -> tuple[float, float]:
        """The talker's place, in cones from the right, and its expected error."""
        offset, scale = self._verdicts[OFFSET:, cone].tolist()
        return cone + offset, math.exp(min(scale, 3)) + LEAST_SCALE

    def _place(self, cone: int, wait: int = 0) -> _Placing:
        if not (self._head.knows_front or self._head.knows_elevation):
            return _Placing(cone, self._steps + wait, wait, ANYWHERE, 0.0, 0.0)
        place, scale = self._estimate(cone)
        rings = slice(first_ring(place), first_ring(place) + RINGS)
        away = np.arange(rings.start, rings.stop) - place
        found = self._polar(
            memory=self._network.state("cues")[..., rings],
            cone=self._cones[None, rings.start + RINGS // 2],
            points=self._points[None, rings],
            estimate=np.array(
                [[[a, scale, math.cos(b)] for a, b in zip(away, LATERALS[rings], strict=True)]], np.float32
            ),
        )
        joint = softmax(found["scores"][0])
        probability = joint.sum(0)
        correction = 0.0
        if self._head.knows_elevation:  # Only the true head's fine detail improves on the first estimate.
            weights = joint @ NEAR[(NEAR @ probability).argmax()]
            correction = float(weights @ away / weights.sum())
        polar = likeliest_polar(probability, self._head.knows_elevation)
        return _Placing(cone, self._steps + wait, wait, probability, polar, correction)

    def _detection(self, placing: _Placing, row: int) -> Detection:
        place, scale = self._estimate(placing.cone)
        lateral = float(LATERALS[0]) + (place + placing.correction) * LATERAL_STEP
        return Detection(
            lateral=min(max(lateral, -1.56), 1.56),
            lateral_std=math.sqrt(2) * scale * LATERAL_STEP,
            polar=placing.polar,
            polar_probability=placing.probability,
            knows_elevation=self._head.knows_elevation,
            confidence=_sigmoid(self._verdicts[row, placing.cone]),
            freshness=_sigmoid(self._verdicts[VOICED, placing.cone]),
        )


def _sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
