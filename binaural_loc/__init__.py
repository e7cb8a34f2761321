"""Hear where people talk, with two microphones."""

from pkgutil import extend_path
from typing import TYPE_CHECKING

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
