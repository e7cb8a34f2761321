"""Every setting, once. ROS parameters, command-line flags and the reference tables derive from `describe`."""

import difflib
import math
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any, TypeVar, get_args, get_origin

from binaural_loc.errors import InputError

T = TypeVar("T")
S = TypeVar("S", bound="Settings")


def setting(default: T, description: str, low: float = -math.inf, high: float = math.inf, live: bool = False) -> T:
    """Declare a field of a `Settings` class. In a tuple, the bounds hold for each item."""
    return field(default=default, metadata={"description": description, "low": low, "high": high, "live": live})


@dataclass(frozen=True)
class Setting:
    """The declaration of one setting."""

    name: str
    kind: type
    """bool, int, float or str: the type of the value or, with `is_list`, of its items."""
    is_list: bool
    default: Any
    description: str
    low: float
    high: float
    live: bool = False
    """Whether it can change while running."""

    def checked(self, value: Any) -> Any:
        """`value` in the declared type."""
        if not self.is_list:
            return self._checked_item(value)
        if isinstance(value, str) or not hasattr(value, "__iter__"):
            raise InputError(f"{self.name} is {value!r}: give a list")
        return tuple(self._checked_item(item) for item in value)

    def _checked_item(self, value: Any) -> Any:
        accepted, wanted = _KINDS[self.kind]
        if not isinstance(value, accepted):
            raise InputError(f"{self.name} cannot be {value!r}: give {wanted}")
        if self.kind in (int, float) and not self.low <= value <= self.high:
            raise InputError(f"{self.name} cannot be {value}: give {wanted} from {self.low:g} to {self.high:g}")
        return self.kind(value)


_KINDS: dict[type, tuple[Any, str]] = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: ((str, PurePath), "text"),
}


@dataclass(frozen=True)
class Settings:
    """A group of settings, checked when it is made."""

    def __post_init__(self) -> None:
        for declared in self.describe():
            object.__setattr__(self, declared.name, declared.checked(getattr(self, declared.name)))

    @classmethod
    def describe(cls) -> list[Setting]:
        described = []
        for item in fields(cls):
            annotation: Any = item.type
            is_list = get_origin(annotation) is tuple
            kind = get_args(annotation)[0] if is_list else annotation
            described.append(Setting(item.name, kind, is_list, item.default, **item.metadata))
        return described

    def changed(self: S, **changes: Any) -> S:
        """A copy with some settings changed."""
        names = [item.name for item in fields(self)]
        for name in changes.keys() - names:
            (closest,) = difflib.get_close_matches(name, names, n=1, cutoff=0)
            raise InputError(f"there is no setting {name!r}: did you mean {closest!r}?")
        return replace(self, **changes)

    def retuned(self: S, **changes: Any) -> S:
        """As `changed`, for something that is running: only `live` settings may differ."""
        new = self.changed(**changes)
        for declared in self.describe():
            if not declared.live and getattr(new, declared.name) != getattr(self, declared.name):
                raise InputError(f"{declared.name} cannot change while running: start again with the new value")
        return new


@dataclass(frozen=True)
class LocalizerSettings(Settings):
    """How to listen."""

    model: str = setting("steered", "steered, auralnet, bil, srp, or a model file.")
    head: str = setting(
        "auto",
        "auto (found by listening), human, pair:METRES (bare microphones), sphere:METRES (on a ball of that diameter), "
        "or a SOFA file.",
    )
    channels: tuple[int, ...] = setting(
        (0, 1), "The channels of the left and the right ear, counted from 0.", 0, 1023, live=True
    )
    memory_s: float = setting(20.0, "How long a silent talker keeps their id.", 0, 600, live=True)
    speaking_tail_s: float = setting(
        0.5, "How long the robot's own speech rings on after it has stopped.", 0, 10, live=True
    )
    longest_speech_s: float = setting(
        30.0, "How long one true on robot_speaking holds, unless it is repeated.", 1, 10**6, live=True
    )
    ignore_azimuths_deg: tuple[float, ...] = setting(
        (),
        "Azimuths in the head's frame, such as that of the robot's loudspeaker, that are never talkers.",
        -360,
        360,
        live=True,
    )
    ignore_fixed_azimuths_deg: tuple[float, ...] = setting(
        (), "Azimuths in the fixed frame, such as that of a television, that are never talkers.", -360, 360, live=True
    )
    ignore_within_deg: float = setting(15.0, "How far to each side of an ignored azimuth to ignore.", 0, 90, live=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.channels) != 2 or self.channels[0] == self.channels[1]:
            raise InputError(f"channels cannot be {list(self.channels)}: give two different ones, left ear first")


@dataclass(frozen=True)
class PoseSettings(Settings):
    """How to learn where the head points."""

    fixed_frame: str = setting(
        "odom", "The frame to track in. If the transforms lack it, their root is used.", live=True
    )
    pan_joint: str = setting("", "The joint that turns the head left and right.")
    tilt_joint: str = setting("", "The joint that tilts the head.")
    pan_is_reversed: bool = setting(False, "Whether a positive pan angle looks right, against REP-103.")
    tilt_is_reversed: bool = setting(False, "Whether a positive tilt angle looks up, against REP-103.")
    command_delay_s: float = setting(0.1, "How long the joints and the base take to follow a command.", 0, 2, live=True)


@dataclass(frozen=True)
class TurnSettings(Settings):
    """Whom to face, and how to move."""

    min_confidence: float = setting(0.6, "Talkers of less confidence draw no attention.", 0, 1, live=True)
    onset_s: float = setting(0.1, "How long someone must talk before the head turns to them.", 0, 10, live=True)
    dwell_s: float = setting(1.0, "The least time that the head stays with one talker.", 0, 60, live=True)
    interrupt_s: float = setting(
        3.0, "How long someone must talk over the one being faced to take over.", 0, 600, live=True
    )
    dead_band_deg: float = setting(
        8.0, "The head stays still for a talker this near to where it points.", 0, 90, live=True
    )
    probe_deg: float = setting(7.0, "How far to turn to tell ahead from behind. 0 never does.", 0, 90, live=True)
    max_speed_deg_s: float = setting(120.0, "The head's top speed, the base's share included.", 1, 1000, live=True)
    max_base_speed_deg_s: float = setting(60.0, "The base's top speed.", 1, 360, live=True)
    min_pan_deg: float = setting(-80.0, "How far the neck turns to the right.", -360, 0, live=True)
    max_pan_deg: float = setting(80.0, "How far the neck turns to the left.", 0, 360, live=True)
    max_look_up_deg: float = setting(30.0, "How far the neck tilts up.", 0, 80, live=True)
    max_look_down_deg: float = setting(20.0, "How far the neck tilts down.", 0, 80, live=True)
    open_loop: bool = setting(
        False, "Whether a neck without joint states may be trusted to start at 0, and to be moved by nothing else."
    )
    stale_s: float = setting(
        0.6, "Everything holds still when the newest directions are older than this.", 0.1, 10, live=True
    )
