"""Watches two channels as they stream, and notices when they cannot carry a direction."""

from collections import deque
from dataclasses import dataclass

from binaural_loc.arrays import Array
from binaural_loc.audio.blocks import Block
from binaural_loc.audio.spectra import SecondBuffer
from binaural_loc.health.findings import Finding
from binaural_loc.health.levels import LevelMonitor
from binaural_loc.health.pairing import FAR_WEAKER, FAR_WEAKER_DB, WEAKER_DB, Agreement, imbalance, imbalance_db
from binaural_loc.health.signals import SignalMonitor

_BALANCE_SECONDS = 3


@dataclass(frozen=True)
class Health:
    """The state of the channels after one block."""

    fault: Finding | None
    """What stops directions now."""
    warnings: tuple[Finding, ...]
    is_usable: bool
    """Whether the channels have been seen to work, and have no fault now."""
    spectra: Array | None
    """Those of the second that this block completed, if it did, so that later steps need not compute them again."""


class ChannelMonitor:
    """Checks each block for what shows at once, and each second for what takes longer."""

    def __init__(self, balance_db: float = 0.0) -> None:
        """`balance_db` is how much louder the left microphone is known to be."""
        self._signals, self._levels, self._second = SignalMonitor(), LevelMonitor(), SecondBuffer()
        self._balance_db, self._imbalances_db = balance_db, deque[float](maxlen=_BALANCE_SECONDS)
        self._agreement, self._is_related, self._was_paired = Agreement(), True, False
        self._pairing_fault: Finding | None = None
        self._pairing_warnings: tuple[Finding, ...] = ()

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return self._levels.warnings + self._pairing_warnings

    @property
    def fault_throughout(self) -> Finding | None:
        """Why none of the audio so far could carry a direction, if none could."""
        return self._signals.fault_throughout or (None if self._was_paired else self._pairing_fault)

    def check(self, block: Block) -> Health:
        self._signals.add(block.raw, block.duration_s)
        self._levels.add(block.raw, block.duration_s, self._signals.power, block.was_corrupt)
        spectra = None if block.is_muted else self._second.push(block.samples)
        if spectra is not None:
            self._check_pairing(spectra)
        fault = self._signals.fault or self._pairing_fault
        return Health(fault, self.warnings, self._signals.has_worked and not fault, spectra)

    def _check_pairing(self, spectra: Array) -> None:
        if self._signals.symptom or not self._signals.has_worked:  # A dead channel must leave no trace once mended.
            self._agreement = Agreement()
            return
        self._agreement.add(spectra)
        if (is_related := self._agreement.is_related) is not None:
            self._agreement, self._is_related = Agreement(), is_related

        # Every one of the last few seconds must lean the same way, so a knock on one microphone changes nothing.
        self._imbalances_db.append(imbalance_db(spectra) - self._balance_db)
        left_by_db = max(min(self._imbalances_db), 0) + min(max(self._imbalances_db), 0)
        # Once a channel is far weaker, it stays so until the imbalance is too small even to warn of.
        found = imbalance(left_by_db, WEAKER_DB if self._pairing_fault in FAR_WEAKER else FAR_WEAKER_DB)
        self._pairing_fault = Finding.UNRELATED if not self._is_related else found if found in FAR_WEAKER else None
        self._pairing_warnings = (found,) if found and not self._pairing_fault else ()
        self._was_paired |= bool(is_related) and found not in FAR_WEAKER
