"""Audio on topics, in whichever of the two packages named `audio_common_msgs` the workspace holds."""

import array
from collections.abc import Callable
from typing import Any

from audio_common_msgs import msg as audio_msgs
from rclpy.node import Node
from std_msgs.msg import Header

from binaural_loc.arrays import Array
from binaural_loc.audio.pcm import PORTAUDIO_TYPES
from binaural_loc.ros.qos import ANY_PUBLISHER, LATCHED

_ROS_DRIVERS = hasattr(audio_msgs, "AudioDataStamped")
_Stamped = audio_msgs.AudioDataStamped if _ROS_DRIVERS else audio_msgs.AudioStamped
_GSTREAMER_NAMES = {"int16": "S16LE", "float32": "F32LE"}
_PORTAUDIO_FLAGS = {name: flag for flag, name in PORTAUDIO_TYPES.items()}


class AudioPublisher:
    """Publishes `audio_stamped`, and `audio_info` whenever the format changes."""

    def __init__(self, node: Node) -> None:
        self._audio = node.create_publisher(_Stamped, "audio_stamped", 20)
        self._infos = node.create_publisher(audio_msgs.AudioInfo, "audio_info", LATCHED)
        self._info: Any = None

    def is_heard(self) -> bool:
        return bool(self._audio.get_subscription_count())

    def publish(self, header: Header, samples: Array, sample_rate: int) -> None:
        """`samples` is int16 or float32, (frames, channels), and `header` bears the first one's time."""
        message = _Stamped(header=header)
        frames, channels = samples.shape
        kind = samples.dtype.name
        if _ROS_DRIVERS:
            message.audio.data = array.array("B", samples.tobytes())
            info = audio_msgs.AudioInfo(
                channels=channels,
                sample_rate=sample_rate,
                sample_format=_GSTREAMER_NAMES[kind],
                bitrate=8 * samples.itemsize * channels * sample_rate,
                coding_format="wave",
            )
        else:
            setattr(message.audio.audio_data, f"{kind}_data", array.array(samples.dtype.char, samples.tobytes()))
            info = message.audio.info = audio_msgs.AudioInfo(
                format=_PORTAUDIO_FLAGS[kind], channels=channels, rate=sample_rate, chunk=frames
            )
        if info != self._info:
            self._info = info
            self._infos.publish(info)
        self._audio.publish(message)


class AudioSubscriber:
    """Calls `hear` with each stamped message and the newest `audio_info`, or None before there is one."""

    def __init__(self, node: Node, hear: Callable[[Any, Any], None]) -> None:
        self._info: Any = None
        names = ["audio_stamped"] if _ROS_DRIVERS else ["audio_stamped", "audio"]
        topics = {node.resolve_topic_name(name): name for name in names}
        self.topics = " or ".join(topics)
        for name in topics.values():
            node.create_subscription(_Stamped, name, lambda message: hear(message, self._info), ANY_PUBLISHER)
        if _ROS_DRIVERS:
            # The first gets a latched info at once. The second matches publishers that repeat it instead.
            for profile in (LATCHED, ANY_PUBLISHER):
                node.create_subscription(audio_msgs.AudioInfo, "audio_info", self._keep, profile)

    def _keep(self, info: Any) -> None:
        self._info = info
