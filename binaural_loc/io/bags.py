"""Read from a ROS 2 bag, sqlite3 or mcap, what a localiser would have received live."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from binaural_loc.errors import InputError
from binaural_loc.io.bag_files import BagFiles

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
_UNSTAMPED = PACKAGE + "AudioData"
_AUDIO_TYPES = {PACKAGE + layout: layout for layout in LAYOUTS} | {_UNSTAMPED: "AudioDataStamped"}
"""The layout that each is read with."""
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
) -> Iterator[tuple[str, Any, float]]:
    """Messages in the order recorded, each with its role and the time at which it was recorded.

    A role is "audio", "truth", or a topic's name without the namespace. A damaged bag gives what can be read. Then
    `complain` is told what was lost; without it, that is an error.
    """
    complain = complain or _refuse
    with TemporaryDirectory(prefix="binaural_loc_") as scratch:
        files = BagFiles(Path(path), Path(scratch))
        audio = _audio_topic(files, topic)
        roles = {audio: "audio"} | _companions(files.types, audio, complain) | _truth(files.types, truth_topic)
        store = typestore(_AUDIO_TYPES[files.types[audio]])
        # The format is sent seldom, so audio may come before it. Its first message is read ahead.
        infos = [name for name, role in roles.items() if role == "audio_info"]
        heard, first_ns, last_ns = 0, 0, 0
        for name, kind, time_ns, data in chain(islice(files.messages(infos), len(infos)), files.messages(roles)):
            if (message := _deserialized(store, data, kind)) is None:
                files.damage[name] = f"some messages are no {kind}"
                continue
            if name == audio:
                heard, first_ns, last_ns = heard + 1, first_ns if heard else time_ns, time_ns
            yield roles[name], message, time_ns / 1e9
    if not heard:
        _refuse_damage(files)
    elif files.damage or heard < files.counts.get(audio, 0):
        rest = f" of {files.counts[audio]}" if audio in files.counts else ""
        loss = f"is damaged ({_damage(files) or 'its files hold less than its metadata says'}): {heard}{rest} "
        complain(
            f"{loss}audio messages could be read, spanning {(last_ns - first_ns) / 1e9:.1f} s; any others are lost"
        )


def _deserialized(store: Typestore, data: bytes, kind: str) -> Any:
    """None if it is damaged. Fast DDS leaves four spare bytes at the end for each empty array of doubles."""
    for padding in (0, 4, 8, 12):
        with suppress(Exception):  # The decoder raises whatever it trips over.
            return store.deserialize_cdr(data[: len(data) - padding], kind)
    return None


def _audio_topic(files: BagFiles, topic: str | None) -> str:
    found = [name for name, kind in files.types.items() if kind in _AUDIO_TYPES]
    if not found:
        _refuse_damage(files)
        read = ", ".join(kind.removeprefix(PACKAGE) for kind in _AUDIO_TYPES)
        if others := {kind for kind in files.types.values() if "audio" in kind.lower() and "AudioInfo" not in kind}:
            raise InputError(f"has audio of the type {_listed(others)}: convert it to one of audio_common_msgs' {read}")
        raise InputError(f"holds no audio, only {_listed(files.types)}: record the topics audio_stamped and audio_info")
    # ros-drivers' capture publishes the same sound with and without stamps.
    best = [name for name in found if files.types[name] != _UNSTAMPED] or found
    audio = best[0] if not topic and len(best) == 1 else _absolute(topic or "")
    if audio not in found:
        cause = f"has no audio topic {topic!r}" if topic else "has several audio topics"
        raise InputError(f"{cause}: give one of {_listed(found)} as the topic")
    return audio


def _companions(types: dict[str, str], audio: str, complain: Callable[[str], object]) -> dict[str, str]:
    """One topic for each role: that of the audio's own robot, where a bag holds several."""
    info = audio.rpartition("/")[0] + "/audio_info"
    roles = {info: "audio_info"} if types.get(info) == PACKAGE + "AudioInfo" else {}
    audios = [name for name, kind in types.items() if kind in _AUDIO_TYPES]
    for role, wanted in _COMPANIONS.items():
        found = [name for name, kind in types.items() if (name.rpartition("/")[2], kind) == (role, wanted)]
        ours = [name for name in found if _kinship(name, audio) == max(_kinship(name, other) for other in audios)]
        nearest = [name for name in ours if _kinship(name, audio) == max(_kinship(one, audio) for one in ours)]
        if len(nearest) > 1:
            complain(f"has {_listed(nearest)}, which may be of different robots, so none is used: keep only one")
        elif nearest:
            roles[nearest[0]] = role
    return roles


def _kinship(topic: str, audio: str) -> tuple[int, bool]:
    """How much of their namespaces two topics share, and whether the first has no namespace beyond that."""
    ours, theirs = topic.split("/")[:-1], audio.split("/")[:-1]
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))
    return shared, shared == len(ours)


def _truth(types: dict[str, str], topic: str) -> dict[str, str]:
    found = [name for name, kind in types.items() if kind == DOA_ARRAY]
    if topic and _absolute(topic) not in found:
        cure = f"give one of {_listed(found)} as the truth topic" if found else "give a table or frames as truth"
        raise InputError(f"has no DoaArray topic {topic!r}: {cure}")
    return {_absolute(topic): "truth"} if topic else {}


def _refuse(problem: str) -> None:
    raise InputError(problem)


def _absolute(topic: str) -> str:
    return "/" + topic.strip().lstrip("/")


def _listed(topics: Collection[str]) -> str:
    return ", ".join(sorted(topics)[:30]) or "no topics"


def _damage(files: BagFiles) -> str:
    return "; ".join(f"{name}: {cause}" for name, cause in islice(files.damage.items(), 5))


def _refuse_damage(files: BagFiles) -> None:
    if files.damage:
        raise InputError(f"cannot be read as a bag ({_damage(files)}): check the path, or copy it again")
