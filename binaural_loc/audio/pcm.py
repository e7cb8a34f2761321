"""Samples from the messages of either package named `audio_common_msgs`, told apart by their fields.

Nothing here imports ROS, so messages from rclpy and from a bag are read alike.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from binaural_loc.arrays import Array
from binaural_loc.errors import InputError

PORTAUDIO_TYPES = {1: "float32", 2: "int32", 8: "int16", 16: "int8", 32: "uint8"}
"""mgonzs13's sample formats. Each has its own field in the message, such as `int16_data`."""

_GSTREAMER_FORMAT = re.compile(r"[SU]8|(?:[SU](?:16|24|32)|F(?:32|64))[LB]E")
_RAW_STEREO = "start audio_capture with format:=wave channels:=2"


@dataclass(frozen=True)
class Pcm:
    samples: Array
    """(frames, channels). Those that `decode` gives are float32, with full scale at 1."""
    sample_rate: int


def needs_info(message: Any) -> bool:
    """Whether this is one of ros-drivers' messages, whose format travels apart, in an `AudioInfo`."""
    return not hasattr(getattr(message, "audio", None), "info")


def decode(message: Any, info: Any = None) -> Pcm:
    """The audio in ros-drivers' `AudioData` or `AudioDataStamped`, given `info`, or in mgonzs13's `AudioStamped`."""
    if needs_info(message):
        data = getattr(message, "audio", message).data
        samples, channels, rate = _unpack(data, info), info.channels, info.sample_rate
        cure = _RAW_STEREO
    else:
        samples, channels, rate = _typed(message.audio), message.audio.info.channels, message.audio.info.rate
        cure = "start audio_capturer_node with channels:=2"
    if channels < 2:
        raise InputError(f"the audio is mono, and a direction takes two ears: {cure}")
    if rate < 1:
        raise InputError(f"the audio's sample rate is {rate}: give the true one in the audio's info")
    if samples.size % channels:
        raise InputError(f"a chunk of {samples.size} samples cannot hold {channels} channels: check the audio's info")
    return Pcm(_full_scale(samples).reshape(-1, channels), int(rate))


def _unpack(data: Any, info: Any) -> Array:
    name = info.sample_format
    if info.coding_format.lower() not in ("wave", "wav", "pcm", "raw"):
        raise InputError(f"the audio is coded as {info.coding_format!r}, not as raw samples: {_RAW_STEREO}")
    if not _GSTREAMER_FORMAT.fullmatch(name):
        raise InputError(f"the sample format {name!r} is unknown: publish S16LE, S24LE, S32LE or F32LE")
    width = int(name.strip("SUFLBE")) // 8
    raw = np.frombuffer(data, np.uint8)
    if raw.size % width:
        raise InputError(f"a chunk of {raw.size} bytes cannot hold {name} samples: check the audio's info")
    raw = raw.reshape(-1, width)
    if name.endswith("BE"):
        raw = raw[:, ::-1]
    if width == 3:
        raw = np.pad(raw, ((0, 0), (1, 0)))
    kind = {"S": "i", "U": "u", "F": "f"}[name[0]]
    return np.frombuffer(raw.tobytes(), f"<{kind}{raw.shape[1]}")


def _typed(audio: Any) -> Array:
    if audio.info.format not in PORTAUDIO_TYPES:
        raise InputError(f"the sample format {audio.info.format} is unknown: start audio_capturer_node with format:=8")
    name = PORTAUDIO_TYPES[audio.info.format]
    return np.asarray(getattr(audio.audio_data, f"{name}_data"), name)


def _full_scale(samples: Array) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):  # The core deals with samples that are not finite.
        converted = samples.astype(np.float32)
    if samples.dtype.kind == "f":
        return converted
    converted /= 2.0 ** (8 * samples.itemsize - 1)
    return converted - 1 if samples.dtype.kind == "u" else converted
