"""A model together with the head that steers it, which `auto` changes once it has heard enough."""

from collections import deque

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.audio.blocks import Block
from binaural_loc.geometry import even_directions
from binaural_loc.heads import Head, load_head
from binaural_loc.heads.finder import HeadFinder
from binaural_loc.health.monitor import Health
from binaural_loc.models import WrongHeadError, load_model
from binaural_loc.models.base import Model
from binaural_loc.updates import Detection

AUTO = "auto"
TALKING_SHARE = 0.25
"""A second says something about the head if someone talked for this share of it."""


class Detector:
    def __init__(self, model: str, head: str | Head, count: int | None) -> None:
        """With `count`, exactly that many talkers are detected, however faint."""
        self._model_name, self._count = model, count
        self._is_auto = isinstance(head, str) and head.strip().lower() == AUTO
        head = head if isinstance(head, Head) else load_head("human" if self._is_auto else head)
        self._first = self._load(head)
        self.balance_db = _balance_db(head) if head.kind == "measured" else 0.0
        """How much louder the head's description makes the left microphone."""
        self.reset()

    def reset(self, same_microphones: bool = False) -> None:
        if not same_microphones:
            self.head, self.model, self.problem = self._first
            self._finder = HeadFinder() if self._is_auto else None
        self.model.reset()
        self._recent: deque[Array] = deque(maxlen=self.model.span)
        self._steps = self._talking_steps = self._all_steps = 0

    def adapt(self, health: Health) -> Head | None:
        """Once a second, weigh the head against what was heard. If another fits better, returns the one it replaces."""
        if not self._finder or health.spectra is None:
            return None
        if health.is_usable and self._talking_steps > TALKING_SHARE * self._steps:
            self._finder.hear(health.spectra)
        self._steps = self._talking_steps = 0
        old, name = self.head, self._finder.name
        if name == old.name:
            return None
        self.head, self.model, self.problem = self._first if name == "human" else self._load(load_head(name))
        self.model.reset()
        for samples in self._recent:  # So that whoever is talking stays heard.
            self.model.step(samples, None)
        return old

    def detect(self, block: Block, health: Health, retention: float) -> list[Detection]:
        """`retention` is the share of the remembered directions that still holds, after the head's latest motion."""
        if retention < 1:
            self.model.fade(retention)
        if block.is_muted:  # The model never hears the robot's own voice, so it cannot remember it either.
            return []
        detections = self.model.step(block.samples, self._count)
        self._all_steps += 1
        if self._finder:
            self._recent.append(block.samples)
            self._steps += 1
            self._talking_steps += bool(detections) and detections[0].confidence > 0.5
        return detections if health.is_usable and not self.problem else []

    def recap(self) -> list[Detection]:
        """Who talked since `reset`, from all the evidence together. Empty if that is more than the model remembers."""
        return self.model.recap(self._count) if self._all_steps <= self.model.span else []

    def _load(self, head: Head) -> tuple[Head, Model, str | None]:
        """A model that does not serve the head still says when someone talks, so that `auto` can go on."""
        try:
            return head, load_model(self._model_name, head), None
        except WrongHeadError as error:
            if not self._is_auto:
                raise
            return head, load_model(self._model_name, head, insist=True), str(error)


def _balance_db(head: Head) -> float:
    left, right = np.abs(head.response(even_directions(20), np.array([200.0, 300.0, 400.0]))).sum((0, 2))
    return float(20 * np.log10(left / right))
