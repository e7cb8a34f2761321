"""Voices that turn with the robot, such as its own loudspeaker or a rider. Chasing one would never end."""

import math
from typing import NamedTuple

from binaural_loc.attention.guard import clamp

LONGEST_CHASE = math.radians(170)
"""How far the head may turn one way for a voice that comes no nearer."""
SAME_SINE = 0.2
"""Lateral angles are compared by their sines, whose error is much the same ahead and at the sides."""
SETTLED_S = 0.5
"""During a turn and for this long after, a voice on board is reported partly where a talker in the room would be."""
REPORTS_TO_CLEAR, FACED_REPORTS = 2, 8
"""So many reports in a row end a chase: settled ones that fit no seat, or any in which the talker is faced."""
ARRIVED, AHEAD = math.radians(2), math.radians(8)
KEPT_S = 120.0
"""How long a seat is left alone after its voice was last heard."""


class Posture(NamedTuple):
    """The neck's angle and how far the base has turned, in radians."""

    pan: float
    base_heading: float


class Report(NamedTuple):
    """One hearing of the voice that the head is turning to."""

    lateral: float
    posture: Posture
    remaining: float
    """How much further the head would turn if it could."""
    is_settled: bool

    @property
    def is_faced(self) -> bool:
        return not self.remaining and abs(self.lateral) < AHEAD


class _Seat(NamedTuple):
    """A place on the robot."""

    azimuth: float
    """From the head if it is on the head, or else from the base."""
    is_on_head: bool

    def explains(self, lateral: float, posture: Posture) -> bool:
        return abs(math.sin(self.azimuth - posture.pan * (not self.is_on_head)) - math.sin(lateral)) < SAME_SINE


class OnBoardVoices:
    """A chase lasts as long as the voice may have stayed in one seat. It is limited to half a turn.

    Only lateral angles are used, because such a voice gives no way to tell front from back. Ids are of no use either,
    since it does not move as its track expects.
    """

    def __init__(self) -> None:
        self._heard_s: dict[_Seat, float] = {}
        self._first: Report | None = None
        self._misses: dict[_Seat, int] = {}
        """The seats that the voice may have, with the number of reports in a row that have not fitted each."""
        self._faced = 0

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
        turned = self._turned(posture)
        return clamp(turn, min(-LONGEST_CHASE - turned, 0), max(LONGEST_CHASE - turned, 0))

    def gives_up(self, time_s: float, report: Report) -> bool:
        """Take a report. Returns whether the head can turn no further, and the voice is on board."""
        lateral, posture = report[:2]
        self._faced = self._faced + 1 if report.is_faced else 0
        if report.is_settled:
            misses = {seat: 0 if seat.explains(lateral, posture) else count + 1 for seat, count in self._misses.items()}
            self._misses = {seat: count for seat, count in misses.items() if count < REPORTS_TO_CLEAR}
        if not self._misses or self._faced >= FACED_REPORTS:
            on_base = [_Seat(azimuth + posture.pan, False) for azimuth in (lateral, math.pi - lateral)]
            self._first = report
            self._misses = {} if report.is_faced else dict.fromkeys([_Seat(lateral, True), *on_base], 0)
        found = [seat for seat, count in self._misses.items() if not count]
        is_stuck = report.is_settled and abs(report.remaining) >= ARRIVED
        if not (found and is_stuck) or self._may_be_in_the_room(report):
            return False
        self._heard_s |= dict.fromkeys(found, time_s)
        self._first, self._misses = None, {}
        return True

    def _turned(self, posture: Posture) -> float:
        return sum(posture) - sum(self._first.posture) if self._first else 0.0

    def _may_be_in_the_room(self, report: Report) -> bool:
        """A neck at its limit may hear a talker behind it at the same lateral angle as before."""
        turned = self._turned(report.posture)
        first = self._first.lateral if self._first else report.lateral
        misses = (math.sin(azimuth - turned) - math.sin(report.lateral) for azimuth in (first, math.pi - first))
        return abs(turned) < 0.95 * LONGEST_CHASE and min(map(abs, misses)) < SAME_SINE
