"""Animate the simulated robot among the bundled voices.

python benchmarks/closed_loop_picture.py docs/pictures/turning.gif
"""

import argparse
import io
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Wedge
from PIL import Image

from binaural_loc import Localizer
from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import wrap
from binaural_loc.simulation.robot import Robot
from binaural_loc.simulation.robot_demo import demo_robot
from binaural_loc.simulation.robot_loop import PERIOD_S, LoopStep, run_loop

HEAD = "pair:0.15"
HEARD, TALKING, SILENT, INK = "#1a6fb5", "#e8821e", "#d0d0d0", "#333333"
EVERY = 2


def point(azimuth: float, radius: float) -> Array:
    """On the page, where straight ahead at the start is up."""
    return np.array([-radius * np.sin(azimuth), radius * np.cos(azimuth)])


def is_talking(sound: Array, time_s: float) -> bool:
    return bool(sound[max(round(time_s * RATE) - 800, 0) : round(time_s * RATE)].any())


def places(moment: LoopStep) -> list[tuple[float, float, float]]:
    """Azimuth in the room, its standard deviation in degrees, and probability: of each report and its mirror image."""
    found = []
    for source in (source for update in moment.updates for source in update.sources):
        azimuth, sureness = np.radians(source.azimuth_deg), max(source.front_probability, 1 - source.front_probability)
        for place, probability in ((azimuth, sureness), (np.pi - azimuth, 1 - sureness)):
            found.append((moment.heading + place, source.azimuth_std_deg, probability))
    return found


def draw_room(axes: Axes, robot: Robot, moment: LoopStep) -> None:
    for azimuth, std_deg, probability in places(moment):
        middle = 90 + np.degrees(azimuth)
        axes.add_patch(
            Wedge((0, 0), 1.0, middle - 2 * std_deg, middle + 2 * std_deg, fc=HEARD, alpha=0.8 * probability)
        )
    for emitter in robot.emitters:
        colour = TALKING if is_talking(emitter.sound, moment.time_s) else SILENT
        axes.add_patch(Circle(tuple(point(emitter.azimuth, 1.15)), 0.11, fc=colour))
    nose = [point(moment.heading + turn, radius) for turn, radius in ((0, 0.34), (0.5, 0.18), (-0.5, 0.18))]
    axes.add_patch(Polygon(nose, fc=INK))
    axes.add_patch(Circle((0, 0), 0.2, fc="white", ec=INK, lw=2))
    for side in (-1, 1):
        axes.add_patch(Circle(tuple(point(moment.heading + side * np.pi / 2, 0.21)), 0.05, fc=INK))
    axes.set(xlim=(-1.3, 1.3), ylim=(-1.3, 1.3), aspect="equal", title="Two bare microphones, from above")
    axes.axis("off")


def draw_history(axes: Axes, robot: Robot, moments: list[LoopStep], seconds: float) -> None:
    times = np.array([moment.time_s for moment in moments])
    for index, emitter in enumerate(robot.emitters):
        truth = [np.degrees(emitter.azimuth) if is_talking(emitter.sound, time) else np.nan for time in times]
        axes.plot(times, truth, color=TALKING, lw=9, alpha=0.5, label=None if index else "who talks")
    heard = np.array([(moment.time_s, *place) for moment in moments for place in places(moment)] or [(0, 0, 0, 0)])
    axes.scatter(
        heard[:, 0],
        np.degrees(wrap(heard[:, 1] + 0.3) - 0.3),
        9,
        [to_rgba(HEARD, alpha) for alpha in heard[:, 3]],
        lw=0,
        zorder=3,
    )
    axes.plot([], [], ".", color=HEARD, label="what is heard")
    axes.plot(times, np.degrees([moment.heading for moment in moments]), color=INK, label="where the head points")
    axes.set(xlim=(0, seconds), ylim=(-200, 160), yticks=range(-180, 91, 90), xlabel="seconds", ylabel="azimuth")
    axes.legend(loc="upper right", frameon=False)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output

    robot = demo_robot(HEAD)
    seconds = len(robot.emitters[0].sound) / RATE
    moments = list(run_loop(robot, Localizer(RATE, head=HEAD), seconds))
    frames = []
    for count in range(EVERY, len(moments), EVERY):
        figure = Figure((9, 3.4), dpi=90, layout="constrained")
        draw_room(figure.add_subplot(1, 5, (1, 2)), robot, moments[count - 1])
        draw_history(figure.add_subplot(1, 5, (3, 5)), robot, moments[:count], seconds)
        figure.savefig(buffer := io.BytesIO(), format="png")
        frames.append(Image.open(buffer).convert("RGB"))
    # The finished picture comes first, for viewers that show one frame. One palette keeps the file small.
    palette = frames[-1].quantize(128)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in [frames[-1], *frames])
    durations_ms = [1500] + [round(1000 * EVERY * PERIOD_S)] * len(rest)
    first.save(output, save_all=True, append_images=rest, duration=durations_ms, loop=0)


if __name__ == "__main__":
    main()
