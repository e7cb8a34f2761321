"""What a `Localizer` reports. Angles are in the head's frame: see docs/frames.md."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import FRONT, from_azimuth_elevation


@dataclass(frozen=True)
class Detection:
    """One talker as a model hears it, in the head's frame. Angles are radians (see `geometry`).

    The distribution over directions is a normal one over the lateral angle, times `polar_probability`.
    """

    lateral: float
    lateral_std: float
    polar: float
    """The likeliest polar angle. Without `knows_elevation` it is 0 (ahead) or pi (behind)."""
    polar_probability: Array
    """The probability of each of `geometry.POLARS`, from about the last second of this talker's speech."""
    knows_elevation: bool
    confidence: float
    """The probability that someone is talking there. It stays up through the gaps between words."""
    freshness: float
    """The probability that the voice sounded in this very step, so that the direction is not a memory."""

    @property
    def front_probability(self) -> float:
        return float(self.polar_probability[FRONT].sum())


@dataclass(frozen=True)
class Source:
    """Where one talker is reported to be."""

    id: int
    """Stays the same while the talker speaks, moves and pauses. Counts from 1."""
    azimuth_deg: float
    """Counter-clockwise from the front, from -180 to 180: +90 is left."""
    elevation_deg: float | None
    """Upward, or None where the head or the model cannot tell."""
    confidence: float
    """The probability that someone is talking there."""
    front_probability: float
    """The probability that the talker is in front of the ears. The angles are those of the likelier side."""
    azimuth_std_deg: float
    """The standard deviation of the azimuth, given that side."""
    elevation_std_deg: float | None
    """The standard deviation of the elevation, or None where the elevation is unknown."""

    @property
    def direction(self) -> Array:
        """A unit vector: x forward, y left, z up. An unknown elevation counts as level."""
        return from_azimuth_elevation(math.radians(self.azimuth_deg), math.radians(self.elevation_deg or 0.0))

    @property
    def has_likely_mirror(self) -> bool:
        """Whether the talker is on the other side of the ears with a probability of a tenth or more."""
        return 0.1 <= self.front_probability <= 0.9

    @property
    def lateral(self) -> float:
        """The lateral angle, in radians."""
        return math.asin(math.sin(math.radians(self.azimuth_deg)) * math.cos(math.radians(self.elevation_deg or 0.0)))


class TrackState(Enum):
    TENTATIVE = "tentative"
    """First heard while the head was turning, so it may be the servos."""
    CONFIRMED = "confirmed"
    SILENT = "silent"
    """Remembered, so that the talker gets the same id on speaking again."""


@dataclass(frozen=True)
class Talker:
    """One live track. It is born in the first update that lists it, and has ended in the first that does not."""

    state: TrackState
    source: Source
    """The latest estimate, as seen from `orientation`."""
    orientation: Array = field(compare=False, repr=False)
    """The rotation from the head's frame to the fixed one, when that estimate was made."""
    detection: Detection | None = field(compare=False, repr=False)
    """What the model heard of this talker in this update, if anything."""

    @property
    def id(self) -> int:
        return self.source.id

    @property
    def is_speaking(self) -> bool:
        return self.state is TrackState.CONFIRMED


@dataclass(frozen=True)
class Update:
    """Who talks at one moment."""

    time_s: float
    """The time of the newest sample used, from the start of the stream."""
    sources: tuple[Source, ...]
    """Strongest first. Empty in silence."""
    problem: str | None = None
    """Why the audio cannot carry a direction, if it cannot: the cause, then the cure. `sources` is then empty."""
    warnings: tuple[str, ...] = ()
    """What is amiss but still lets directions through, such as clipping. Each stays, word for word, while it lasts."""
    notice: str | None = None
    """News to log, such as the head that `auto` has found. Only one update carries it."""
    talkers: tuple[Talker, ...] = ()
    """Every live track, the silent and the ignored ones too. `sources` are those of the rest."""
    orientation: Array = field(default_factory=lambda: np.eye(3), compare=False, repr=False)
    """The rotation from the head's frame to the fixed one."""
    head_kind: str = ""
    """human, pair, sphere or measured. Angles found with one kind do not hold for another."""

    def with_problem(self, problem: str | None) -> "Update":
        """Without sources, if there is one."""
        return replace(self, sources=(), problem=problem) if problem else self
