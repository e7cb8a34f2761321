"""Steered response power with the phase transform, steered by the given head. It needs no weights."""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import LATERAL_STEP, LATERALS, POLARS, from_lateral_polar
from binaural_loc.heads.base import Head, phasor
from binaural_loc.models.decode import ANYWHERE, likeliest_polar, peaks, softmax
from binaural_loc.models.gate import Gate
from binaural_loc.updates import Detection

WINDOW, STRIDE = 320, 160
BINS = slice(3, 150)
LIVE_STEPS = 8
WEAKEST = 0.08
"""The least mean phase agreement that counts as a source."""
RELATIVE = 0.6
"""Later peaks must reach this share of the first, or they are taken for its side lobes."""
POLAR_SHARPNESS = 6.0


class Srp:
    hop, span = 800, 40

    def __init__(self, head: Head) -> None:
        polars = POLARS[::2] + (POLARS[1] - POLARS[0]) / 2
        directions = from_lateral_polar(LATERALS[:, None], polars).reshape(-1, 3)
        response = head.response(directions, np.fft.rfftfreq(WINDOW, 1 / RATE)[BINS])
        phases = phasor(np.angle(response[:, 0] * response[:, 1].conj()))
        self._steering = phases.view(np.float32) / phases.shape[1]
        self._window, self._head = np.hanning(WINDOW).astype(np.float32), head
        self.reset()

    def reset(self) -> None:
        self._tail = np.zeros((2, WINDOW - STRIDE), np.float32)
        self._cross: deque[Array] = deque(maxlen=self.span)
        self._gate = Gate(self.hop, self.span)

    def step(self, block: Array, count: int | None = None) -> list[Detection]:
        self._gate.step(block)
        audio = np.concatenate([self._tail, block], 1)
        self._tail = audio[:, self.hop :]
        left, right = np.fft.rfft(sliding_window_view(audio, WINDOW, 1)[:, ::STRIDE] * self._window)[..., BINS]
        cross = left * right.conj()
        floor = 1e-4 * np.abs(cross).mean() + 1e-30  # or an empty band would be whitened into evidence
        self._cross.append((cross / (np.abs(cross) + floor)).mean(0).astype(np.complex64))
        return self._locate(LIVE_STEPS, count) if count or self._gate.is_open else []

    def recap(self, count: int | None = None) -> list[Detection]:
        return self._locate(self.span, count) if count or self._gate.was_open else []

    def fade(self, kept: float) -> None:
        self._cross = deque((cross * np.float32(kept) for cross in self._cross), self.span)

    def _locate(self, steps: int, count: int | None) -> list[Detection]:
        recent = list(self._cross)[-steps:]
        cross = sum(recent, np.zeros(self._steering.shape[1] // 2, np.complex64)) / max(len(recent), 1)
        power = (self._steering @ cross.view(np.float32)).reshape(len(LATERALS), -1)
        cones = power.max(1)
        return [self._detection(power, cone) for cone in peaks(cones, max(WEAKEST, RELATIVE * cones.max()), count, 3)]

    def _detection(self, power: Array, cone: int) -> Detection:
        before, peak, after = np.pad(power.max(1), 1, "reflect")[cone : cone + 3].tolist()
        offset = np.clip((after - before) / max(4 * peak - 2 * (before + after), 1e-9), -0.5, 0.5)
        lateral = float(LATERALS[cone] + offset * LATERAL_STEP)
        polar = softmax(np.repeat(power[cone], 2) * POLAR_SHARPNESS) if self._head.knows_front else ANYWHERE
        return Detection(
            lateral=lateral,
            lateral_std=float(np.radians(3) / max(np.cos(lateral), 0.25)),
            polar=likeliest_polar(polar, self._head.knows_elevation),
            polar_probability=polar,
            knows_elevation=self._head.knows_elevation,
            confidence=max(peak, 0) / (max(peak, 0) + WEAKEST),
            freshness=float(self._gate.sounding),
        )
