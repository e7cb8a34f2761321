"""Read from a ROS 2 bag, sqlite3 or mcap, what a localiser would have received live."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from binaural_loc.audio.bag_files import BagFiles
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
DOA_ARRAY = "binaural_loc/msg/DoaArray"
_OWN = {
    "binaural_loc/msg/Doa": "uint32 id;float64 azimuth;float64 elevation;geometry_msgs/Vector3 direction;"
    "float64 confidence;float64 front_probability;float64 azimuth_std;float64 elevation_std",
    DOA_ARRAY: "std_msgs/Header header;Doa[] sources",
}

_COMPANIONS = {
    "tf": "tf2_msgs/msg/TFMessage",
    "tf_static": "tf2_msgs/msg/TFMessage",
    "joint_states": "sensor_msgs/msg/JointState",
    "commanded_angles": "sensor_msgs/msg/JointState",
    "robot_speaking": "std_msgs/msg/Bool",
}


def typestore(layout: str) -> Typestore:
    """ROS's types, this package's, and those of one of `LAYOUTS`."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, fields in ({PACKAGE + name: fields for name, fields in LAYOUTS[layout].items()} | _OWN).items():
        store.register(get_types_from_msg(fields.replace(";", "\n"), name))
    return store


def read_bag(
    path: str, topic: str | None = None, complain: Callable[[str], object] | None = None, truth_topic: str = ""
) -> Iterator[tuple[str, Any]]:
    """Messages in the order recorded, each with its role: "audio", "truth", or its topic's name without the namespace.

    A damaged bag gives what can be read. Then `complain` is told what was lost; without it, that is an error.
    """
    with TemporaryDirectory(prefix="binaural_loc_") as scratch:
        files = BagFiles(Path(path), Path(scratch))
        audio, roles = _roles(files, topic, truth_topic)
        store = typestore(files.types[audio].removeprefix(PACKAGE))
        # The format is sent seldom, so audio may come before it. Its first message is read ahead.
        infos = [name for name, role in roles.items() if role == "audio_info"]
        heard, first_ns, last_ns = 0, 0, 0
        for name, kind, time_ns, data in chain(islice(files.messages(infos), len(infos)), files.messages(roles)):
            try:
                message = store.deserialize_cdr(data, kind)
            except Exception:  # noqa: BLE001 - The decoder raises whatever it trips over.
                files.damage[name] = f"some messages are no {kind}"
                continue
            if name == audio:
                heard, first_ns, last_ns = heard + 1, first_ns if heard else time_ns, time_ns
            yield roles[name], message
    if not heard:
        _refuse_damage(files)
    elif files.damage or heard < files.counts.get(audio, 0):
        rest = f" of {files.counts[audio]}" if audio in files.counts else ""
        loss = f"is damaged ({_damage(files) or 'its files hold less than its metadata says'}): {heard}{rest} "
        loss += f"audio messages could be read, spanning {(last_ns - first_ns) / 1e9:.1f} s; any others are lost"
        if complain is None:
            raise InputError(loss)
        complain(loss)


def _roles(files: BagFiles, topic: str | None, truth_topic: str) -> tuple[str, dict[str, str]]:
    """The audio's topic, and the role of each topic to read."""
    found = [name for name, kind in files.types.items() if kind in [PACKAGE + layout for layout in LAYOUTS]]
    if not found:
        _refuse_damage(files)
        raise InputError(
            f"holds no stamped audio, only {_listed(files.types)}: record the topics audio_stamped and audio_info"
        )
    audio = found[0] if not topic and len(found) == 1 else _absolute(topic or "")
    if audio not in found:
        cause = f"has no audio topic {topic!r}" if topic else "has several audio topics"
        raise InputError(f"{cause}: give one of {_listed(found)} as the topic")
    roles, info = {audio: "audio"}, (audio.rpartition("/")[0] + "/audio_info", PACKAGE + "AudioInfo")
    for name, kind in files.types.items():
        if _COMPANIONS.get(role := name.rpartition("/")[2]) == kind or (name, kind) == info:
            roles[name] = role
    if truth_topic:
        found = [name for name, kind in files.types.items() if kind == DOA_ARRAY]
        if _absolute(truth_topic) not in found:
            cure = f"give one of {_listed(found)} as the truth topic" if found else "give a table or frames as truth"
            raise InputError(f"has no DoaArray topic {truth_topic!r}: {cure}")
        roles[_absolute(truth_topic)] = "truth"
    return audio, roles


def _absolute(topic: str) -> str:
    return "/" + topic.strip().lstrip("/")


def _listed(topics: Collection[str]) -> str:
    return ", ".join(sorted(topics)[:30]) or "no topics"


def _damage(files: BagFiles) -> str:
    return "; ".join(f"{name}: {cause}" for name, cause in islice(files.damage.items(), 5))


def _refuse_damage(files: BagFiles) -> None:
    if files.damage:
        raise InputError(f"cannot be read as a bag ({_damage(files)}): check the path, or copy it again")
