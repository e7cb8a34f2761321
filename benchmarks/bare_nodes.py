"""The peer of nodes.py: rclpy nodes that pass the same messages as ours and compute nothing.

python benchmarks/bare_nodes.py capture|localizer
"""

import array
import sys
from contextlib import suppress

import rclpy
from audio_common_msgs.msg import AudioDataStamped
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node

from binaural_loc.msg import Doa, DoaArray
from binaural_loc.ros.topics.qos import ANY_PUBLISHER


def capture(node: Node) -> None:
    publisher = node.create_publisher(AudioDataStamped, "audio_stamped", 20)

    def publish() -> None:
        message = AudioDataStamped()
        message.header.stamp = node.get_clock().now().to_msg()
        message.audio.data = array.array("B", bytes(9600))
        publisher.publish(message)

    node.create_timer(0.05, publish)


def localizer(node: Node) -> None:
    publisher = node.create_publisher(DoaArray, "doa", 10)

    def publish(audio: AudioDataStamped) -> None:
        publisher.publish(DoaArray(header=audio.header, sources=[Doa()]))

    node.create_subscription(AudioDataStamped, "audio_stamped", publish, ANY_PUBLISHER)


if __name__ == "__main__":
    rclpy.init()
    executor, node = SingleThreadedExecutor(), rclpy.create_node(sys.argv[1])
    {"capture": capture, "localizer": localizer}[sys.argv[1]](node)
    executor.add_node(node)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        executor.spin()
