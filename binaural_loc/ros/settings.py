"""The settings that only nodes have, and which node takes which. One name means one thing in every node."""

from dataclasses import dataclass

from binaural_loc.audio import HIGHEST_RATE, LOWEST_RATE
from binaural_loc.errors import InputError
from binaural_loc.evaluation.settings import EvaluationSettings
from binaural_loc.settings import LocalizerSettings, PoseSettings, Setting, Settings, TurnSettings, setting


@dataclass(frozen=True)
class FrameSettings(Settings):
    frame_id: str = setting(
        "ears", "The frame between the ears (x forward, y left, z up), for audio that names none.", live=True
    )


@dataclass(frozen=True)
class AudioTopicSettings(Settings):
    audio_topic: str = setting("audio_stamped", "The microphones' stamped audio. audio_info lies in its namespace.")


@dataclass(frozen=True)
class CaptureSettings(Settings):
    device: str = setting("", "Any part of the input device's name. Empty takes the system's default.", live=True)
    channels: tuple[int, ...] = setting(
        LocalizerSettings.channels, "Every channel up to the highest of these is published.", 0, 254, live=True
    )
    sample_rate: int = setting(0, "The rate to capture at. 0 takes the device's own.", 0, HIGHEST_RATE, live=True)
    file: str = setting("", "A sound file to play in place of the device, or demo for the bundled scene.")
    loop: bool = setting(False, "Whether the file repeats. Otherwise the node ends with it.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.sample_rate < LOWEST_RATE:
            raise InputError(
                f"sample_rate cannot be {self.sample_rate}: give {LOWEST_RATE} Hz or more, or 0 for the device's"
            )


@dataclass(frozen=True)
class ListeningSettings(Settings):
    start_listening: bool = setting(True, "Whether to listen from the start, or only once ~/enable has been called.")


@dataclass(frozen=True)
class DistanceSettings(Settings):
    talker_distance_m: float = setting(
        1.5,
        "How far away markers, transforms and the target put a talker. Distance is not measured.",
        0.1,
        100,
        live=True,
    )


@dataclass(frozen=True)
class TalkerFrameSettings(Settings):
    talker_frame_prefix: str = setting("", "If given, each talker gets a transform, named by this and their id.")


@dataclass(frozen=True)
class DriveSettings(Settings):
    head_topic: str = setting("head_controller/joint_trajectory", "Where commands for the named joints go.")
    head_message: str = setting("JointTrajectory", "JointTrajectory, or Float64MultiArray (pan first, then tilt).")
    base_topic: str = setting("", "Where speeds for the base go, such as cmd_vel. If empty, the base never turns.")
    base_message: str = setting("TwistStamped", "TwistStamped, or Twist, which Nav2 takes up to Jazzy.")
    base_frame: str = setting("base_link", "The base's frame, which a TwistStamped names and the neck stands on.")

    def __post_init__(self) -> None:
        super().__post_init__()
        _choose("head_message", self.head_message, "JointTrajectory", "Float64MultiArray")
        _choose("base_message", self.base_message, "TwistStamped", "Twist")


@dataclass(frozen=True)
class EnableSettings(Settings):
    start_enabled: bool = setting(True, "Whether to move from the start, or only once ~/enable has been called.")


@dataclass(frozen=True)
class SimulationSettings(Settings):
    head: str = setting(LocalizerSettings.head, "The head that the simulated robot has. For auto, it has a human one.")
    feedback: str = setting("transforms", "What it tells of its motion: transforms, joint_states or nothing.")

    def __post_init__(self) -> None:
        super().__post_init__()
        _choose("feedback", self.feedback, "transforms", "joint_states", "nothing")


def _choose(name: str, value: str, *choices: str) -> None:
    if value not in choices:
        raise InputError(f"{name} cannot be {value!r}: give {' or '.join(choices)}")


NODES: dict[str, tuple[type[Settings], ...]] = {
    "localizer_node": (
        LocalizerSettings,
        AudioTopicSettings,
        FrameSettings,
        PoseSettings,
        DistanceSettings,
        TalkerFrameSettings,
        ListeningSettings,
    ),
    "capture_node": (CaptureSettings, AudioTopicSettings, FrameSettings, ListeningSettings),
    "head_turn_node": (PoseSettings, DriveSettings, EnableSettings, TurnSettings, DistanceSettings),
    "simulated_robot_node": (SimulationSettings, AudioTopicSettings, FrameSettings, PoseSettings, DriveSettings),
    "evaluation_node": (EvaluationSettings, AudioTopicSettings),
    "print_node": (),
}
TUNABLE = ("localizer_node", "capture_node", "head_turn_node")
"""The nodes whose `live` settings change while they run."""


def parameters(*nodes: str) -> dict[str, Setting]:
    """The parameters of these nodes. Of two with one name, the first is kept."""
    found: dict[str, Setting] = {}
    for node in nodes:
        for group in NODES[node]:
            for declared in group.describe():
                found.setdefault(declared.name, declared)
    return found
