"""What every layer agrees on about sampled sound."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = "np.ndarray[Any, np.dtype[Any]]"

RATE = 16_000
"""Samples a second inside the package: heads, models and the simulator all work at this rate."""
