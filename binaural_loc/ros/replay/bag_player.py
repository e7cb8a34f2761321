"""Publishes a bag's messages as fast as `localizer_node` takes them, and no faster, so that none is lost."""

import math
from collections import deque
from typing import Any, NamedTuple

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from binaural_loc.audio.chunks import Chunk
from binaural_loc.errors import InputError
from binaural_loc.io.bags import typestore
from binaural_loc.ros.replay.remote_localizer import PATIENCE_S, RemoteLocalizer, wait_for
from binaural_loc.ros.runner import Runner
from binaural_loc.ros.times import header_at
from binaural_loc.ros.topics.audio import AudioPublisher
from binaural_loc.ros.topics.qos import ANY_PUBLISHER, LATCHED

AHEAD_S = 0.2
"""How much audio may be on its way, unless the node turns out to hold more, for a late transform."""
MOST_HELD_S = 5.0
MOST_MESSAGES = ANY_PUBLISHER.depth * 3 // 4
CLOCK_PERIOD_S = 0.25
_STALL_S, _DISCOVERY_S = 0.1, 0.5


class _Sent(NamedTuple):
    stamp_s: float
    end_s: float
    number: int
    """Messages of any topic up to this one."""


class BagPlayer:
    def __init__(self, runner: Runner, localizer: RemoteLocalizer, topic: str) -> None:
        self._runner, self._localizer, node = runner, localizer, runner.node
        self._audio, self._clock = AudioPublisher(node, topic), node.create_publisher(Clock, "/clock", 1)
        self._speaking = node.create_publisher(Bool, "robot_speaking", ANY_PUBLISHER.depth)
        self._poses = {
            "tf": node.create_publisher(TFMessage, "/tf", ANY_PUBLISHER.depth),
            "tf_static": node.create_publisher(TFMessage, "/tf_static", LATCHED),
            "joint_states": node.create_publisher(JointState, "joint_states", ANY_PUBLISHER.depth),
            "commanded_angles": node.create_publisher(JointState, "commanded_angles", ANY_PUBLISHER.depth),
        }
        self._store = typestore("AudioDataStamped")
        self._unanswered = deque[_Sent]()
        self._sent = self._taken = 0
        self._answered_s, self._clock_s, self._ahead_s = -math.inf, -math.inf, AHEAD_S
        self._is_speaking, self._format = False, (0, 0)
        if not wait_for(runner, self._audio.is_heard, PATIENCE_S):
            raise InputError(
                f"{localizer.name} does not listen to {topic}: give both nodes the same audio_topic and remappings"
            )
        runner.spin(_DISCOVERY_S)  # The other side finds each publisher a moment later.
        localizer.take_a_turn()

    def play(self, role: str, item: Any) -> None:
        """As in a `Stream`."""
        if role == "audio":
            self._play_audio(item)
        elif role == "robot_speaking" and (item.data or self._is_speaking):
            self.settle()  # It has no stamp, so it must not overtake the audio.
            self._is_speaking = item.data
            self._speaking.publish(Bool(data=bool(item.data)))
            self._localizer.take_a_turn()
        elif role in self._poses and self._poses[role].get_subscription_count():
            self._poses[role].publish(bytes(self._store.serialize_cdr(item, item.__msgtype__)))
            self._sent += 1
        if not wait_for(self._runner, self._has_room, _STALL_S):
            self.settle()

    def answered(self, time_s: float) -> None:
        """The node has published directions of this time."""
        self._answered_s = time_s
        while self._unanswered and self._unanswered[0].end_s <= time_s + 1e-4:
            self._taken = max(self._taken, self._unanswered.popleft().number)

    def settle(self) -> None:
        """Returns once the node has taken every message, and its answers are here."""
        while any(sent.number > self._taken for sent in self._unanswered):
            self._localizer.take_a_turn()
            self._taken = next((sent.number for sent in self._unanswered if sent.number > self._taken), self._taken)
        for _ in range(max(self._sent - self._taken, 2)):
            self._localizer.take_a_turn()
        self._taken = self._sent
        self._ahead_s = max(self._ahead_s, self._unanswered_s() + 0.01)
        if self._ahead_s > MOST_HELD_S:
            raise InputError(f"{self._localizer.name} takes the audio, but publishes no directions: see its log")

    def _play_audio(self, chunk: Chunk) -> None:
        samples, rate = chunk.pcm.samples, chunk.pcm.sample_rate
        if (samples.shape[1], rate) != self._format:
            self._format = samples.shape[1], rate
            self.settle()
            self._audio.announce(samples, rate)
            self.settle()
        if chunk.end_s - self._clock_s >= CLOCK_PERIOD_S:
            self._clock_s = chunk.end_s
            self._clock.publish(Clock(clock=header_at(chunk.end_s, "").stamp))
        self._audio.publish(header_at(chunk.stamp_s, chunk.frame), samples, rate)
        self._sent += 1
        self._unanswered.append(_Sent(chunk.stamp_s, chunk.end_s, self._sent))

    def _unanswered_s(self) -> float:
        return sum(sent.end_s - max(sent.stamp_s, self._answered_s) for sent in self._unanswered)

    def _has_room(self) -> bool:
        return self._sent - self._taken < MOST_MESSAGES and self._unanswered_s() <= self._ahead_s
