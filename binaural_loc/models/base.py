"""What every model takes and gives."""

from typing import Protocol

from binaural_loc.arrays import Array
from binaural_loc.updates import Detection

MOST_TALKERS = 4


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
