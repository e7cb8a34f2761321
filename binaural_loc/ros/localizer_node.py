"""Audio in; directions, markers and talkers' transforms out."""

import math
from functools import partial
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from binaural_loc.arrays import RATE
from binaural_loc.audio.pcm import decode, needs_info
from binaural_loc.errors import InputError
from binaural_loc.localizer import Localizer
from binaural_loc.msg import DoaArray
from binaural_loc.ros.audio_topics import AudioSubscriber
from binaural_loc.ros.doa_messages import to_message
from binaural_loc.ros.markers import to_markers
from binaural_loc.ros.parameters import declare
from binaural_loc.ros.pose_topics import follow_pose, transform
from binaural_loc.ros.qos import ANY_PUBLISHER
from binaural_loc.ros.runner import Runner, run
from binaural_loc.ros.settings import DistanceSettings, FrameSettings, TalkerFrameSettings
from binaural_loc.ros.status import Status
from binaural_loc.ros.times import header_at
from binaural_loc.settings import LocalizerSettings
from binaural_loc.stamped import StampedLocalizer
from binaural_loc.tracking.transforms import stamp_seconds
from binaural_loc.updates import Source, Update

_LOSS_WARNING_PERIOD_S = 10.0


class LocalizerNode:
    def __init__(self, node: Node) -> None:
        self._log = node.get_logger()
        settings = declare(node, LocalizerSettings)
        self._frame_id = declare(node, FrameSettings).frame_id
        self._distance_m = declare(node, DistanceSettings).talker_distance_m
        self._prefix = declare(node, TalkerFrameSettings).talker_frame_prefix
        pose = follow_pose(node)
        self._core = StampedLocalizer(Localizer(RATE, settings), pose)
        self._reference = ""
        self._robot_speaking = self._lacks_info = False

        self._doa = node.create_publisher(DoaArray, "doa", 10)
        self._markers = node.create_publisher(MarkerArray, "doa_markers", 10)
        self._transforms = node.create_publisher(TFMessage, "/tf", 10) if self._prefix else None
        self._status = Status(node, self._explain_silence)
        node.create_subscription(
            JointState, "commanded_angles", partial(pose.receive, "commanded_angles"), ANY_PUBLISHER
        )
        node.create_subscription(Bool, "robot_speaking", self._set_speaking, 10)
        self._audio = AudioSubscriber(node, self._hear)
        self._log.info(f"listening on {self._audio.topics}, with model {settings.model} and head {settings.head}")

    def _set_speaking(self, message: Bool) -> None:
        self._robot_speaking = message.data

    def _hear(self, message: Any, info: Any) -> None:
        self._lacks_info = needs_info(message) and info is None
        if self._lacks_info:
            return
        frame, lost_s = message.header.frame_id or self._frame_id, self._core.lost_s
        try:
            pcm = decode(message, info)
            updates = self._core.hear(pcm, stamp_seconds(message.header.stamp), frame, self._robot_speaking)
        except InputError as error:
            self._status.report(str(error))
            return
        if self._core.reference.description != self._reference:
            self._reference = self._core.reference.description
            self._log.info(self._reference)
        if self._core.lost_s > lost_s:
            self._log.warning(
                f"{self._core.lost_s:.2f} s of audio has been lost so far: check the CPU's load and the network",
                throttle_duration_sec=_LOSS_WARNING_PERIOD_S,
            )
        for update in updates:
            self._publish(update, frame)

    def _publish(self, update: Update, frame: str) -> None:
        self._status.report(update.problem)
        header = header_at(update.time_s, frame)
        self._doa.publish(to_message(header, update.sources))
        if update.sources and self._markers.get_subscription_count():
            self._markers.publish(to_markers(header, update.sources, self._distance_m))
        if update.sources and self._transforms:
            self._transforms.publish(TFMessage(transforms=[self._frame(header, source) for source in update.sources]))

    def _frame(self, header: Header, source: Source) -> TransformStamped:
        """At the talker, with x pointing away from the robot."""
        pan, tilt = math.radians(source.azimuth_deg), -math.radians(source.elevation_deg or 0.0)
        return transform(header, f"{self._prefix}{source.id}", self._distance_m * source.direction, pan, tilt)

    def _explain_silence(self) -> str:
        if self._lacks_info:
            return "audio arrives, but not its format: publish audio_info beside it, or remap audio_info"
        return f"no audio arrives on {self._audio.topics}: start capture_node, or remap audio_stamped"


def _serve(runner: Runner) -> None:
    LocalizerNode(runner.node)
    runner.spin()


def main() -> int:
    return run("localizer_node", _serve)
