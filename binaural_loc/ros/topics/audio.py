"""Audio on topics, in whichever of the two packages named `audio_common_msgs` the workspace holds."""

import array
from collections.abc import Callable
from typing import Any

from audio_common_msgs import msg as audio_msgs
from rclpy.node import Node
from std_msgs.msg import Header

from binaural_loc.arrays import Array
from binaural_loc.audio.chunks import Chunk, ChunkReader
from binaural_loc.audio.pcm import PORTAUDIO_TYPES, needs_info
from binaural_loc.errors import InputError
from binaural_loc.ros.times import now_s
from binaural_loc.ros.topics.graph import node_names
from binaural_loc.ros.topics.qos import ANY_PUBLISHER, NEWEST_LATCHED

_ROS_DRIVERS = hasattr(audio_msgs, "AudioDataStamped")
_Stamped = audio_msgs.AudioDataStamped if _ROS_DRIVERS else audio_msgs.AudioStamped
_GSTREAMER_NAMES = {"int16": "S16LE", "float32": "F32LE"}
_PORTAUDIO_FLAGS = {name: flag for flag, name in PORTAUDIO_TYPES.items()}


class AudioPublisher:
    """Publishes stamped audio, and `audio_info` whenever the format changes."""

    def __init__(self, node: Node, topic: str) -> None:
        self._audio = node.create_publisher(_Stamped, topic, 20)
        self._infos = node.create_publisher(audio_msgs.AudioInfo, _info_beside(topic), NEWEST_LATCHED)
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
    """Calls `hear` with each chunk, and `refuse` with the reason for each message that cannot be used."""

    def __init__(self, node: Node, topic: str, hear: Callable[[Chunk], None], refuse: Callable[[str], object]) -> None:
        self._node, self._hear, self._refuse, self._reader = node, hear, refuse, ChunkReader()
        self._info: Any = None
        self._lacks_info = False
        self.topic: str = node.create_subscription(_Stamped, topic, self._receive, ANY_PUBLISHER).topic_name
        # The first gets a latched info at once. The second matches publishers that repeat it instead.
        for profile in (NEWEST_LATCHED, ANY_PUBLISHER) if _ROS_DRIVERS else ():
            node.create_subscription(audio_msgs.AudioInfo, _info_beside(topic), self._keep, profile)

    def explain_silence(self) -> str:
        if self._lacks_info:
            return "audio arrives, but not its format: publish audio_info beside it, or remap audio_info"
        kind = f"audio_common_msgs/msg/{_Stamped.__name__}"
        others = [
            name for name, kinds in self._node.get_topic_names_and_types() if kind in kinds and name != self.topic
        ]
        found = f". There is stamped audio on {', '.join(sorted(others)[:10])}" if others else ""
        return f"no audio arrives on {self.topic}: start or enable capture_node, or set audio_topic{found}"

    def explain_rivals(self) -> str | None:
        """A publisher that has crashed stays listed for a while, so this alone does not stop the directions."""
        if len(publishers := self._node.get_publishers_info_by_topic(self.topic)) < 2:
            return None
        return f"{', '.join(node_names(publishers))} all publish on {self.topic}: leave one, or set audio_topic"

    def _receive(self, message: Any) -> None:
        self._lacks_info = needs_info(message) and self._info is None
        if self._lacks_info:
            return
        try:
            chunk = self._reader.read(message, self._info, "", now_s(self._node))
        except InputError as error:
            self._refuse(str(error))
            return
        if chunk.duration_s:
            self._hear(chunk)

    def _keep(self, info: Any) -> None:
        self._info = info


def _info_beside(topic: str) -> str:
    namespace, slash, _ = topic.rpartition("/")
    return f"{namespace}{slash}audio_info"
