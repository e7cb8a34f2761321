"""What every model takes and gives."""

from dataclasses import dataclass
from typing import Protocol

from binaural_loc.arrays import Array
from binaural_loc.geometry import POLARS

MOST_TALKERS = 4
FRONT = abs(POLARS - POLARS.mean()) > POLARS.mean() / 2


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


class Model(Protocol):
    """A streaming localiser for one head. Lists of detections come strongest first."""

    hop: int
    """Samples in one step, at `arrays.RATE`."""
    span: int
    """Steps that `recap` looks back over."""

    def step(self, block: Array, count: int | None = None) -> list[Detection]:
        """Who talks now, after `block`: finite float32, (2, hop), left ear first, at any level.

        With `count` (1 to MOST_TALKERS), exactly that many come back, however faint.
        """

    def recap(self, count: int | None = None) -> list[Detection]:
        """Who talked in the last `span` steps, from all their evidence together. Changes no state."""

    def fade(self, kept: float) -> None:
        """The head has turned: keep only this share of what is remembered about directions."""

    def reset(self) -> None:
        """Forget everything heard."""
