"""Orientations from `/tf` and `/tf_static`. Messages from rclpy and from a bag are read alike."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.tracking.rotations import from_quaternion
from binaural_loc.tracking.timeline import Timeline

MANY_FRAMES, GONE_S = 100, 60.0


@dataclass
class _Link:
    parent: str
    fixed: Array | None = None
    quaternions: Timeline = field(default_factory=Timeline)

    def at(self, time_s: float) -> Array:
        return from_quaternion(self.quaternions.at(time_s)) if self.fixed is None else self.fixed


@dataclass(frozen=True)
class Chain:
    """The links from one frame up to a common ancestor, and down from there to `fixed_frame`."""

    fixed_frame: str
    up: list[_Link]
    down: list[_Link]

    @property
    def newest_s(self) -> float:
        """Until when every link is known. Infinite if none of them moves."""
        return min((link.quaternions.newest_s for link in self.up + self.down if link.fixed is None), default=math.inf)

    def at(self, time_s: float) -> Array:
        """The rotation from the first frame to the fixed one."""
        rotation: Array = np.eye(3)
        for link in self.up:
            rotation = link.at(time_s) @ rotation
        for link in self.down:
            rotation = link.at(time_s).T @ rotation
        return rotation


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, transforms: Iterable[Any], is_static: bool) -> None:
        """Take the `transforms` of a `TFMessage`. Those that are no rotation are dropped."""
        for stamped in transforms:
            parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
            rotation = stamped.transform.rotation
            quaternion = [rotation.x, rotation.y, rotation.z, rotation.w]
            time_s = stamp_seconds(stamped.header.stamp)
            if not 0.5 < math.hypot(*quaternion) < 2:
                continue
            if is_static:
                self._links[child] = _Link(parent, from_quaternion(quaternion))
                continue
            link = self._links.get(child)
            if link is None or link.parent != parent or link.fixed is not None:
                self._prune(time_s)
                link = self._links[child] = _Link(parent)
            # q and -q are one rotation. Interpolation needs the one nearer to the last.
            if link.quaternions and math.dist(quaternion, link.quaternions.newest) > math.sqrt(2):
                quaternion = [-part for part in quaternion]
            link.quaternions.add(time_s, quaternion)

    def chain(self, frame: str, fixed_frame: str) -> Chain:
        """The way from `frame` to `fixed_frame` or, if there is none, to the root of its tree."""
        up, down = self._ancestry(frame), self._ancestry(fixed_frame)
        if up[-1] != down[-1]:
            down = up[-1:]
        fixed_frame = down[0]
        while up and down and up[-1] == down[-1]:
            del up[-1], down[-1]
        return Chain(fixed_frame, [self._links[name] for name in up], [self._links[name] for name in reversed(down)])

    def has_parent(self, frame: str) -> bool:
        return frame.lstrip("/") in self._links

    def moves_apart_from(self, frame: str) -> bool:
        """Whether `frame` is missing from a tree in which something moves."""
        is_placed, frame = self.has_parent(frame), frame.lstrip("/")
        moving = (child for child, link in self._links.items() if link.fixed is None)
        return not is_placed and any(self._ancestry(child)[-1] != frame for child in moving)

    def _prune(self, time_s: float) -> None:
        """Frames come and go, one for each talker or object seen. Drop the leaves that have gone."""
        parents = {link.parent for link in self._links.values()}
        if len(self._links) >= MANY_FRAMES:
            self._links = {
                child: link
                for child, link in self._links.items()
                if child in parents or not link.quaternions or abs(time_s - link.quaternions.newest_s) < GONE_S
            }

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame.lstrip("/")]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames
