"""What a user can say about an evaluation."""

from dataclasses import dataclass

from binaural_loc.errors import InputError
from binaural_loc.evaluation.figures import read_limits
from binaural_loc.settings import Settings, setting


@dataclass(frozen=True)
class EvaluationSettings(Settings):
    bag: str = setting("", "The bag to replay. If empty, a live run is scored.")
    topic: str = setting("", "The bag's audio topic, if it has several.")
    duration_s: float = setting(0.0, "How much of a live run to score. 0 goes on until Ctrl-C.", 0, 10**6)
    truth: str = setting("", "A table of who talks when and where, or a folder of tables named after the recordings.")
    truth_topic: str = setting("", "Or a DoaArray topic that tells the truth. If no truth is given or found: truth.")
    truth_frames: str = setting("", "Or the talkers' frames in the transforms, with commas between them.")
    lateral_within_deg: float = setting(10.0, "A report this near in lateral angle is a hit.", 0, 180)
    sphere_within_deg: float = setting(20.0, "A report this near on the sphere is a hit.", 0, 180)
    start_grace_s: float = setting(0.3, "For this long after starting, a talker counts neither way.", 0, 10)
    end_grace_s: float = setting(1.0, "For this long after stopping, a talker counts neither way.", 0, 10)
    at_least: str = setting("", "Fail if a figure is lower, as in lateral_f1=80,recall=50.")
    at_most: str = setting("", "Fail if a figure is higher, as in onset_delay_ms=400.")
    report: str = setting("", "The HTML page to write. If empty: evaluation.html, with a number if that is taken.")

    def __post_init__(self) -> None:
        super().__post_init__()
        read_limits(self.at_least, is_lowest=True)
        read_limits(self.at_most, is_lowest=False)
        if sum(map(bool, (self.truth, self.truth_topic, self.truth_frames))) > 1:
            raise InputError("there is more than one truth: give a table, a topic or frames")
