"""Decide how far to turn for a talker, so that the head arrives once and then stays still."""

import math

from binaural_loc.attention.choice import LONGEST_STEP_S, Talker
from binaural_loc.geometry import wrap
from binaural_loc.settings import TurnSettings

DOUBT = 0.03
"""More doubt than this about front and back is worth a small turn."""
LIKELY_BEHIND, PROBE_S = 0.65, 0.6
"""If the doubt is still this large after that turn has had time to tell, it is worth a larger one."""
GO_ON, GO_BACK = math.radians(1.0), math.radians(2.5)
"""How much error beyond the dead band, times seconds, restarts a head that has arrived. Noise seldom adds up to it."""
EITHER_WAY = math.radians(150)
"""A talker further off than this is reached by going on round, not by turning back."""


class Aim:
    """The turn towards one talker. Angles are radians."""

    def __init__(self, settings: TurnSettings, identity: int, elevation: float) -> None:
        self._settings, self.id = settings, identity
        self.remaining = 0.0
        """How much further to turn to the left. Whoever turns the head takes off what they have commanded."""
        self.elevation = elevation
        self._way = self._furthest = 0.0
        self._seen_s = -math.inf
        self._urge, self._was_onward = 0.0, False
        self._start: tuple[float, float] | None = None

    def update(self, talker: Talker, facing: float) -> None:
        """`facing` is the azimuth that the head has been told to point at so far."""
        if talker.heard_s == self._seen_s:
            return
        seconds, self._seen_s = min(talker.heard_s - self._seen_s, LONGEST_STEP_S), talker.heard_s
        band, probe = math.radians(self._settings.dead_band_deg), math.radians(self._settings.probe_deg)
        if talker.elevation is not None and abs(talker.elevation - self.elevation) > 1.5 * band:
            self.elevation = talker.elevation

        error = float(wrap(talker.azimuth - facing))
        if error * self._way < -EITHER_WAY:
            error += 2 * math.pi * self._way
        is_onward = error * self._way > 0
        beyond = abs(error) - (band / 2 if is_onward else band)
        urge = max(self._urge if is_onward == self._was_onward else 0.0, 0.0)
        self._urge, self._was_onward = urge + beyond * seconds, is_onward
        goes = beyond > 0 and (not self._way or self._urge > (GO_ON if is_onward else GO_BACK))
        goes |= is_onward and abs(self.remaining) > 1e-6
        self.remaining = 0.0
        if goes:
            # Stop short of an uncertain direction: going on is seamless, and coming back is not.
            self._way, self._urge = math.copysign(1, error), 0.0
            self.remaining = error - self._way * min(talker.azimuth_std / 2, abs(error) / 4)

        # A talker who seems to be straight ahead may be right behind. Only a turn can tell.
        started_s, start = self._start = self._start or (talker.heard_s, facing)
        if talker.doubt > LIKELY_BEHIND and talker.heard_s - started_s > PROBE_S:
            probe *= 3
        self._furthest = max(self._furthest, abs(float(wrap(facing - start))))
        to_probe = probe - self._furthest
        if talker.doubt > DOUBT and to_probe > max(abs(self.remaining), probe / 10):
            self._way = self._way or math.copysign(1, error)
            self.remaining = self._way * to_probe
