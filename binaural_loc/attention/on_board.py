"""Voices that turn with the robot, such as its own loudspeaker or a rider. Chasing one would never end."""

import math
from dataclasses import dataclass
from typing import NamedTuple

LONGEST_CHASE = math.radians(175)
"""How far the head may turn one way before it has faced someone."""
TELLING_TURN = math.radians(30)
"""After a turn of this size, anyone who stands in the room is heard at another angle."""
SAME_SINE = 0.2
"""Lateral angles are compared by their sines, whose error is much the same ahead and at the sides."""
LISTENING_S = 1.0
"""How long a head that is stuck listens for the voice that it set off for, before it starts a new chase."""
SETTLED_S = 1.0
"""For this long after a turn, talkers may be reported from their tracks alone, where the turn should have put them."""
KEPT_S = 120.0
"""How long a voice on board is left alone after it was last heard."""


class Posture(NamedTuple):
    """What the neck and the base have been told, in radians."""

    pan: float
    base_heading: float


@dataclass(frozen=True)
class _Seat:
    """A place on the robot that a voice may have come from."""

    azimuth: float
    """In the head's frame, at `posture`."""
    posture: Posture
    is_on_head: bool

    def explains(self, lateral: float, now: Posture) -> bool:
        azimuth = self.azimuth + (0 if self.is_on_head else self.posture.pan - now.pan)
        return abs(math.sin(azimuth) - math.sin(lateral)) < SAME_SINE

    def has_turned(self, now: Posture) -> bool:
        by_neck = now.pan - self.posture.pan if self.is_on_head else 0
        return abs(now.base_heading - self.posture.base_heading + by_neck) >= TELLING_TURN


class OnBoardVoices:
    """A chase is all the turning since someone was last faced. It is limited to half a turn.

    When the head can go no further, it listens. A voice that is still where it was before turning is on board.
    Lateral angles are compared, because such a voice gives no way to tell front from back.
    """

    def __init__(self) -> None:
        self._heard_s: dict[_Seat, float] = {}
        self._start: Posture | None = None
        self._suspects: list[list[_Seat]] = []
        """For each time that the head set off in this chase, the seats that the voice may have had."""
        self._stuck_s = math.inf

    def __bool__(self) -> bool:
        return bool(self._heard_s)

    def is_on_board(self, time_s: float, lateral: float, posture: Posture) -> bool:
        seats = [seat for seat in self._heard_s if seat.explains(lateral, posture)]
        self._heard_s |= dict.fromkeys(seats, time_s)
        return bool(seats)

    def expire(self, time_s: float) -> None:
        self._heard_s = {seat: at_s for seat, at_s in self._heard_s.items() if abs(time_s - at_s) < KEPT_S}

    def allowed(self, turn: float, posture: Posture) -> float:
        """As much of this turn as the chase has left."""
        turned = sum(posture) - sum(self._start or posture)
        return min(max(turn, min(-LONGEST_CHASE - turned, 0)), max(LONGEST_CHASE - turned, 0))

    def set_off(self, lateral: float, posture: Posture) -> None:
        """The head starts to turn for a voice at this lateral angle."""
        self._start, self._stuck_s = self._start or posture, math.inf
        seats = [
            _Seat(lateral, posture, True),
            _Seat(lateral, posture, False),
            _Seat(math.pi - lateral, posture, False),
        ]
        self._suspects = [*self._suspects[-50:], seats]

    def faced(self, lateral: float, posture: Posture) -> None:
        """The head is at rest, and the voice is ahead. Unless it was there before the turn too, the chase is over."""
        if self._suspects and not self._suspects[-1][0].explains(lateral, posture):
            self._end_chase()

    def gives_up(self, time_s: float, lateral: float, posture: Posture) -> bool:
        """The head can turn no further, and the voice is not ahead. Returns whether it is given up."""
        tested = [[seat for seat in seats if seat.has_turned(posture)] for seats in self._suspects]
        latest = next((seats for seats in reversed(tested) if seats), [])
        found = [seat for seat in latest if seat.explains(lateral, posture)]
        self._heard_s |= dict.fromkeys(found, time_s)
        self._stuck_s = min(self._stuck_s, time_s)
        if found or time_s - self._stuck_s > LISTENING_S:
            self._end_chase()
        return bool(found)

    def _end_chase(self) -> None:
        self._start, self._suspects, self._stuck_s = None, [], math.inf
