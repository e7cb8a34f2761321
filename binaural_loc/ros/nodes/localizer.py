"""Audio in; directions, markers and talkers' transforms out."""

import ctypes
import math
import time
from dataclasses import asdict, replace
from typing import Any

from geometry_msgs.msg import TransformStamped
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from binaural_loc.arrays import RATE
from binaural_loc.audio.backlog import Backlog
from binaural_loc.audio.chunks import Chunk
from binaural_loc.errors import InputError
from binaural_loc.localizer import Localizer
from binaural_loc.msg import DoaArray
from binaural_loc.ros.parameters import ConfiguredNode, Tunable
from binaural_loc.ros.runner import Runner, run
from binaural_loc.ros.settings import (
    AudioTopicSettings,
    DistanceSettings,
    FrameSettings,
    ListeningSettings,
    TalkerFrameSettings,
)
from binaural_loc.ros.status import Status
from binaural_loc.ros.switch import Switch
from binaural_loc.ros.times import header_at, now_s
from binaural_loc.ros.topics.audio import AudioSubscriber
from binaural_loc.ros.topics.doa import to_message
from binaural_loc.ros.topics.markers import to_markers
from binaural_loc.ros.topics.pose import subscribe_to_robot, transform
from binaural_loc.settings import LocalizerSettings, PoseSettings, Settings
from binaural_loc.stamped import StampedLocalizer
from binaural_loc.tracking.pose import FixedFrame, HeadPose
from binaural_loc.updates import Source, Update

_MOMENT_S, _LONGEST_GATHERING_S = 0.005, 0.05
_IDLE_TURNS = 2
"""One turn of the executor without a message may have gone to a timer or a service."""
_LOSING = "audio is lost: unless its source has just been paused or replugged, check the CPU's load and the network"
_DROPPING = "old audio is dropped, because this node gets too little CPU: lighten the load"


class LocalizerNode:
    def __init__(self, node: ConfiguredNode) -> None:
        self._node, self._log = node, node.get_logger()
        self._settings = Tunable(node, "localizer_node", self._retune)
        settings, pose = self._settings[LocalizerSettings], HeadPose(self._settings[PoseSettings])
        self._prefix = self._settings[TalkerFrameSettings].talker_frame_prefix
        self._core, self._backlog = StampedLocalizer(Localizer(RATE, settings), pose), Backlog()
        self._logged_frame: FixedFrame | None = None
        self._messages, self._lag_s, self._has_skipped = 0, 0.0, False

        self._doa = node.create_publisher(DoaArray, "doa", 10)
        self._markers = node.create_publisher(MarkerArray, "doa_markers", 10)
        self._transforms = node.create_publisher(TFMessage, "/tf", 10) if self._prefix else None
        subscribe_to_robot(node, pose.settings, self._receive)
        self._audio = AudioSubscriber(node, self._settings[AudioTopicSettings].audio_topic, self._hear, self._refuse)
        self._status = Status(node, self._audio.explain_silence, self._describe, find_warnings=self._inspect_graph)
        self._switch = Switch(node, self._settings[ListeningSettings].start_listening, self._switched)
        self._switched()
        self._log.info(f"listening on {self._audio.topic}, with model {settings.model} and head {settings.head}")

    def serve(self, runner: Runner) -> None:
        """Callbacks only take messages in. The work is done here, a chunk at a time."""
        _return_memory()
        while True:
            runner.spin_once(0 if self._backlog else math.inf)
            # On simulated time nothing is ever too old, so chunks wait in the subscription and no backlog forms.
            if self._backlog and not self._node.get_clock().ros_time_is_active:
                self._gather(runner)
            if self._backlog:
                self._work()

    def _receive(self, topic: str, message: Any) -> None:
        self._messages += 1
        self._core.receive(topic, message)

    def _hear(self, chunk: Chunk) -> None:
        self._messages += 1
        is_speaking = self._core.robot_speech.covers(chunk.duration_s)
        if self._switch.is_on:
            frame = chunk.frame or self._settings[FrameSettings].frame_id
            self._backlog.add(replace(chunk, frame=frame, robot_speaking=is_speaking))

    def _refuse(self, reason: str) -> None:
        if self._switch.is_on:
            self._status.report(reason)

    def _inspect_graph(self) -> list[str | None]:
        """Joint states that are not subscribed to count as unused motion too."""
        self._core.pose.has_joint_states |= bool(
            self._node.count_publishers(self._node.resolve_topic_name("joint_states"))
        )
        return [self._audio.explain_rivals()]

    def _switched(self) -> None:
        self._backlog.clear()
        self._has_skipped = True
        self._status.set_paused(not self._switch.is_on)

    def _retune(self, settings: Settings) -> None:
        if isinstance(settings, LocalizerSettings):
            self._core.localizer.change(**asdict(settings))
        elif isinstance(settings, PoseSettings):
            self._core.pose.settings = settings

    def _gather(self, runner: Runner) -> None:
        """Take in every message that waits. After a stall, DDS hands over its own backlog only if given a moment."""
        deadline, idle = time.monotonic() + _LONGEST_GATHERING_S, 0
        while idle < _IDLE_TURNS and time.monotonic() < deadline:
            before = self._messages
            runner.spin_once(_MOMENT_S if self._backlog.awaits_more(time.monotonic()) else 0)
            idle = idle + 1 if self._messages == before else 0

    def _work(self) -> None:
        """Localise one chunk."""
        dropped_s, chunk = self._backlog.dropped_s, self._backlog.pop(time.monotonic())
        if self._backlog.dropped_s > dropped_s:
            self._status.mishap(_DROPPING)
            self._has_skipped = True
        if self._has_skipped:
            self._core.skip_to(chunk.stamp_s)
            self._has_skipped = False
        self._localize(chunk)

    def _localize(self, chunk: Chunk) -> None:
        lost_s = self._core.lost_s
        try:
            updates = self._core.hear(chunk.pcm, chunk.stamp_s, chunk.frame, chunk.robot_speaking)
        except InputError as error:
            self._status.report(str(error))
            return
        for update in updates:
            self._publish(update, chunk.frame)
        if self._core.fixed_frame != self._logged_frame:
            self._logged_frame = self._core.fixed_frame
            self._log.info(str(self._logged_frame))
        if self._core.lost_s > lost_s:
            self._status.mishap(_LOSING)

    def _publish(self, update: Update, frame: str) -> None:
        header = header_at(update.time_s, frame)
        self._doa.publish(to_message(header, update.sources))
        self._lag_s = now_s(self._node) - update.time_s
        self._status.report(update.problem, update.warnings)
        if update.notice:
            self._log.info(update.notice)
            _return_memory()
        if update.sources and self._markers.get_subscription_count():
            self._markers.publish(to_markers(frame, update.sources, self._distance_m))
        if update.sources and self._transforms:
            self._transforms.publish(TFMessage(transforms=[self._frame(header, source) for source in update.sources]))

    @property
    def _distance_m(self) -> float:
        return self._settings[DistanceSettings].talker_distance_m

    def _describe(self) -> dict[str, object]:
        localizer = self._core.localizer
        return {
            "model": localizer.settings.model,
            "head": localizer.head_name,
            "tracking": self._core.fixed_frame,
            "robot_speaking": self._core.robot_speech.is_speaking,
            "sample_rate": localizer.sample_rate,
            "lag_s": self._lag_s,
            "lost_s": self._core.lost_s,
            "dropped_s": self._backlog.dropped_s,
            "breaks": self._core.breaks,
        }

    def _frame(self, header: Header, source: Source) -> TransformStamped:
        """At the talker, with x pointing away from the robot."""
        pan, tilt = math.radians(source.azimuth_deg), -math.radians(source.elevation_deg or 0.0)
        return transform(header, f"{self._prefix}{source.id}", self._distance_m * source.direction, pan, tilt)


def _return_memory() -> None:
    """Preparing a head takes 70 MB for a moment, which glibc would keep for good."""
    ctypes.CDLL(None).malloc_trim(0)


def main() -> int:
    return run("localizer_node", lambda runner: LocalizerNode(runner.node).serve(runner))
