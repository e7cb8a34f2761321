"""What a user can say about an evaluation."""

from dataclasses import dataclass

from binaural_loc.settings import Settings, setting


@dataclass(frozen=True)
class EvaluationSettings(Settings):
    truth: str = setting("", "Where the talkers really were.")
