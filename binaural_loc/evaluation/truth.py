"""Who really talks at each moment: from a table or from a topic."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.errors import InputError
from binaural_loc.evaluation.history import History
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.io.tables import Row, unread_columns
from binaural_loc.io.text import parse_number
from binaural_loc.tracking.transforms import TransformTree

STALE_S = 0.5
"""Older messages say nothing of the present."""
SAME_TALKER = math.cos(math.radians(20))
_SINCE_1970_S = 1e8


@dataclass(frozen=True)
class TrueTalker:
    name: str
    direction: Array
    """A unit vector in the audio's frame. An unknown elevation counts as level."""
    knows_elevation: bool = True
    age_s: float = 0.0
    """For how long this has been known."""
    snr_db: float | None = None


@dataclass(frozen=True)
class Moment:
    stamp_s: float
    elapsed_s: float
    """Since the audio began."""
    frame: str


class Truth(ABC):
    """Is asked in the order of time."""

    tells_when: ClassVar[bool] = True
    """Whether it knows when people talk, besides where they are."""

    def take(self, role: str, message: Any) -> None:  # noqa: B027 (a table needs no messages)
        """Messages from rclpy and from a bag are read alike."""

    @abstractmethod
    def at(self, moment: Moment) -> list[TrueTalker] | None:
        """None where the truth is unknown."""

    @abstractmethod
    def check(self, start_s: float, seconds: float, was_known: bool) -> list[str]:
        """At the end of the audio: refuses a truth that does not overlap it, and gives any notes."""


class TableTruth(Truth):
    def __init__(self, rows: Sequence[Row], name: str) -> None:
        self._rows, self._name = sorted(rows, key=lambda row: row.start_s), name
        self._next = 0
        self._latest: dict[str, tuple[Row, TrueTalker]] = {}
        if rows and self._rows[0].start_s > _SINCE_1970_S:
            raise InputError(f"{name} does not overlap the audio in time: count its seconds from the audio's start")

    def at(self, moment: Moment) -> list[TrueTalker]:
        now_s = moment.elapsed_s
        while self._next < len(self._rows) and (row := self._rows[self._next]).start_s < now_s:
            direction = from_azimuth_elevation(math.radians(row.azimuth_deg), math.radians(row.elevation_deg or 0))
            name = (row.others.get("talker") or self._whose(row, direction)).casefold()
            if name not in self._latest or self._latest[name][0].end_s < row.end_s:
                talker = TrueTalker(name, direction, row.elevation_deg is not None, snr_db=stated_snr_db(row))
                self._latest[name] = row, talker
            self._next += 1
        return [replace(one, age_s=now_s - row.start_s) for row, one in self._latest.values() if now_s <= row.end_s]

    def _whose(self, row: Row, direction: Array) -> str:
        """A row without a name is of whoever last fell silent near there."""
        near = [
            (last.end_s, float(talker.direction @ direction), name)
            for name, (last, talker) in self._latest.items()
            if last.end_s <= row.start_s + 1e-3 and talker.direction @ direction > SAME_TALKER
        ]
        return max(near)[2] if near else f"row {self._next}"

    def check(self, start_s: float, seconds: float, was_known: bool) -> list[str]:  # noqa: ARG002
        outside = sum(row.start_s >= seconds or row.end_s <= 0 for row in self._rows)
        if outside and outside == len(self._rows):
            raise InputError(
                f"{self._name} runs from {self._rows[0].start_s:g} to {self._rows[-1].end_s:g} s, and does not overlap "
                f"the {seconds:.1f} s of audio: count its seconds from the audio's start"
            )
        notes = [f"{outside} of the rows of {self._name} lie outside the {seconds:.1f} s of audio"] * bool(outside)
        if (unread := unread_columns(self._rows)) and all(row.elevation_deg is None for row in self._rows):
            notes.append(f"{self._name} has no elevation_deg, and these columns were not read: {', '.join(unread)}")
        return notes


def stated_snr_db(row: Row) -> float | None:
    text = row.others.get("snr_db", "")
    value = parse_number(text, "db")
    if value is None and text.lower().lstrip("+-") not in ("", "inf", "infinity", "nan"):
        raise InputError(f"snr_db is {text[:40]!r} at {row.start_s:g} s: give a number, or nothing")
    return value if value is not None and math.isfinite(value) else None


class StampedTruth(Truth):
    """What topics and frames share."""

    def __init__(self, name: str) -> None:
        self._name, self._tree = name, TransformTree()
        self._span_s: tuple[float, float] | None = None
        self._trouble = ""

    def take(self, role: str, message: Any) -> None:
        if role in ("tf", "tf_static"):
            self._tree.add(message.transforms, role == "tf_static")

    def _seen(self, stamp_s: float) -> None:
        self._span_s = self._span_s[0] if self._span_s else stamp_s, stamp_s

    def _rotation(self, frame: str, moment: Moment) -> Array | None:
        """From that frame to the audio's, if transforms join them."""
        chain = self._tree.chain(frame, moment.frame)
        if chain.fixed_frame != moment.frame.lstrip("/"):
            self._trouble = (
                f"no transform joins {frame!r} to the audio's frame {moment.frame!r}: check frame_id and /tf"
            )
            return None
        return chain.at(moment.stamp_s) if moment.stamp_s <= chain.newest_s + STALE_S else None

    def check(self, start_s: float, seconds: float, was_known: bool) -> list[str]:
        if was_known:
            return []
        if self._trouble or not self._span_s:
            raise InputError(self._trouble or f"nothing arrived on {self._name}: check its name, or give another truth")
        raise InputError(
            f"{self._name} is stamped from {self._span_s[0]:.1f} to {self._span_s[1]:.1f} s, and does not overlap the "
            f"audio, from {start_s:.1f} to {start_s + seconds:.1f} s: stamp both by one clock"
        )


class TopicTruth(StampedTruth):
    def __init__(self, topic: str) -> None:
        super().__init__(f"the truth topic {topic!r}")
        self._messages = History[Any]()

    def take(self, role: str, message: Any) -> None:
        super().take(role, message)
        if role == "truth":
            self._seen(stamp_s := stamp_seconds(message.header.stamp))
            self._messages.add(stamp_s, message)

    def at(self, moment: Moment) -> list[TrueTalker] | None:
        if not (found := self._messages.at(moment.stamp_s, STALE_S)):
            return None
        age_s, message = found
        rotation = self._rotation(message.header.frame_id or moment.frame, moment)
        if rotation is None:
            return None
        ids = [doa.id for doa in message.sources]  # They may all have been left at 0.
        return [
            TrueTalker(
                f"{doa.id}.{ids[:n].count(doa.id)}", rotation @ _direction(doa), math.isfinite(doa.elevation_std), age_s
            )
            for n, doa in enumerate(message.sources)
        ]


def _direction(doa: Any) -> Array:
    """A publisher may have filled in only the angles, or only the vector."""
    vector = np.array([doa.direction.x, doa.direction.y, doa.direction.z])
    if not (abs(doa.azimuth) <= 2 * math.pi + 1e-3 and abs(doa.elevation) <= math.pi / 2 + 1e-3):
        raise InputError(f"the truth has azimuth {doa.azimuth:g} and elevation {doa.elevation:g}: give radians")
    if doa.azimuth or doa.elevation or not 0 < (length := np.linalg.norm(vector)) < math.inf:
        return from_azimuth_elevation(doa.azimuth, doa.elevation)
    return np.asarray(vector / length)
