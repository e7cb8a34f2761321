"""Lead a person round a head that stands still. The audio keeps the time, so nobody has to reach a keyboard."""

from collections.abc import Callable, Iterable, Iterator

from binaural_loc.audio.chunks import Chunk
from binaural_loc.io.devices import Microphone
from binaural_loc.io.tables import Row

Prompt = tuple[float, str]
"""When to say something, in seconds of audio, and what."""


def round_the_head(positions: int, move_s: float, talk_s: float) -> tuple[list[Row], list[Prompt]]:
    """Where the talker will be, and what to tell them."""
    rows, prompts = [], []
    for number in range(positions):
        azimuth_deg, start_s = 180 - (180 - 360 * number / positions) % 360, number * (move_s + talk_s)
        rows.append(Row(start_s + move_s, start_s + move_s + talk_s, azimuth_deg))
        prompts += [(start_s, f"{number + 1} of {positions}: go {_place(azimuth_deg)}"), (rows[-1].start_s, "  Talk.")]
    return rows, [*prompts, (rows[-1].end_s, "Thank you.")]


def _place(azimuth_deg: float) -> str:
    if azimuth_deg in (0, 180):
        return "straight behind the robot." if azimuth_deg else "straight in front of the robot."
    return f"to {abs(azimuth_deg):.0f} degrees on the robot's own {'left' if azimuth_deg > 0 else 'right'}."


def prompted(
    microphone: Microphone, prompts: Iterable[Prompt], say: Callable[[str], object]
) -> Iterator[tuple[str, Chunk]]:
    """The microphone as if it were a bag, until the last prompt."""
    chunks, first_s, time_s = iter(microphone), None, 0.0
    for due_s, text in prompts:
        while time_s < due_s:
            chunk = next(chunks)
            first_s = chunk.stamp_s if first_s is None else first_s
            time_s = chunk.end_s - first_s
            yield "audio", Chunk(chunk.pcm, chunk.stamp_s - first_s)
        say(text)
