"""A model together with the head that steers it, which `auto` changes once it has heard enough."""

from collections import deque

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import even_directions
from binaural_loc.heads import Head, load_head
from binaural_loc.heads.finder import HeadFinder
from binaural_loc.models import WrongHeadError, load_model
from binaural_loc.models.base import Detection, Model

AUTO = "auto"
TALKING_SHARE = 0.25
"""A second says something about the head if someone talked for this share of it."""


class Listener:
    def __init__(self, model: str, head: str | Head) -> None:
        self._model_name = model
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
        self._steps = self._talking_steps = 0

    def step(self, block: Array, count: int | None) -> list[Detection]:
        detections = self.model.step(block, count)
        if self._finder:
            self._recent.append(block)
            self._steps += 1
            self._talking_steps += bool(detections) and detections[0].confidence > 0.5
        return detections

    def learn(self, spectra: Array, is_usable: bool) -> str | None:
        """Take the last second's `spectra.spectra`. If the head changes, returns a line that says so."""
        if not self._finder:
            return None
        if is_usable and self._talking_steps > TALKING_SHARE * self._steps:
            self._finder.hear(spectra)
        self._steps = self._talking_steps = 0
        name = self._finder.name
        if name == self.head.name:
            return None
        self.head, self.model, self.problem = self._first if name == "human" else self._load(load_head(name))
        self.model.reset()
        for block in self._recent:  # So that whoever is talking stays heard.
            self.model.step(block, None)
        return f"the microphones sound like the head {name}, which is used from now on: set head to it to skip the wait"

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
