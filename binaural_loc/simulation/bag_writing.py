"""A scene as a ROS 2 bag: its audio, its truth, and transforms of the ears and the talkers."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.io.bags import typestore
from binaural_loc.io.writing import writing_folder
from binaural_loc.simulation.filters import BLOCK
from binaural_loc.simulation.scenes import Scene
from binaural_loc.simulation.writing import Turn, as_pcm, turns
from binaural_loc.tracking.rotations import from_pan_tilt, pan_tilt_quaternion

START_NS = 1000 * 10**9
CHUNK = 2 * BLOCK
DISTANCE_M = 1.5
"""Where the transforms put talkers. Only their directions are true."""

_STORE = typestore("AudioDataStamped")


def write_bag(scene: Scene, path: Path) -> None:
    with writing_folder(path) as folder, Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        connections = {}
        for topic, sample, message in _messages(scene):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=_STORE)
            writer.write(connections[topic], _time_ns(sample), _STORE.serialize_cdr(message, message.__msgtype__))


def _messages(scene: Scene) -> Iterator[tuple[str, int, Any]]:
    """Each with the sample at which it is recorded. A chunk is sent once its last sample has been heard."""
    pcm, coming, present = as_pcm(scene), sorted(turns(scene), reverse=True), list[Turn]()
    for start in range(0, len(pcm), CHUNK):
        end = min(start + CHUNK, len(pcm))
        while coming and coming[-1].start_s < end / RATE:
            present.append(coming.pop())
        present = [turn for turn in present if end / RATE <= turn.end_s]
        if not start % RATE:
            yield "/audio_info", start, _make("audio_common_msgs/AudioInfo", 2, RATE, "S16LE", 32 * RATE, "wave")
        yaw = float(scene.yaw[end // BLOCK - 1])
        places = DISTANCE_M * scene.directions[:, end // BLOCK - 1] @ from_pan_tilt(yaw).T
        frames = [_frame(end, f"person_{number}", place, 0) for number, place in enumerate(places, 1)]
        yield "/tf", end, _make("tf2_msgs/TFMessage", [_frame(end, "ears", np.zeros(3), yaw), *frames])
        yield "/truth", end, _make("binaural_loc/DoaArray", _header(end, "ears"), [_doa(turn) for turn in present])
        data = _make("audio_common_msgs/AudioData", pcm[start:end].ravel().view(np.uint8))
        yield "/audio_stamped", end, _make("audio_common_msgs/AudioDataStamped", _header(start, "ears"), data)


def _make(name: str, *fields: Any) -> Any:
    return _STORE.types[name.replace("/", "/msg/")](*fields)


def _time_ns(sample: int) -> int:
    return START_NS + sample * 10**9 // RATE


def _header(sample: int, frame: str) -> Any:
    return _make("std_msgs/Header", _make("builtin_interfaces/Time", *divmod(_time_ns(sample), 10**9)), frame)


def _frame(sample: int, name: str, place: Array, yaw: float) -> Any:
    parts = _make("geometry_msgs/Vector3", *place), _make("geometry_msgs/Quaternion", *pan_tilt_quaternion(yaw))
    return _make(
        "geometry_msgs/TransformStamped", _header(sample, "odom"), name, _make("geometry_msgs/Transform", *parts)
    )


def _doa(turn: Turn) -> Any:
    angles = math.radians(turn.azimuth_deg), math.radians(turn.elevation_deg)
    direction = _make("geometry_msgs/Vector3", *from_azimuth_elevation(*angles))
    return _make("binaural_loc/Doa", turn.talker, *angles, direction, 1.0, float(direction.x > 0), 0.0, 0.0)
