"""The scores of several models on several recordings, as a report."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from binaural_loc.evaluation.charts import Chart, lines
from binaural_loc.evaluation.figures import FIGURES, HEADLINES, PAPERS, missed_limits
from binaural_loc.evaluation.report import Report, Table
from binaural_loc.evaluation.scores import Scores
from binaural_loc.evaluation.settings import EvaluationSettings
from binaural_loc.evaluation.timeline_chart import over_time

_GROUPINGS = {
    "azimuth_deg": ("direction", "True azimuth, degrees (+90 is left)"),
    "snr_db": ("SNR", "SNR, dB: the table's, or else estimated from the audio"),
}
_BRIEF = ("lateral_f1", "f1", "lateral_error_deg", "onset_delay_ms", "scored_s")


class Results:
    def __init__(self, settings: EvaluationSettings) -> None:
        self._settings = settings
        self._rows: list[dict[str, Any]] = []
        self._notes: dict[str, None] = {}
        self.totals: dict[str, Scores] = {}
        self.failures: list[str] = []
        """Why recordings were left out."""

    def add(self, model: str, recording: str, scores: Scores, notes: Sequence[str]) -> None:
        self.totals.setdefault(model, Scores()).add(scores)
        self._rows.append({"model": model, "recording": recording} | scores.figures())
        self._notes |= dict.fromkeys(f"{recording}: {note}" for note in notes)

    @property
    def missed(self) -> list[str]:
        limits = self._settings.at_least, self._settings.at_most
        return [
            f"{model}: {one}"
            for model, scores in self.totals.items()
            for one in missed_limits(scores.figures(), *limits)
        ]

    def report(self, subject: str, other_settings: dict[str, Any]) -> Report:
        """At the top of its JSON stand the first model's figures."""
        totals = [{"model": model} | scores.figures() for model, scores in self.totals.items()]
        settings = other_settings | asdict(self._settings)
        models = [
            total | {f"by_{name}": scores.grouped(name) for name in _GROUPINGS}
            for total, scores in zip(totals, self.totals.values(), strict=True)
        ]
        record: dict[str, Any] = {"models": models, "recordings": self._rows, "settings": settings}
        record_end = {"missed_limits": self.missed, "failures": self.failures}
        rows, details = self._rows, self._charts(models)
        if len(rows) > len(totals):
            details["Recordings"] = [
                ["Recording", "Model", *(FIGURES[name] for name in _BRIEF)],
                *([row[name] for name in ("recording", "model", *_BRIEF)] for row in rows),
            ]
            rows = [{"model": total["model"], "recording": "all"} | total for total in totals] + rows

        def table(texts: dict[str, str]) -> Table:
            return [["", *self.totals], *([text, *(one[name] for one in totals)] for name, text in texts.items())]

        further = {
            "Figures": table({name: text for name, text in FIGURES.items() if name not in PAPERS}),
            "The papers' measures": table({name: FIGURES[name] for name in PAPERS}),
        }
        notes = [*self.missed, *(f"left out {failure}" for failure in self.failures), *self._notes]
        record = totals[0] | record | record_end
        return Report(
            f"Evaluation of {subject}", record, rows, {"In brief": table(HEADLINES)}, details, notes, further, settings
        )

    def _charts(self, models: list[dict[str, Any]]) -> dict[str, Chart | Table]:
        charts: dict[str, Chart | Table] = {
            f"Azimuth over time: {model}": over_time(scores.trace) for model, scores in self.totals.items()
        }
        for grouping, (word, axis) in _GROUPINGS.items():
            for figure in ("lateral_error_deg", "great_circle_error_deg" if word == "direction" else "lateral_recall"):
                curves = {one["model"]: {g[grouping]: g[figure] for g in one[f"by_{grouping}"]} for one in models}
                if any(curves.values()):
                    charts[f"{FIGURES[figure].partition(',')[0]} by {word}"] = lines(curves, axis, FIGURES[figure])
        return charts
