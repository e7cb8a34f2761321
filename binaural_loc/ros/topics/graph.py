"""What the ROS graph says of a topic's other end."""

from collections.abc import Iterable
from typing import Any


def node_names(endpoints: Iterable[Any]) -> list[str]:
    """The full names of the nodes behind rclpy's `TopicEndpointInfo`s."""
    return sorted(f"{one.node_namespace.rstrip('/')}/{one.node_name}" for one in endpoints)
