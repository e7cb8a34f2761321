"""Where the head points at any recent time, from the best source that the robot has."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.geometry import wrap
from binaural_loc.settings import PoseSettings
from binaural_loc.tracking.rotations import from_pan_tilt
from binaural_loc.tracking.timeline import Timeline
from binaural_loc.tracking.transforms import TransformTree, stamp_seconds

COMMANDED = ("pan", "tilt", "base_heading")
"""The names in a `JointState` on commanded_angles."""


@dataclass(frozen=True)
class Reference:
    """The head's orientation in one fixed frame."""

    description: str
    """One line for the log. It changes exactly when the fixed frame does."""
    orientation_at: Callable[[float], Array]
    """The rotation from the head's frame to the fixed one, at a time."""
    newest_s: float = math.inf
    """Until when the orientation has been measured."""


class HeadPose:
    """Transforms come first, then joint states, then commanded angles. Angles are radians, signed by REP-103."""

    def __init__(self, settings: PoseSettings | None = None) -> None:
        self.settings = settings or PoseSettings()
        self._tree = TransformTree()
        self._pans, self._tilts, self._commands = Timeline(), Timeline(), Timeline()

    @property
    def joints_newest_s(self) -> float:
        """Until when the pan angle has been measured. Infinite if it never is."""
        return self._pans.newest_s if self._pans else math.inf

    def receive(self, topic: str, message: Any) -> None:
        """Take a message, from rclpy or from a bag, of the topic tf, tf_static, joint_states or commanded_angles."""
        if topic in ("tf", "tf_static"):
            self._tree.add(message.transforms, topic == "tf_static")
        elif topic == "joint_states":
            self.add_joint_state(stamp_seconds(message.header.stamp), message.name, message.position)
        elif tuple(message.name) == COMMANDED and len(message.position) == len(COMMANDED):
            self.add_command(stamp_seconds(message.header.stamp), *message.position)

    def add_joint_state(self, time_s: float, names: Sequence[str], positions: Sequence[float]) -> None:
        """Take the joints as the robot reports them, in its own signs."""
        for name, position in zip(names, positions, strict=False):
            if name and name in (self.settings.pan_joint, self.settings.tilt_joint) and math.isfinite(position):
                pan, tilt = self.joint_positions(position, position)
                timeline, angle = (self._pans, pan) if name == self.settings.pan_joint else (self._tilts, tilt)
                last = timeline.newest[0] if timeline else angle
                timeline.add(time_s, [last + float(wrap(angle - last))])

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
            self._pans.at(time_s)[0] if self._pans else pan,
            self._tilts.at(time_s)[0] if self._tilts else tilt,
            base_heading,
        )

    def reference(self, frame: str) -> Reference:
        """The best account there is now of how `frame`, the ears' frame, has moved."""
        chain = self._tree.chain(frame, self.settings.fixed_frame)
        if chain.newest_s < math.inf:
            return Reference(f"tracking in the frame {chain.fixed_frame!r}, by transforms", chain.at, chain.newest_s)
        if self._pans:
            return Reference("tracking in the body's frame, by joint states", self._by_angles, self._pans.newest_s)
        if self._commands:
            return Reference("tracking in the body's frame, by the commanded angles", self._by_angles)
        return Reference(
            f"tracking in the head's frame: no transform moves {frame!r}, and no joint angles arrive. "
            "If the head turns, publish either, and front will be told from back",
            lambda _: np.eye(3),
        )

    def _by_angles(self, time_s: float) -> Array:
        pan, tilt, base_heading = self.angles_at(time_s)
        return from_pan_tilt(base_heading + pan, tilt)
