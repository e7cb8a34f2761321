"""Decide how far to turn for a talker, so that the head arrives once and then stays still."""

import math

from binaural_loc.attention.choice import LONGEST_REPORT_S, Candidate
from binaural_loc.geometry import wrap
from binaural_loc.settings import TurnSettings

WORTH_A_PROBE = 0.03
"""If the talker's mirror image is likelier than this, a small turn is made to tell the two apart."""
LIKELY_BEHIND, PROBE_S = 0.65, 0.6
"""If it is still this likely after that turn has had time to tell, a larger one is made."""
GO_ON, GO_BACK = math.radians(1.0), math.radians(2.5)
"""The integral of the error beyond the dead band that restarts a head that has arrived. Noise seldom adds up to it."""
EITHER_WAY = math.radians(150)
"""A talker further off than this is reached by going on round, not by turning back."""


class Aim:
    """The turn towards one talker. Angles are radians."""

    def __init__(self, settings: TurnSettings, identity: int) -> None:
        self._settings, self.id = settings, identity
        self.remaining = 0.0
        """How much further to turn to the left. Whoever turns the head takes off what they have commanded."""
        self.elevation: float | None = None
        """The elevation to look at, while the head is still on its way there."""
        self._way = self._furthest = 0.0
        self._seen_s = -math.inf
        self._error_integral, self._was_onward = 0.0, False
        self._start: tuple[float, float] | None = None

    def update(self, talker: Candidate, azimuth: float, elevation: float) -> None:
        """The angles are those that the head has been told to point at so far."""
        if talker.heard_s == self._seen_s:
            return
        seconds, self._seen_s = min(talker.heard_s - self._seen_s, LONGEST_REPORT_S), talker.heard_s
        band = math.radians(self._settings.dead_band_deg)
        aimed = elevation if self.elevation is None else self.elevation
        if talker.elevation is not None and abs(talker.elevation - aimed) > 1.5 * band:
            self.elevation = talker.elevation

        error = float(wrap(talker.azimuth - azimuth))
        if error * self._way < -EITHER_WAY:
            error += 2 * math.pi * self._way
        if self._should_turn(error, band, seconds):
            # Stop short of an uncertain direction: going on is seamless, and coming back is not.
            self._way, self._error_integral = math.copysign(1, error), 0.0
            self.remaining = error - self._way * min(talker.azimuth_std / 2, abs(error) / 4)
        else:
            self.remaining = 0.0
        self._probe(talker, azimuth, error)

    def _should_turn(self, error: float, band: float, seconds: float) -> bool:
        is_onward = error * self._way > 0
        beyond = abs(error) - (band / 2 if is_onward else band)
        so_far = max(self._error_integral, 0.0) if is_onward == self._was_onward else 0.0
        self._error_integral, self._was_onward = so_far + beyond * seconds, is_onward
        is_lasting = not self._way or self._error_integral > (GO_ON if is_onward else GO_BACK)
        return (beyond > 0 and is_lasting) or (is_onward and bool(self.remaining))

    def _probe(self, talker: Candidate, azimuth: float, error: float) -> None:
        """A talker who seems to be straight ahead may be right behind. Only a turn can tell."""
        started_s, start = self._start = self._start or (talker.heard_s, azimuth)
        is_behind = talker.mirror_probability > LIKELY_BEHIND and talker.heard_s - started_s > PROBE_S
        probe = math.radians(self._settings.probe_deg) * (3 if is_behind else 1)
        self._furthest = max(self._furthest, abs(float(wrap(azimuth - start))))
        to_probe = probe - self._furthest
        if talker.mirror_probability > WORTH_A_PROBE and to_probe > max(abs(self.remaining), probe / 10):
            self._way = self._way or math.copysign(1, error)
            self.remaining = self._way * to_probe
