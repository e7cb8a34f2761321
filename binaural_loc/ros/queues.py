"""Messages that wait in a subscription. An executor takes one from each in turn, so busy topics fall behind."""

from collections.abc import Iterable, Iterator
from typing import Any

from rclpy.subscription import Subscription


def waiting(subscription: Subscription) -> Iterator[Any]:
    """Take them as rclpy's executor does, for lack of a public way, and never more than the queue holds."""
    for _ in range(subscription.qos_profile.depth):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            return
        yield taken[0]


def catch_up(subscriptions: Iterable[Subscription]) -> None:
    """Serve them now."""
    for subscription in subscriptions:
        for message in waiting(subscription):
            subscription.callback(message)
