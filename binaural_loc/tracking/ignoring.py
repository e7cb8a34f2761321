"""Directions that are never talkers."""

import math

from binaural_loc.arrays import Array
from binaural_loc.geometry import wrap
from binaural_loc.settings import LocalizerSettings
from binaural_loc.tracking.rotations import heading
from binaural_loc.updates import Source


def is_ignored(source: Source, orientation: Array, settings: LocalizerSettings) -> bool:
    if not (settings.ignore_azimuths_deg or settings.ignore_fixed_azimuths_deg):
        return False
    heading_deg = math.degrees(heading(orientation))
    ignored = [*settings.ignore_azimuths_deg, *(fixed - heading_deg for fixed in settings.ignore_fixed_azimuths_deg)]
    places = [source.azimuth_deg]
    if source.has_likely_mirror:
        places.append(180 - source.azimuth_deg)
    gaps = wrap([math.radians(place - azimuth) for place in places for azimuth in ignored])
    return bool(abs(gaps).min() <= math.radians(settings.ignore_within_deg))
