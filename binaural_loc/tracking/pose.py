"""Where the head points at any recent time, from the best source that the robot has."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.geometry import wrap
from binaural_loc.settings import PoseSettings
from binaural_loc.tracking.rotations import from_pan_tilt
from binaural_loc.tracking.timeline import JUMP_BACK_S, KEPT_S, Timeline
from binaural_loc.tracking.transforms import TransformTree

COMMANDED = ("pan", "tilt", "base_heading")
"""The names in a `JointState` on commanded_angles."""
STOPPED_S = 2.0
"""Transforms or joint states that are this much older than the audio have stopped, or are on another clock."""
_MOST_RADIANS, _MOST_NAMES = 1000.0, 30


class PoseSource(Enum):
    TRANSFORMS = "transforms"
    JOINT_STATES = "joint states"
    COMMANDS = "the commanded angles"
    NOTHING = "nothing"


@dataclass(frozen=True)
class FixedFrame:
    """A frame to track in, and the head's orientation in it. Two are equal if directions carry over between them."""

    source: PoseSource
    name: str
    """The frame's id, where transforms give it one."""
    orientation_at: Callable[[float], Array] = field(compare=False)
    """The rotation from the head's frame to this one, at a time."""
    newest_s: float = field(default=math.inf, compare=False)
    """Until when the orientation has been measured."""

    def __str__(self) -> str:
        if self.source is PoseSource.NOTHING:
            return "tracking in the head's frame"
        frame = f"the frame {self.name!r}" if self.name else "the body's frame"
        return f"tracking in {frame}, by {self.source.value}"


HEADS_FRAME = FixedFrame(PoseSource.NOTHING, "", lambda _: np.eye(3))


class HeadPose:
    """Transforms come first, then joint states, then commanded angles. Angles are radians, signed by REP-103."""

    def __init__(self, settings: PoseSettings | None = None) -> None:
        self.settings = settings or PoseSettings()
        self.transforms = TransformTree()
        self.pans, self.tilts = Timeline(), Timeline()
        """The measured angles."""
        self.has_joint_states = False
        self._commands = Timeline()
        self._joint_names: set[str] = set()

    def receive(self, topic: str, message: Any, now_s: float = 0.0) -> None:
        """Take a message, from rclpy or from a bag, of the topic tf, tf_static, joint_states or commanded_angles.

        `now_s` is the time of joint states that carry no stamp.
        """
        if topic in ("tf", "tf_static"):
            self.transforms.add(message.transforms, topic == "tf_static")
        elif topic == "joint_states":
            self.add_joint_state(stamp_seconds(message.header.stamp) or now_s, message.name, message.position)
        elif tuple(message.name) == COMMANDED and len(message.position) == len(COMMANDED):
            self.add_command(stamp_seconds(message.header.stamp), *message.position)

    def add_joint_state(self, time_s: float, names: Sequence[str], positions: Sequence[float]) -> None:
        """Take the joints as the robot reports them, in its own signs."""
        self.has_joint_states = True
        if len(self._joint_names) < _MOST_NAMES:
            self._joint_names.update(names)
        for name, position in zip(names, positions, strict=False):
            if name and name in (self.settings.pan_joint, self.settings.tilt_joint) and abs(position) < _MOST_RADIANS:
                pan, tilt = self.joint_positions(position, position)
                timeline, angle = (self.pans, pan) if name == self.settings.pan_joint else (self.tilts, tilt)
                if timeline and abs(time_s - timeline.newest_s) < JUMP_BACK_S:  # A continuous joint may wrap round.
                    angle = timeline.newest[0] + float(wrap(angle - timeline.newest[0]))
                timeline.add(time_s, [angle])

    def add_command(self, time_s: float, pan: float, tilt: float, base_heading: float) -> None:
        """Take the angles that were commanded, and how far the base has been told to turn so far."""
        self._commands.add(time_s + self.settings.command_delay_s, [pan, tilt, base_heading])

    def joint_positions(self, pan: float, tilt: float) -> tuple[float, float]:
        """Angles in the robot's own signs from REP-103's, or the other way round."""
        return -pan if self.settings.pan_is_reversed else pan, -tilt if self.settings.tilt_is_reversed else tilt

    def angles_at(self, time_s: float) -> tuple[float, float, float]:
        """Pan, tilt and the base's commanded heading. Pan and tilt are measured, or else commanded, or else 0."""
        pan, tilt, base_heading = self._commands.at(time_s) if self._commands else (0.0, 0.0, 0.0)
        return (
            self.pans.at(time_s)[0] if _reaches(self.pans, time_s) else pan,
            self.tilts.at(time_s)[0] if _reaches(self.tilts, time_s) else tilt,
            base_heading,
        )

    def measured_until(self, time_s: float) -> float:
        """This time or, if joint states are a little late, that of the newest pan angle."""
        return min(time_s, self.pans.newest_s) if _reaches(self.pans, time_s) else time_s

    def fixed_frame(self, frame: str, time_s: float) -> FixedFrame:
        """The best account there is, at about this time, of how `frame`, the ears' frame, moves."""
        chain = self.transforms.chain(frame, self.settings.fixed_frame)
        if _is_current(chain.newest_s, time_s):
            return FixedFrame(PoseSource.TRANSFORMS, chain.fixed_frame, chain.at, chain.newest_s)
        if _reaches(self.pans, time_s):
            return FixedFrame(PoseSource.JOINT_STATES, "", self._by_angles, self.pans.newest_s)
        if _reaches(self._commands, time_s):
            return FixedFrame(PoseSource.COMMANDS, "", self._by_angles)
        return HEADS_FRAME

    def unused_motion(self, frame: str, time_s: float) -> str | None:
        """Why motion that the robot reports is left out of `fixed_frame`, if any is: the cause, then the cure."""
        chain, joint = self.transforms.chain(frame, self.settings.fixed_frame), self.settings.pan_joint
        other_clock = (
            "have stopped, or are stamped by another clock than the audio, so the head's motion is not taken from "
            "them: check their publisher, and stamp both by one clock"
        )
        if _is_current(chain.newest_s, time_s):
            return None
        if chain.newest_s < math.inf:
            return f"the transforms {other_clock}"
        if self.pans:
            return None if _reaches(self.pans, time_s) else f"the joint states {other_clock}"
        names = ", ".join(sorted(self._joint_names)[:_MOST_NAMES])
        if joint and self.has_joint_states:
            return f"the joint states give no position of {joint!r}, so its motion is unknown: choose from {names}"
        if self.transforms.moves_apart_from(frame):
            return f"no transform joins the ears' frame {frame!r} to those that move: name the right one as frame_id"
        if self.has_joint_states and not self.transforms.has_parent(frame):
            return "the joint states are not used: if the head turns, name its joint as pan_joint (--pan-joint)"
        return None

    def _by_angles(self, time_s: float) -> Array:
        pan, tilt, base_heading = self.angles_at(time_s)
        return from_pan_tilt(base_heading + pan, tilt)


def _reaches(timeline: Timeline, time_s: float) -> bool:
    return bool(timeline) and _is_current(timeline.newest_s, time_s)


def _is_current(newest_s: float, time_s: float) -> bool:
    return -STOPPED_S < newest_s - time_s < KEPT_S
