"""Real ROS messages and bags, made by `rosbags`."""

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from binaural_loc.io.bags import PACKAGE, typestore
from binaural_loc.tracking.rotations import pan_tilt_quaternion

STORES = {layout: typestore(layout) for layout in ("AudioDataStamped", "AudioStamped")}


def make(name, *fields, layout="AudioDataStamped"):
    return STORES[layout].types[name.replace("/", "/msg/")](*fields)


def header(time_s, frame=""):
    return make("std_msgs/Header", make("builtin_interfaces/Time", *divmod(round(time_s * 1e9), 10**9)), frame)


def transform(parent, child, time_s=0.0, pan=0.0, tilt=0.0, quaternion=None):
    rotation = make("geometry_msgs/Quaternion", *(quaternion or pan_tilt_quaternion(pan, tilt)))
    placed = make("geometry_msgs/Transform", make("geometry_msgs/Vector3", 0.0, 0.0, 1.0), rotation)
    return make("tf2_msgs/TFMessage", [make("geometry_msgs/TransformStamped", header(time_s, parent), child, placed)])


def joint_state(time_s, **positions):
    angles = np.array(list(positions.values()), float)
    return make("sensor_msgs/JointState", header(time_s), list(positions), angles, np.zeros(0), np.zeros(0))


def audio_info(rate, coding="wave"):
    return make("audio_common_msgs/AudioInfo", 2, rate, "S16LE", 0, coding)


def audio(time_s, samples, rate, layout):
    pcm = np.round(samples * 32767).astype("<i2").ravel()

    def part(name, *fields):
        return make(f"audio_common_msgs/{name}", *fields, layout=layout)

    if layout == "AudioDataStamped":
        return part(layout, header(time_s, "ears"), part("AudioData", pcm.view(np.uint8)))
    data = part("AudioData", np.zeros(0, "f4"), np.zeros(0, "i4"), pcm, np.zeros(0, "i1"), np.zeros(0, "u1"))
    return part(layout, header(time_s, "ears"), part("Audio", data, part("AudioInfo", 8, 2, rate, len(samples))))


def write_bag(path, messages, storage="MCAP"):
    """`messages` are (time, topic, message), in order."""
    store = STORES[
        "AudioStamped" if any(m.__msgtype__ == PACKAGE + "AudioStamped" for *_, m in messages) else "AudioDataStamped"
    ]
    with Writer(path, version=9, storage_plugin=StoragePlugin[storage]) as writer:
        kinds = {topic: message.__msgtype__ for _, topic, message in messages}
        connections = {topic: writer.add_connection(topic, kind, typestore=store) for topic, kind in kinds.items()}
        for time_s, topic, message in messages:
            writer.write(connections[topic], round(time_s * 1e9), store.serialize_cdr(message, message.__msgtype__))
    return str(path)
