"""Hear where people talk, with two microphones."""

import os
from pkgutil import extend_path
from typing import TYPE_CHECKING

# ONNX Runtime reports to its makers, and leaves a device id in the home folder, unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# In a ROS workspace the generated `binaural_loc.msg` lives in another folder.
__path__ = extend_path(__path__, __name__)
__all__ = ["Localizer"]

if TYPE_CHECKING:
    from binaural_loc.localizer import Localizer


def __getattr__(name: str) -> "type[Localizer]":
    """Import the core on first use, because every subscriber to `binaural_loc.msg` runs this file."""
    if name != "Localizer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from binaural_loc.localizer import Localizer

    return Localizer
