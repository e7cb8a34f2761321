"""Talkers as RViz draws them: an arrow, a label, a patch of uncertainty, and the mirror image while in doubt."""

import colorsys
from collections.abc import Iterable, Iterator

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from binaural_loc.arrays import Array
from binaural_loc.geometry import from_azimuth_elevation, mirrored
from binaural_loc.updates import Source

_LIFETIME = Duration(nanosec=300_000_000)
_GOLDEN_RATIO = 0.618
_ROUND = np.linspace(0, 2 * np.pi, 17)


def to_markers(frame: str, sources: Iterable[Source], distance_m: float) -> MarkerArray:
    """Markers that expire by themselves, so that a stale direction never looks current.

    They have no stamp, which means the newest transform. RViz hides a marker that is newer than /tf.
    """
    header = Header(frame_id=frame)
    return MarkerArray(markers=[marker for source in sources for marker in _markers(header, source, distance_m)])


def scene_markers(frame: str, places: Iterable[Array]) -> MarkerArray:
    """The truth of a simulation, in the ears' frame: a head with a nose, and a ball wherever a sound comes from."""
    balls = [(np.zeros(3), 0.22), (np.array([0.12, 0, 0]), 0.08), *((place, 0.14) for place in places)]
    header, markers = Header(frame_id=frame), []
    for number, (place, size) in enumerate(balls):
        marker = Marker(header=header, ns="truth", id=number, type=Marker.SPHERE, lifetime=_LIFETIME)
        marker.pose.position, marker.scale = _point(place), Vector3(x=size, y=size, z=size)
        marker.color = ColorRGBA(r=0.9, g=0.9, b=0.9, a=0.9)
        markers.append(marker)
    return MarkerArray(markers=markers)


def _point(place: Array) -> Point:
    x, y, z = place.tolist()
    return Point(x=x, y=y, z=z)


def _markers(header: Header, source: Source, distance_m: float) -> Iterator[Marker]:
    red, green, blue = colorsys.hsv_to_rgb(source.id * _GOLDEN_RATIO % 1, 0.65, 1.0)

    def marker(namespace: str, shape: int, size: Vector3, opacity: float, points: Array | None = None) -> Marker:
        made = Marker(header=header, ns=namespace, id=int(source.id), type=shape, scale=size, lifetime=_LIFETIME)
        made.color = ColorRGBA(r=red, g=green, b=blue, a=float(opacity))
        if points is not None:
            made.points = [_point(place) for place in distance_m * points]
        return made

    arrow = np.stack([np.zeros(3), source.direction])
    shaft = Vector3(x=0.03, y=0.08, z=0.12)
    yield marker("direction", Marker.ARROW, shaft, 0.5 + 0.5 * source.confidence, arrow)
    yield marker("uncertainty", Marker.LINE_STRIP, Vector3(x=0.015), 0.9, _two_sigmas(source))

    label = marker("id", Marker.TEXT_VIEW_FACING, Vector3(z=0.18), 1.0)
    label.pose.position, label.text = _point((distance_m + 0.25) * source.direction), str(source.id)
    yield label

    if source.has_likely_mirror:
        other_side = min(source.front_probability, 1 - source.front_probability)
        yield marker("mirror", Marker.ARROW, shaft, other_side, mirrored(arrow))


def _two_sigmas(source: Source) -> Array:
    """An outline two standard deviations out. It is a level arc where the elevation is unknown."""
    azimuth = source.azimuth_deg + min(2 * source.azimuth_std_deg, 180) * np.cos(_ROUND)
    elevation = (source.elevation_deg or 0.0) + min(2 * (source.elevation_std_deg or 0.0), 90) * np.sin(_ROUND)
    return from_azimuth_elevation(np.radians(azimuth), np.radians(elevation.clip(-90, 90)))
