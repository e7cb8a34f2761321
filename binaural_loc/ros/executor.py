"""Serves a node's callbacks on one thread, at under half the cost of rclpy's executor for each message."""

from itertools import islice

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from binaural_loc.ros.queues import waiting


class Executor:
    """Delivers messages itself, and leaves timers, services and replies, which are rare, to rclpy's executor.

    That one takes about a millisecond over each message. rclpy's `EventsExecutor` is quick too,
    but experimental, and Humble lacks it.
    """

    def __init__(self, node: Node) -> None:
        self._node, self._for_the_rest = node, SingleThreadedExecutor()
        self._for_the_rest.add_node(node)

    def spin_once(self, seconds: float) -> None:
        """Wait at most that long for work. Then serve one message of each subscription, and one other callback."""
        node = self._node
        subscriptions = list(node.subscriptions)
        others = {"timer": list(node.timers), "client": list(node.clients), "service": list(node.services)}
        wait_set = rclpy_implementation.WaitSet(
            len(subscriptions), 0, *map(len, others.values()), 0, node.context.handle
        )
        for kind, entities in (("subscription", subscriptions), *others.items()):
            add = getattr(wait_set, f"add_{kind}")
            for entity in entities:
                add(entity.handle)
        wait_set.wait(round(seconds * 1e9))
        ready = wait_set.get_ready_entities("subscription")
        for subscription in subscriptions:
            if subscription.handle.pointer in ready:
                for message in islice(waiting(subscription), 1):
                    subscription.callback(message)
        if any(map(wait_set.get_ready_entities, others)):
            self._for_the_rest.spin_once(0)
