"""Run a localiser on a sound file, a bag or a device. Each starts a new stream and yields its updates."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from binaural_loc.arrays import RATE
from binaural_loc.audio.device import Microphone
from binaural_loc.audio.files import open_sound_file
from binaural_loc.audio.pcm import decode, needs_info
from binaural_loc.audio.whole import read_whole
from binaural_loc.errors import InputError
from binaural_loc.localizer import Localizer
from binaural_loc.settings import PoseSettings
from binaural_loc.stamped import StampedLocalizer
from binaural_loc.tracking.pose import HeadPose
from binaural_loc.tracking.transforms import stamp_seconds
from binaural_loc.updates import Update


def is_bag(path: str) -> bool:
    return Path(path).is_dir() or Path(path).suffix in (".mcap", ".db3")


def play_file(localizer: Localizer, path: str) -> Iterator[Update]:
    with open_sound_file(path) as (rate, chunks):
        localizer.reset(rate)
        for chunk in chunks:
            yield from localizer.process(chunk)
    if not localizer.time_s:
        raise InputError("holds no audio: record it again")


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
    localizer: Localizer, path: str, settings: PoseSettings | None = None, topic: str | None = None, frame_id: str = ""
) -> Iterator[Update]:
    """Times count from the first audio. `frame_id` is the ears' frame, for audio that names none."""
    from binaural_loc.audio.bags import read_bag  # Slow to import, and only bags need it.

    localizer.reset()
    pose = HeadPose(settings)
    stamped = StampedLocalizer(localizer, pose)
    info, start_s, is_speaking = None, None, False
    for role, message in read_bag(path, topic):
        if role == "audio":
            if needs_info(message) and info is None:
                raise InputError("does not say what format its audio has: record the topic audio_info as well")
            stamp_s = stamp_seconds(message.header.stamp)
            start_s = stamp_s if start_s is None else start_s
            updates = stamped.hear(decode(message, info), stamp_s, message.header.frame_id or frame_id, is_speaking)
            yield from (replace(update, time_s=update.time_s - start_s) for update in updates)
        elif role == "audio_info":
            info = message
        elif role == "robot_speaking":
            is_speaking = message.data
        else:
            pose.receive(role, message)
    if start_s is None:
        raise InputError("holds no audio: record it again")
    yield from (replace(update, time_s=update.time_s - start_s) for update in stamped.finish())


def listen(localizer: Localizer, device: str) -> Iterator[Update]:
    with closing(Microphone(device, max(localizer.settings.channels) + 1)) as microphone:
        localizer.reset(microphone.sample_rate)
        for chunk in microphone:
            localizer.skip(chunk.first_frame / microphone.sample_rate - localizer.time_s)
            yield from localizer.process(chunk.samples)
