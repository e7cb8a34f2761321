"""ROS times as the seconds that the core works in."""

from builtin_interfaces.msg import Time
from rclpy.node import Node
from std_msgs.msg import Header

_LAST_S = 2.0**31 - 1


def now_s(node: Node) -> float:
    return float(node.get_clock().now().nanoseconds / 1e9)


def header_at(time_s: float, frame_id: str) -> Header:
    sec, nanosec = divmod(round(min(max(time_s, 0.0), _LAST_S) * 1e6) * 1000, 10**9)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame_id)
