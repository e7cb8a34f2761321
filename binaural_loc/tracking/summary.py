"""One answer for a whole recording, from its updates, in constant memory."""

import math
from dataclasses import replace

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import from_lateral_polar, mirrored, to_azimuth_elevation
from binaural_loc.models.decode import likeliest_polar
from binaural_loc.tracking.measurement import Measurement
from binaural_loc.tracking.rotations import angle_apart
from binaural_loc.updates import Detection, Source, Talker, Update

MOST_TALKERS_KEPT = 32
STILL = math.radians(5)
"""A head that has turned less than this hears a talker from one direction throughout."""
AVERAGED_S = 3.0
"""About this much of a talker's latest speech decides their direction."""
FAINT_SHARE, ENOUGH_S = 0.2, 2.0
"""A talker is left out who was heard for less than this share of the strongest one's time, and for less than this."""


class _History:
    """What one talker's reports add up to."""

    def __init__(self, talker: Talker) -> None:
        self.heard_s = self._weight = 0.0
        self._first = self._last = talker
        self._mean: Detection | None = None
        self._has_turned = False

    def add(self, talker: Talker, seconds: float) -> None:
        self._last, self.heard_s = talker, self.heard_s + seconds * talker.source.confidence
        self._has_turned = self._has_turned or angle_apart(self._first.orientation, talker.orientation) > STILL
        if self._has_turned or not (new := talker.detection):
            return
        old, weight = self._mean or new, new.confidence**2 + 1e-9
        self._weight = self._weight * math.exp(-seconds / AVERAGED_S) + weight
        share = weight / self._weight
        self._mean = Detection(
            lateral=old.lateral + share * (new.lateral - old.lateral),
            lateral_std=old.lateral_std + share * (new.lateral_std - old.lateral_std),
            polar=new.polar,
            polar_probability=old.polar_probability + share * (new.polar_probability - old.polar_probability),
            knows_elevation=new.knows_elevation,
            confidence=old.confidence + share * (new.confidence - old.confidence),
            freshness=new.freshness,
        )

    def source(self, orientation: Array) -> Source:
        """After a turn, the track's last word is best, since it has told front from back."""
        source, mean = self._last.source, self._mean
        if mean and not self._has_turned:
            polar = likeliest_polar(mean.polar_probability, mean.knows_elevation)
            source = as_source(source.id, replace(mean, polar=polar))
        is_still = np.array_equal(orientation, self._last.orientation)
        return source if is_still else _rotated(source, orientation.T @ self._last.orientation)


class Summary:
    """Talkers are those of the updates, under the same ids."""

    def __init__(self, period_s: float) -> None:
        self._period_s, self._head_kind = period_s, ""
        self._histories: dict[int, _History] = {}
        self._first: Array | None = None
        self._orientation: Array = np.eye(3)
        self.has_turned = False

    def add(self, update: Update) -> None:
        if update.head_kind != self._head_kind:
            self._head_kind, self._histories = update.head_kind, {}
        self._orientation = update.orientation
        self._first = update.orientation if self._first is None else self._first
        self.has_turned = self.has_turned or angle_apart(self._first, update.orientation) > STILL
        reported, histories = {source.id for source in update.sources}, self._histories
        for talker in (one for one in update.talkers if one.id in reported):
            if talker.id not in histories:
                if len(histories) == MOST_TALKERS_KEPT:
                    del histories[min(histories, key=lambda identity: histories[identity].heard_s)]
                histories[talker.id] = _History(talker)
            histories[talker.id].add(talker, self._period_s)

    def sources(self, count: int | None) -> list[Source]:
        """Those heard longest first, as seen from the head's last orientation. With `count`, however faint."""
        histories = sorted(self._histories.values(), key=lambda one: -one.heard_s)
        least_s = 0.0 if count or not histories else min(FAINT_SHARE * histories[0].heard_s, ENOUGH_S)
        return [one.source(self._orientation) for one in histories[:count] if one.heard_s >= least_s]


def as_source(identity: int, detection: Detection) -> Source:
    """A detection's own likeliest direction, with nothing added from motion."""
    azimuth, elevation = np.degrees(to_azimuth_elevation(from_lateral_polar(detection.lateral, detection.polar)))
    side = Measurement(detection, np.eye(3).tolist(), 0.0).side(math.cos(detection.polar) > 0)
    return Source(
        id=identity,
        azimuth_deg=float(azimuth),
        elevation_deg=float(elevation) if detection.knows_elevation else None,
        confidence=float(detection.confidence),
        front_probability=detection.front_probability,
        azimuth_std_deg=math.degrees(side.azimuth_std),
        elevation_std_deg=math.degrees(side.elevation_std) if detection.knows_elevation else None,
    )


def _rotated(source: Source, rotation: Array) -> Source:
    direction, mirror = rotation @ source.direction, rotation @ mirrored(source.direction)
    azimuth, elevation = np.degrees(to_azimuth_elevation(direction)).tolist()
    other_side = min(source.front_probability, 1 - source.front_probability)
    return replace(
        source,
        azimuth_deg=azimuth,
        elevation_deg=None if source.elevation_deg is None else elevation,
        front_probability=float((1 - other_side) * (direction[0] > 0) + other_side * (mirror[0] > 0)),
    )
