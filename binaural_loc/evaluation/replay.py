"""Run a localiser on a sound file, a bag or a device. Each starts a new stream and yields its updates."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from binaural_loc.arrays import RATE
from binaural_loc.io.devices import Microphone
from binaural_loc.io.sound_files import open_sound_file, read_ears
from binaural_loc.io.streams import Stream
from binaural_loc.localizer import Localizer
from binaural_loc.settings import PoseSettings
from binaural_loc.stamped import StampedLocalizer
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.updates import Update


class Player:
    """Does with recorded messages what `localizer_node` does with live ones. Times are on the clock of the stamps."""

    def __init__(self, localizer: Localizer, settings: PoseSettings | None = None) -> None:
        localizer.reset()
        self._stamped = StampedLocalizer(localizer, HeadPose(settings))

    def take(self, role: str, item: Any) -> list[Update]:
        if role == "audio":
            is_speaking = self._stamped.robot_speech.covers(item.duration_s)
            return self._stamped.hear(item.pcm, item.stamp_s, item.frame, is_speaking)
        if role != "truth":
            self._stamped.receive(role, item)
        return []

    def finish(self) -> list[Update]:
        return self._stamped.finish()


def play_file(localizer: Localizer, path: str) -> Iterator[Update]:
    with open_sound_file(path) as (rate, pieces):
        localizer.reset(rate)
        for piece in pieces:
            yield from localizer.process(piece)


def play_with_ear_noise(localizer: Localizer, path: str, seed: int) -> Iterator[Update]:
    from binaural_loc.health.meters import Excerpt  # These two are slow to import.
    from binaural_loc.models.ear_noise import add_ear_noise

    channels = localizer.settings.channels
    whole = Excerpt(*read_ears(path, channels))
    if whole.signal_fault((0, 1)):  # The noise would hide what is wrong with the channels.
        yield from play_file(localizer, path)
        return
    noisy = add_ear_noise(whole.audio, np.random.default_rng(seed))
    localizer.reset(RATE)
    for piece in np.array_split(noisy, range(RATE, noisy.shape[1], RATE), 1):
        samples = np.zeros((piece.shape[1], max(channels) + 1), np.float32)
        samples[:, channels] = piece.T
        yield from localizer.process(samples)


def play_stream(localizer: Localizer, stream: Stream, settings: PoseSettings | None = None) -> Iterator[Update]:
    """Times count from the first audio."""
    player, start_s = Player(localizer, settings), None
    for role, item in stream:
        if role == "audio" and start_s is None:
            start_s = item.stamp_s
        yield from (replace(update, time_s=update.time_s - (start_s or 0)) for update in player.take(role, item))
    yield from (replace(update, time_s=update.time_s - (start_s or 0)) for update in player.finish())


def listen(localizer: Localizer, device: str) -> Iterator[Update]:
    with closing(Microphone(device, max(localizer.settings.channels) + 1)) as microphone:
        localizer.reset(microphone.sample_rate)
        for chunk in microphone:
            localizer.skip(chunk.stamp_s - localizer.time_s)
            yield from localizer.process(chunk.pcm.samples)
