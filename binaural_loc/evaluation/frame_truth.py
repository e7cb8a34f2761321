"""The truth from transforms of named talkers, as motion capture gives it. Whoever is tracked counts as talking."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.errors import InputError
from binaural_loc.evaluation.truth import STALE_S, Moment, StampedTruth, TrueTalker
from binaural_loc.tracking.timeline import Timeline


@dataclass
class _Offset:
    """Where a frame's origin lies in its parent."""

    parent: str
    first_s: float
    is_static: bool
    places: Timeline = field(default_factory=Timeline)

    def at(self, time_s: float) -> Array | None:
        is_known = self.is_static or self.first_s - 1e-4 <= time_s <= self.places.newest_s + STALE_S
        return np.array(self.places.at(time_s)) if is_known else None


class FrameTruth(StampedTruth):
    tells_when = False

    def __init__(self, frames: str) -> None:
        self._frames = [name.strip("/[]'\"") for name in frames.replace(",", " ").split() if name.strip("/[]'\"")]
        super().__init__(f"the truth of {', '.join(self._frames)}")
        self._offsets: dict[str, _Offset] = {}

    def take(self, role: str, message: Any) -> None:
        super().take(role, message)
        for stamped in message.transforms if role in ("tf", "tf_static") else ():
            parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
            stamp_s, place = stamp_seconds(stamped.header.stamp), stamped.transform.translation
            if not math.isfinite(place.x + place.y + place.z):  # Motion capture has lost its markers.
                continue
            if role == "tf_static" or child not in self._offsets or self._offsets[child].parent != parent:
                self._offsets[child] = _Offset(parent, stamp_s, role == "tf_static")
            self._offsets[child].places.add(stamp_s, [place.x, place.y, place.z])
            if child in self._frames:
                self._seen(stamp_s)

    def at(self, moment: Moment) -> list[TrueTalker] | None:
        """Unknown while nobody is tracked."""
        if (ears := self._place(moment.frame.lstrip("/"), moment)) is None:
            return None
        places = {name: self._place(name, moment) for name in self._frames if name in self._offsets}
        ways = {name: place - ears for name, place in places.items() if place is not None}
        return [TrueTalker(name, way / np.linalg.norm(way)) for name, way in ways.items() if way.any()] or None

    def _place(self, frame: str, moment: Moment) -> Array | None:
        """From the root of the tree to the frame's origin, along the axes of the audio's frame."""
        place, passed = np.zeros(3), set()
        while frame not in passed and (offset := self._offsets.get(frame)):
            step, rotation = offset.at(moment.stamp_s), self._rotation(offset.parent, moment)
            if step is None or rotation is None:
                return None
            passed.add(frame)
            place, frame = place + rotation @ step, offset.parent
        return place

    def check(self, start_s: float, seconds: float, was_known: bool) -> list[str]:
        if missing := [name for name in self._frames if name not in self._offsets]:
            cure = f"choose from {', '.join(sorted(self._offsets)[:30])}" if self._offsets else "record /tf"
            raise InputError(f"no transform places {', '.join(missing)}: {cure}")
        notes = super().check(start_s, seconds, was_known)
        return [*notes, "frames do not tell when people talk, so pauses count as misses in recall and F1"]
