"""Close the loop without ROS: a simulated robot's ears drive its neck."""

from collections.abc import Iterator
from dataclasses import dataclass

from binaural_loc.arrays import RATE, Array
from binaural_loc.attention.turner import Command, HeadTurner
from binaural_loc.audio.pcm import Pcm
from binaural_loc.localizer import Localizer
from binaural_loc.settings import TurnSettings
from binaural_loc.simulation.robot import Robot
from binaural_loc.stamped import StampedLocalizer
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.updates import Update

PERIOD_S = 0.05


@dataclass(frozen=True)
class Moment:
    time_s: float
    heading: float
    """Where the head truly points, in radians, counting whole turns."""
    orientation: Array
    updates: list[Update]
    command: Command


def run_loop(
    robot: Robot, localizer: Localizer, seconds: float, settings: TurnSettings | None = None
) -> Iterator[Moment]:
    """The robot has a pan joint and a base, and nothing measures them: only the commanded angles are known."""
    localizer.reset(RATE)
    pose = HeadPose()
    stamped = StampedLocalizer(localizer, pose)
    turner = HeadTurner(settings or TurnSettings(), pose, can_pan=True, can_tilt=False, can_turn_base=True)
    turner.step(robot.time_s)
    for _ in range(round(seconds / PERIOD_S)):
        stamp_s = robot.time_s
        updates = stamped.hear(Pcm(robot.listen(PERIOD_S), RATE), stamp_s, "ears")
        for update in updates:
            turner.hear(update.time_s, "ears", update.sources)
        command = turner.step(robot.time_s)
        robot.command(command.pan, command.tilt, command.base_speed)
        yield Moment(robot.time_s, robot.base_heading + robot.pan, robot.orientation, updates, command)
