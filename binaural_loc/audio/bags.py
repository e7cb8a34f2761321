"""Read from a ROS 2 bag, sqlite3 or mcap, what a localiser would have received live."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from binaural_loc.errors import InputError

PACKAGE = "audio_common_msgs/msg/"
LAYOUTS = {
    "AudioDataStamped": {
        "AudioData": "uint8[] data",
        "AudioInfo": "uint8 channels;uint32 sample_rate;string sample_format;uint32 bitrate;string coding_format",
        "AudioDataStamped": "std_msgs/Header header;AudioData audio",
    },
    "AudioStamped": {
        "AudioData": "float32[] float32_data;int32[] int32_data;int16[] int16_data;int8[] int8_data;uint8[] uint8_data",
        "AudioInfo": "int32 format;int32 channels;int32 rate;int32 chunk",
        "Audio": "AudioData audio_data;AudioInfo info",
        "AudioStamped": "std_msgs/Header header;Audio audio",
    },
}
"""The two packages named `audio_common_msgs`, by their stamped type. Humble's bags hold no definitions."""

_COMPANIONS = {
    "tf": "tf2_msgs/msg/TFMessage",
    "tf_static": "tf2_msgs/msg/TFMessage",
    "joint_states": "sensor_msgs/msg/JointState",
    "commanded_angles": "sensor_msgs/msg/JointState",
    "robot_speaking": "std_msgs/msg/Bool",
}


def typestore(layout: str) -> Typestore:
    """ROS's own types, and those of one of `LAYOUTS`."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, fields in LAYOUTS[layout].items():
        store.register(get_types_from_msg(fields.replace(";", "\n"), PACKAGE + name))
    return store


def read_bag(path: str, topic: str | None = None) -> Iterator[tuple[str, Any]]:
    """Messages in the order recorded, each with its role: "audio", or its topic's name without the namespace."""
    try:
        with Reader(Path(path)) as reader:
            audio = _audio_connection(reader.connections, topic)
            store = typestore(audio.msgtype.removeprefix(PACKAGE))
            info = (audio.topic.rpartition("/")[0] + "/audio_info", PACKAGE + "AudioInfo")
            roles = {audio.topic: "audio"}
            for connection in reader.connections:
                name = connection.topic.rpartition("/")[2]
                if _COMPANIONS.get(name) == connection.msgtype or (connection.topic, connection.msgtype) == info:
                    roles[connection.topic] = name
            # The format is sent seldom, so audio may come before it. Its first message is read ahead.
            infos = [connection for connection in reader.connections if roles.get(connection.topic) == "audio_info"]
            wanted = [connection for connection in reader.connections if connection.topic in roles]
            for connection, _, data in chain(islice(reader.messages(infos), len(infos[:1])), reader.messages(wanted)):
                yield roles[connection.topic], store.deserialize_cdr(data, connection.msgtype)
    except InputError:
        raise
    except Exception as error:  # A damaged bag raises whatever its database, decompressor or decoder does.
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise InputError(f"cannot be read as a bag ({cause}): give a bag's folder, or run ros2 bag reindex") from error


def _audio_connection(connections: list[Connection], topic: str | None) -> Connection:
    found = {item.topic: item for item in connections if item.msgtype in [PACKAGE + name for name in LAYOUTS]}
    if not found:
        raise InputError("holds no stamped audio: record the topics audio_stamped and audio_info")
    if topic is None and len(found) == 1:
        return next(iter(found.values()))
    if (name := "/" + (topic or "").lstrip("/")) not in found:
        cause = f"has no audio topic {topic!r}" if topic else "has several audio topics"
        raise InputError(f"{cause}: choose one of {', '.join(sorted(found))} with --topic")
    return found[name]
