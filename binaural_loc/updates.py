"""What a `Localizer` reports. Angles are degrees, in the head's frame: see docs/frames.md."""

import math
from dataclasses import dataclass

from binaural_loc.arrays import Array
from binaural_loc.geometry import from_azimuth_elevation


@dataclass(frozen=True)
class Source:
    """One talker."""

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
