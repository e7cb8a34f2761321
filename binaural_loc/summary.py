"""One answer for a whole recording, in constant memory."""

import math
from dataclasses import replace

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import POLARS, from_lateral_polar, mirrored, to_azimuth_elevation, wrap
from binaural_loc.models.base import Detection
from binaural_loc.tracking.bearing import Bearing
from binaural_loc.updates import Source

MOST_PLACES = 32
STILL = math.radians(5)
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


class RecapSummary:
    """For a head that stays still: the model's recaps, pooled."""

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
        kept = _worth_reporting([place.seconds for place in self._places], count)
        return [_source(identity, self._places[index].mean) for identity, index in enumerate(kept, 1)]


class TrackSummary:
    """For a head that turns, whose recaps are smeared: where each track was last heard."""

    def __init__(self) -> None:
        self.has_turned = False
        self._first: Array | None = None
        self._heard: dict[int, tuple[float, Source, Array]] = {}

    def add(self, sources: list[Source], orientation: Array, seconds: float) -> None:
        self._first = orientation if self._first is None else self._first
        self.has_turned |= float(np.vdot(self._first, orientation)) < 1 + 2 * math.cos(STILL)
        for source in sources:
            before_s = self._heard[source.id][0] if source.id in self._heard else 0.0
            self._heard[source.id] = before_s + seconds, source, orientation
        while len(self._heard) > MOST_PLACES:
            del self._heard[min(self._heard, key=lambda identity: (self._heard[identity][0], identity))]

    def sources(self, count: int | None, orientation: Array) -> list[Source]:
        """As seen from a head that points this way."""
        heard = sorted(self._heard.values(), key=lambda one: -one[0])
        kept = [heard[index] for index in _worth_reporting([seconds for seconds, *_ in heard], count)]
        return [_turned(source, orientation.T @ then) for _, source, then in kept]


def _worth_reporting(seconds: list[float], count: int | None) -> list[int]:
    least_s = 0.0 if count else min(FAINT_SHARE * max(seconds, default=0.0), SURE_S)
    return [index for index, heard_s in enumerate(seconds) if heard_s >= least_s][:count]


def _turned(source: Source, rotation: Array) -> Source:
    direction, mirror = rotation @ source.direction, rotation @ mirrored(source.direction)
    azimuth, elevation = np.degrees(to_azimuth_elevation(direction)).tolist()
    doubt = min(source.front_probability, 1 - source.front_probability)
    return replace(
        source,
        azimuth_deg=azimuth,
        elevation_deg=None if source.elevation_deg is None else elevation,
        front_probability=float((1 - doubt) * (direction[0] > 0) + doubt * (mirror[0] > 0)),
    )


def _source(identity: int, detection: Detection) -> Source:
    azimuth, elevation = np.degrees(to_azimuth_elevation(from_lateral_polar(detection.lateral, detection.polar)))
    side = Bearing(detection, np.eye(3).tolist(), 0.0).side(math.cos(detection.polar) > 0)
    return Source(
        id=identity,
        azimuth_deg=float(azimuth),
        elevation_deg=float(elevation) if detection.knows_elevation else None,
        confidence=float(detection.confidence),
        front_probability=detection.front_probability,
        azimuth_std_deg=math.degrees(side.azimuth_std),
        elevation_std_deg=math.degrees(side.elevation_std) if detection.knows_elevation else None,
    )
