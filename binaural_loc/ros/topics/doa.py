"""The core's sources as `Doa` messages, and back."""

import math
from collections.abc import Iterable

from geometry_msgs.msg import Vector3
from std_msgs.msg import Header

from binaural_loc.msg import Doa, DoaArray
from binaural_loc.updates import Source


def to_message(header: Header, sources: Iterable[Source]) -> DoaArray:
    return DoaArray(header=header, sources=[_to_doa(source) for source in sources])


def to_sources(message: DoaArray) -> tuple[Source, ...]:
    return tuple(_to_source(doa) for doa in message.sources)


def _to_doa(source: Source) -> Doa:
    # rclpy aborts the process on anything but a Python float in a float field.
    x, y, z = source.direction.tolist()
    return Doa(
        id=int(source.id),
        azimuth=math.radians(source.azimuth_deg),
        elevation=math.radians(source.elevation_deg or 0.0),
        direction=Vector3(x=x, y=y, z=z),
        confidence=float(source.confidence),
        front_probability=float(source.front_probability),
        azimuth_std=math.radians(source.azimuth_std_deg),
        elevation_std=math.inf if source.elevation_std_deg is None else math.radians(source.elevation_std_deg),
    )


def _to_source(doa: Doa) -> Source:
    knows_elevation = math.isfinite(doa.elevation_std)
    return Source(
        id=doa.id,
        azimuth_deg=math.degrees(doa.azimuth),
        elevation_deg=math.degrees(doa.elevation) if knows_elevation else None,
        confidence=doa.confidence,
        front_probability=doa.front_probability,
        azimuth_std_deg=math.degrees(doa.azimuth_std),
        elevation_std_deg=math.degrees(doa.elevation_std) if knows_elevation else None,
    )
