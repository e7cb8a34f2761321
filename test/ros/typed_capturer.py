"""Publishes as mgonzs13's audio_capturer_node does: best effort, int16, on `audio`. The talker is 45 degrees right."""

import array
import itertools
import sys
from pathlib import Path

import numpy as np
import rclpy
from audio_common_msgs.msg import AudioStamped
from rclpy.qos import qos_profile_sensor_data

sys.path.append(str(Path(__file__).parents[1] / "core"))
from bursts import heard

rclpy.init()
node = rclpy.create_node("audio_capturer_node")
publisher = node.create_publisher(AudioStamped, "audio", qos_profile_sensor_data)
chunks = enumerate(itertools.cycle(np.split((32767 * heard(-45, 2.048)).astype(np.int16), 64)))


def publish():
    number, chunk = next(chunks)
    message = AudioStamped()
    message.header.stamp = rclpy.time.Time(seconds=100 + 0.032 * number).to_msg()
    message.audio.audio_data.int16_data = array.array("h", chunk.tobytes())
    info = message.audio.info
    info.format, info.channels, info.rate, info.chunk = 8, 2, 16000, len(chunk)
    publisher.publish(message)


node.create_timer(0.032, publish)
rclpy.spin(node)
