"""Run a localiser on a sound file, a bag or a device. Each starts a new stream and yields its updates."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from binaural_loc.arrays import RATE
from binaural_loc.audio.device import Microphone
from binaural_loc.audio.files import open_sound_file
from binaural_loc.audio.pcm import Pcm, decode, needs_info
from binaural_loc.audio.whole import read_whole
from binaural_loc.errors import InputError
from binaural_loc.localizer import Localizer
from binaural_loc.settings import PoseSettings
from binaural_loc.stamped import StampedLocalizer
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.tracking.transforms import stamp_seconds
from binaural_loc.updates import Update

_NO_AUDIO = "holds no audio: record it again"


@dataclass(frozen=True)
class Chunk:
    pcm: Pcm
    stamp_s: float
    frame: str

    @classmethod
    def of(cls, message: Any, info: Any, frame_id: str, last: "Chunk | None") -> "Chunk":
        """From an audio message. One without a stamp follows the last."""
        stamp_s = stamp_seconds(message.header.stamp) or (last.end_s if last else 0.0)
        return cls(decode(message, info), stamp_s, message.header.frame_id or frame_id)

    @property
    def end_s(self) -> float:
        return self.stamp_s + len(self.pcm.samples) / self.pcm.sample_rate


class Player:
    """Does with recorded messages what `localizer_node` does with live ones. Times are on the clock of the stamps."""

    def __init__(self, localizer: Localizer, settings: PoseSettings | None = None) -> None:
        localizer.reset()
        self._stamped, self._is_speaking = StampedLocalizer(localizer, HeadPose(settings)), False

    def take(self, role: str, item: Any) -> list[Update]:
        if role == "audio":
            return self._stamped.hear(item.pcm, item.stamp_s, item.frame, self._is_speaking)
        if role == "robot_speaking":
            self._is_speaking = item.data
        elif role != "truth":
            self._stamped.pose.receive(role, item)
        return []

    def finish(self) -> list[Update]:
        return self._stamped.finish()


def is_bag(path: str) -> bool:
    return Path(path).is_dir() or Path(path).suffix in (".mcap", ".db3", ".zstd")


def play_file(localizer: Localizer, path: str) -> Iterator[Update]:
    with open_sound_file(path) as (rate, chunks):
        localizer.reset(rate)
        for chunk in chunks:
            yield from localizer.process(chunk)
    if not localizer.time_s:
        raise InputError(_NO_AUDIO)


def play_with_ear_noise(localizer: Localizer, path: str, seed: int) -> Iterator[Update]:
    from binaural_loc.models.ear_noise import add_ear_noise  # Slow to import.

    channels = localizer.settings.channels
    with open_sound_file(path) as (rate, chunks):
        ears = read_whole(rate, chunks, channels)
    if ears is None:  # The noise would hide what is wrong with the channels.
        yield from play_file(localizer, path)
        return
    noisy = add_ear_noise(ears, np.random.default_rng(seed))
    localizer.reset(RATE)
    for piece in np.array_split(noisy, range(RATE, noisy.shape[1], RATE), 1):
        samples = np.zeros((piece.shape[1], max(channels) + 1), np.float32)
        samples[:, channels] = piece.T
        yield from localizer.process(samples)


def play_bag(
    localizer: Localizer,
    path: str,
    settings: PoseSettings | None = None,
    topic: str | None = None,
    frame_id: str = "",
    complain: Callable[[str], object] | None = None,
) -> Iterator[Update]:
    """Times count from the first audio. The other arguments are those of `heard_in_bag`."""
    player, start_s = Player(localizer, settings), None
    for role, item in heard_in_bag(path, topic, frame_id, complain):
        if role == "audio" and start_s is None:
            start_s = item.stamp_s
        yield from (replace(update, time_s=update.time_s - (start_s or 0)) for update in player.take(role, item))
    yield from (replace(update, time_s=update.time_s - (start_s or 0)) for update in player.finish())


def heard_in_bag(
    path: str, topic: str | None, frame_id: str, complain: Callable[[str], object] | None = None, truth_topic: str = ""
) -> Iterator[tuple[str, Any]]:
    """As `read_bag`, but with the audio as chunks. `frame_id` is the ears' frame, for audio that names none."""
    from binaural_loc.audio.bags import read_bag  # Slow to import, and only bags need it.

    info, chunk = None, None
    for role, message in read_bag(path, topic, complain, truth_topic):
        if role == "audio_info":
            info = message
        elif role != "audio":
            yield role, message
        elif needs_info(message) and info is None:
            raise InputError("does not say what format its audio has: record the topic audio_info as well")
        else:
            yield role, (chunk := Chunk.of(message, info, frame_id, chunk))
    if chunk is None:
        raise InputError(_NO_AUDIO)


def heard_in_file(path: str) -> Iterator[tuple[str, Any]]:
    """A sound file as if it were a bag whose stamps start at 0."""
    frames = 0
    with open_sound_file(path) as (rate, chunks):
        for samples in chunks:
            yield "audio", Chunk(Pcm(samples, rate), frames / rate, "")
            frames += len(samples)
    if not frames:
        raise InputError(_NO_AUDIO)


def listen(localizer: Localizer, device: str) -> Iterator[Update]:
    with closing(Microphone(device, max(localizer.settings.channels) + 1)) as microphone:
        localizer.reset(microphone.sample_rate)
        for chunk in microphone:
            localizer.skip(chunk.first_frame / microphone.sample_rate - localizer.time_s)
            yield from localizer.process(chunk.samples)
