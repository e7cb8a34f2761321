"""Audio on topics, in whichever of the two packages named `audio_common_msgs` the workspace holds."""

import array
from collections.abc import Callable, Iterator
from typing import Any

from audio_common_msgs import msg as audio_msgs
from rclpy.node import Node
from std_msgs.msg import Header

from binaural_loc.arrays import Array
from binaural_loc.audio.pcm import PORTAUDIO_TYPES
from binaural_loc.ros.qos import ANY_PUBLISHER, NEWEST_LATCHED
from binaural_loc.ros.queues import catch_up, waiting

_ROS_DRIVERS = hasattr(audio_msgs, "AudioDataStamped")
_Stamped = audio_msgs.AudioDataStamped if _ROS_DRIVERS else audio_msgs.AudioStamped
_GSTREAMER_NAMES = {"int16": "S16LE", "float32": "F32LE"}
_PORTAUDIO_FLAGS = {name: flag for flag, name in PORTAUDIO_TYPES.items()}


class AudioPublisher:
    """Publishes `audio_stamped`, and `audio_info` whenever the format changes."""

    def __init__(self, node: Node) -> None:
        self._audio = node.create_publisher(_Stamped, "audio_stamped", 20)
        self._infos = node.create_publisher(audio_msgs.AudioInfo, "audio_info", NEWEST_LATCHED)
        self._info: Any = None
        self._format: object = None

    def is_heard(self) -> bool:
        return bool(self._audio.get_subscription_count())

    def announce(self, samples: Array, sample_rate: int) -> None:
        """Publish the format of such samples, if it is new. `publish` does so too, but its audio may overtake it."""
        (frames, channels), kind = samples.shape, samples.dtype.name
        if (new := (kind, channels, sample_rate, _ROS_DRIVERS or frames)) == self._format:
            return
        if _ROS_DRIVERS:
            info = audio_msgs.AudioInfo(
                channels=channels,
                sample_rate=sample_rate,
                sample_format=_GSTREAMER_NAMES[kind],
                bitrate=8 * samples.itemsize * channels * sample_rate,
                coding_format="wave",
            )
        else:
            info = audio_msgs.AudioInfo(
                format=_PORTAUDIO_FLAGS[kind], channels=channels, rate=sample_rate, chunk=frames
            )
        self._format, self._info = new, info
        self._infos.publish(info)

    def publish(self, header: Header, samples: Array, sample_rate: int) -> None:
        """`samples` is int16 or float32, (frames, channels), and `header` bears the first one's time."""
        self.announce(samples, sample_rate)
        message = _Stamped(header=header)
        if _ROS_DRIVERS:
            message.audio.data = array.array("B", samples.tobytes())
        else:
            data = array.array(samples.dtype.char, samples.tobytes())
            setattr(message.audio.audio_data, f"{samples.dtype.name}_data", data)
            message.audio.info = self._info
        self._audio.publish(message)


class AudioSubscriber:
    """Calls `hear` with each stamped message and the newest `audio_info`, or None before there is one."""

    def __init__(self, node: Node, hear: Callable[[Any, Any], None]) -> None:
        self._info: Any = None
        names = ["audio_stamped"] if _ROS_DRIVERS else ["audio_stamped", "audio"]
        topics = {node.resolve_topic_name(name): name for name in names}
        self.topics = " or ".join(topics)
        self._audio = [
            node.create_subscription(_Stamped, name, lambda message: hear(message, self._newest_info()), ANY_PUBLISHER)
            for name in topics.values()
        ]
        # The first gets a latched info at once. The second matches publishers that repeat it instead.
        profiles = (NEWEST_LATCHED, ANY_PUBLISHER) if _ROS_DRIVERS else ()
        self._infos = [
            node.create_subscription(audio_msgs.AudioInfo, "audio_info", self._keep, one) for one in profiles
        ]

    def waiting(self) -> Iterator[tuple[Any, Any]]:
        """What `hear` would be called with next. It then is not."""
        return ((message, self._newest_info()) for subscription in self._audio for message in waiting(subscription))

    def _newest_info(self) -> Any:
        catch_up(self._infos)
        return self._info

    def _keep(self, info: Any) -> None:
        self._info = info
