"""What every layer agrees on about sampled sound."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

RATE = 16_000
"""Samples a second inside the package: heads, models and the simulator all work at this rate."""
