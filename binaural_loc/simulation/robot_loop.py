"""Close the loop without ROS: a simulated robot's ears drive its neck."""

from collections.abc import Iterator
from dataclasses import dataclass

from binaural_loc.arrays import RATE, Array
from binaural_loc.attention.guard import Goal
from binaural_loc.attention.turner import Command, HeadTurner
from binaural_loc.audio.pcm import Pcm
from binaural_loc.localizer import Localizer
from binaural_loc.settings import PoseSettings, TurnSettings
from binaural_loc.simulation.robot import Robot
from binaural_loc.stamped import StampedLocalizer
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.updates import Update

PERIOD_S = 0.05


@dataclass(frozen=True)
class LoopStep:
    time_s: float
    heading: float
    """Where the head truly points, in radians, counting whole turns."""
    orientation: Array
    updates: list[Update]
    command: Command


def run_loop(
    robot: Robot, localizer: Localizer, seconds: float, settings: TurnSettings | None = None
) -> Iterator[LoopStep]:
    """The robot has a base, and a pan joint with a trajectory controller and joint states.

    With `settings.open_loop`, the joint is a servo that takes positions, and nothing measures it.
    """
    settings = settings or TurnSettings()
    localizer.reset(RATE)
    pose = HeadPose(PoseSettings(pan_joint="pan"))
    stamped = StampedLocalizer(localizer, pose)
    turner = HeadTurner(
        settings, pose, can_pan=True, can_tilt=False, can_turn_base=True, takes_goals=not settings.open_loop
    )
    turner.step(robot.time_s)
    for _ in range(round(seconds / PERIOD_S)):
        stamp_s, samples = robot.time_s, robot.listen(PERIOD_S)
        if not settings.open_loop:
            pose.add_joint_state(robot.time_s, ["pan"], [robot.pan])
        updates = stamped.hear(Pcm(samples, RATE), stamp_s, "ears")
        for update in updates:
            turner.hear(update.time_s, "ears", update.sources)
        command = turner.step(robot.time_s)
        robot.drive(command.base_speed)
        if settings.open_loop:
            robot.follow(Goal(command.pan, command.tilt, 0.0))
        elif command.goal:
            robot.follow(command.goal)
        yield LoopStep(robot.time_s, robot.base_heading + robot.pan, robot.orientation, updates, command)
