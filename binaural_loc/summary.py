"""Pool a model's recaps into one answer for a whole recording, in constant memory."""

import math
from dataclasses import replace

import numpy as np

from binaural_loc.geometry import POLARS, from_lateral_polar, to_azimuth_elevation, wrap
from binaural_loc.models.base import Detection
from binaural_loc.tracking.bearing import Bearing
from binaural_loc.updates import Source

MOST_PLACES = 32
SAME_PLACE = math.radians(9)
"""Detections this near in lateral angle are one talker, unless they were heard together."""
FAINT_SHARE, SURE_S = 0.2, 2.0
"""A talker is left out who was heard for less than this share of the strongest one's time, and for less than this."""


class _Place:
    """The detections of one talker, each weighed by its confidence and by the time it covers."""

    def __init__(self, detection: Detection, seconds: float, weight: float) -> None:
        self.mean, self.seconds, self.weight = detection, seconds, weight

    def add(self, detection: Detection, seconds: float, weight: float) -> None:
        old = self.mean
        self.seconds += seconds
        self.weight += weight
        share = weight / self.weight
        probability = old.polar_probability + share * (detection.polar_probability - old.polar_probability)
        # Average the two polar angles where they agree; otherwise keep the one that the pooled evidence prefers.
        gap = float(wrap(detection.polar - old.polar))
        polar = old.polar + share * gap
        if abs(gap) > math.radians(20):
            polar = max(old.polar, detection.polar, key=lambda at: float(probability @ (np.cos(POLARS - at) > 0.9)))
        self.mean = replace(
            old,
            lateral=old.lateral + share * (detection.lateral - old.lateral),
            lateral_std=old.lateral_std + share * (detection.lateral_std - old.lateral_std),
            polar=polar,
            polar_probability=probability,
            confidence=old.confidence + share * (detection.confidence - old.confidence),
        )


class Summary:
    def __init__(self) -> None:
        self._places: list[_Place] = []

    def add(self, recap: list[Detection], seconds: float) -> None:
        free, weight = list(self._places), seconds
        for detection in recap:
            weight = min(weight, seconds * max(detection.confidence, 1e-9))  # The model's own order holds.
            near = [place for place in free if abs(place.mean.lateral - detection.lateral) <= SAME_PLACE]
            if near:
                place = max(near, key=lambda place: place.weight)
                place.add(detection, seconds, weight)
                free.remove(place)
            else:
                self._places.append(_Place(detection, seconds, weight))
        self._places = sorted(self._places, key=lambda place: -place.weight)[:MOST_PLACES]

    def sources(self, count: int | None) -> list[Source]:
        longest_s = max((place.seconds for place in self._places), default=0.0)
        heard = [place for place in self._places if place.seconds >= min(FAINT_SHARE * longest_s, SURE_S)]
        kept = self._places[:count] if count else heard
        return [_source(identity, place.mean) for identity, place in enumerate(kept, 1)]


def _source(identity: int, detection: Detection) -> Source:
    azimuth, elevation = np.degrees(to_azimuth_elevation(from_lateral_polar(detection.lateral, detection.polar)))
    bearing = Bearing(detection, np.eye(3), 0.0)
    side = bearing.front if math.cos(detection.polar) > 0 else bearing.back
    return Source(
        id=identity,
        azimuth_deg=float(azimuth),
        elevation_deg=float(elevation) if detection.knows_elevation else None,
        confidence=float(detection.confidence),
        front_probability=detection.front_probability,
        azimuth_std_deg=math.degrees(side.azimuth_std),
        elevation_std_deg=math.degrees(side.elevation_std) if detection.knows_elevation else None,
    )
