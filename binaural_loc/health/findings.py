"""Everything that the checks can find."""

from enum import Enum


class Finding(Enum):
    """Its value is what the user is told: the cause, then the cure."""

    SILENT = "both channels are silent: check that the microphones are connected and not muted"
    DEAD_LEFT = "the left channel is dead: check its microphone, or choose other channels"
    DEAD_RIGHT = "the right channel is dead: check its microphone, or choose other channels"
    DUPLICATED = "both channels carry the same signal: use two raw microphones, not a mono or processed output"
    UNRELATED = "the two channels do not hear the same sounds: check both microphones, and that one sound card has both"
    FAR_WEAKER_LEFT = "the left channel is far weaker than the other: set equal gains, and uncover its microphone"
    FAR_WEAKER_RIGHT = "the right channel is far weaker than the other: set equal gains, and uncover its microphone"
    WEAKER_LEFT = "the left channel is weaker than the other, which bends directions: set equal gains, or calibrate"
    WEAKER_RIGHT = "the right channel is weaker than the other, which bends directions: set equal gains, or calibrate"
    CLIPPED = "the audio clips: lower the gain of both channels alike"
    OFFSET = "the audio has a DC offset, which wastes its range: turn on the sound card's high-pass filter"
    CORRUPT = "some samples are NaN or infinite, and count as zeros: check whatever produces the audio"
    WRAPPED_24 = (
        "the samples wrap round, as when 24-bit samples (S24_LE) are read as 32-bit ones: "
        "record as S32_LE, S24_3LE or S16_LE"
    )
    WRAPPED_SIGN = (
        "the samples wrap round, as when unsigned samples (U16_LE or U8) are read as signed ones, or the reverse: "
        "record as S16_LE, or state the true sample format"
    )

    # These take a whole recording to see, so only `doctor` and `calibrate` find them.
    INVERTED = "one channel is inverted: exchange the two signal wires of one microphone"
    DRIFTING = "the channels drift apart by {:.0f} ppm: put both microphones on one sound card"
    DELAYED = (
        "one channel is {:.1f} ms late, which no head explains: use one sound card, and no processing of either channel"
    )
    DENOISED = "the audio seems denoised or gated ({}): turn off noise suppression, echo cancelling and automatic gain"
    SWAPPED = "left and right are swapped: give the channels as {},{}"
    NOT_ASIDE = (
        "the voice did not come from one side, so left and right are unchecked: talk from straight out of one ear"
    )
    NO_VOICE = "nothing stood out of the noise: talk louder or nearer, or raise the gain of both channels"
    MOVING = "the delay between the channels changes steadily: if the talker stood still, they are on two sound cards"

    def worded(self, *details: object) -> "Findings":
        return {self: self.value.format(*details)}


Findings = dict[Finding, str]
"""Findings, each with its sentence."""
