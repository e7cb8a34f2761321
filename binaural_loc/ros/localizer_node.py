"""Audio in; directions, markers and talkers' transforms out."""

import ctypes
import math
import time
from dataclasses import asdict
from functools import partial
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from binaural_loc.arrays import RATE
from binaural_loc.audio.backlog import Backlog, Heard
from binaural_loc.audio.pcm import decode, needs_info
from binaural_loc.errors import InputError
from binaural_loc.localizer import Localizer
from binaural_loc.msg import DoaArray
from binaural_loc.ros.audio_topics import AudioSubscriber
from binaural_loc.ros.doa_messages import to_message
from binaural_loc.ros.markers import to_markers
from binaural_loc.ros.parameters import Tunable
from binaural_loc.ros.pose_topics import follow_pose, transform
from binaural_loc.ros.qos import ANY_PUBLISHER
from binaural_loc.ros.queues import catch_up
from binaural_loc.ros.runner import Runner, run
from binaural_loc.ros.settings import DistanceSettings, FrameSettings, ListeningSettings, TalkerFrameSettings
from binaural_loc.ros.status import Status
from binaural_loc.ros.switch import Switch
from binaural_loc.ros.times import header_at, now_s
from binaural_loc.settings import LocalizerSettings, PoseSettings, Settings
from binaural_loc.stamped import StampedLocalizer
from binaural_loc.tracking.transforms import stamp_seconds
from binaural_loc.updates import Source, Update

_MOMENT_S, _MOST_MOMENTS = 0.005, 10
_LOSING = "audio is lost: unless its source has just been paused or replugged, check the CPU's load and the network"
_DROPPING = "old audio is dropped, because this node gets too little CPU: lighten the load"


class LocalizerNode:
    def __init__(self, node: Node) -> None:
        self._node, self._log = node, node.get_logger()
        self._settings = Tunable(node, "localizer_node", self._retune)
        settings, pose = self._settings[LocalizerSettings], follow_pose(node, self._settings[PoseSettings])
        self._prefix = self._settings[TalkerFrameSettings].talker_frame_prefix
        self._core, self._backlog = StampedLocalizer(Localizer(RATE, settings), pose), Backlog()
        self._reference, self._lag_s = "", 0.0
        self._robot_speaking = self._lacks_info = self._has_skipped = False

        self._doa = node.create_publisher(DoaArray, "doa", 10)
        self._markers = node.create_publisher(MarkerArray, "doa_markers", 10)
        self._transforms = node.create_publisher(TFMessage, "/tf", 10) if self._prefix else None
        self._status = Status(node, self._explain_silence, self._describe)
        self._switch = Switch(node, self._settings[ListeningSettings].start_listening, self._switched)
        self._switched()
        node.create_subscription(
            JointState, "commanded_angles", partial(pose.receive, "commanded_angles"), ANY_PUBLISHER
        )
        self._poses = [one for one in node.subscriptions if one.msg_type in (TFMessage, JointState)]
        node.create_subscription(Bool, "robot_speaking", self._set_speaking, 10)
        self._audio = AudioSubscriber(node, self._hear)
        self._log.info(f"listening on {self._audio.topics}, with model {settings.model} and head {settings.head}")

    def serve(self, runner: Runner) -> None:
        """Callbacks have their turn between any two chunks of a backlog."""
        _return_memory()
        while True:
            runner.spin_once(0 if self._backlog else math.inf)
            if self._backlog:
                self._work()

    def _set_speaking(self, message: Bool) -> None:
        self._robot_speaking = message.data

    def _switched(self) -> None:
        self._backlog.clear()
        self._has_skipped = True
        self._status.set_paused(not self._switch.is_on)

    def _retune(self, settings: Settings) -> None:
        if isinstance(settings, LocalizerSettings):
            self._core.localizer.change(**asdict(settings))
        elif isinstance(settings, PoseSettings):
            self._core.pose.settings = settings

    def _hear(self, message: Any, info: Any) -> None:
        if self._switch.is_on:
            self._keep(message, info)
            self._work()

    def _keep(self, message: Any, info: Any) -> None:
        self._lacks_info = needs_info(message) and info is None
        if self._lacks_info:
            return
        try:
            pcm = decode(message, info)
        except InputError as error:
            self._status.report(str(error))
            return
        if len(pcm.samples):
            frame = message.header.frame_id or self._settings[FrameSettings].frame_id
            self._backlog.add(Heard(pcm, stamp_seconds(message.header.stamp), frame, self._robot_speaking))

    def _gather(self) -> None:
        """After a stall, DDS hands over its own backlog only if it is given the CPU for a moment."""
        for attempt in range(_MOST_MOMENTS):
            arrivals = list(self._audio.waiting())
            for message, info in arrivals:
                self._keep(message, info)
            if (attempt and not arrivals) or not self._backlog.awaits_more(time.monotonic()):
                return
            time.sleep(_MOMENT_S)

    def _work(self) -> None:
        """Localise one chunk."""
        # On simulated time nothing is ever too old, so chunks stay in the subscription and no backlog forms.
        if self._switch.is_on and not self._node.get_clock().ros_time_is_active:
            self._gather()
        if not self._backlog:
            return
        dropped_s, chunk = self._backlog.dropped_s, self._backlog.pop(time.monotonic())
        if self._backlog.dropped_s > dropped_s:
            self._status.mishap(_DROPPING)
            self._has_skipped = True
        if self._has_skipped:
            self._core.skip_to(chunk.stamp_s)
            self._has_skipped = False
        self._localize(chunk)

    def _localize(self, chunk: Heard) -> None:
        catch_up(self._poses)
        lost_s = self._core.lost_s
        try:
            updates = self._core.hear(chunk.pcm, chunk.stamp_s, chunk.frame, chunk.robot_speaking)
        except InputError as error:
            self._status.report(str(error))
            return
        for update in updates:
            self._publish(update, chunk.frame)
        if self._core.reference.description != self._reference:
            self._reference = self._core.reference.description
            self._log.info(self._reference)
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
            self._markers.publish(to_markers(header, update.sources, self._distance_m))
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
            "tracking": self._reference.partition(":")[0],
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

    def _explain_silence(self) -> str:
        if self._lacks_info:
            return "audio arrives, but not its format: publish audio_info beside it, or remap audio_info"
        return f"no audio arrives on {self._audio.topics}: start or enable capture_node, or remap audio_stamped"


def _return_memory() -> None:
    """Preparing a head takes 70 MB for a moment, which glibc would keep for good."""
    ctypes.CDLL(None).malloc_trim(0)


def main() -> int:
    return run("localizer_node", lambda runner: LocalizerNode(runner.node).serve(runner))
