"""The scores of several models on several recordings, as a report."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from binaural_loc.evaluation.charts import COLOURS, Chart, label, lines
from binaural_loc.evaluation.figures import FIGURES, missed_limits
from binaural_loc.evaluation.report import Report, Table, settings_table
from binaural_loc.evaluation.scores import Scores, Trace
from binaural_loc.evaluation.settings import EvaluationSettings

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
        record = {"models": models, "recordings": self._rows, "settings": settings}
        record_end = {"missed_limits": self.missed, "failures": self.failures}
        rows, details = self._rows, self._charts(models)
        if len(rows) > len(totals):
            details["Recordings"] = [
                ["Recording", "Model", *(FIGURES[name] for name in _BRIEF)],
                *([row[name] for name in ("recording", "model", *_BRIEF)] for row in rows),
            ]
            rows = [{"model": total["model"], "recording": "all"} | total for total in totals] + rows
        details["Settings"] = settings_table(settings)
        figures: list[list[object]] = [["", *self.totals]]
        figures += [[text, *(total[name] for total in totals)] for name, text in FIGURES.items()]
        notes = [*self.missed, *(f"left out {failure}" for failure in self.failures), *self._notes]
        return Report(
            f"Evaluation of {subject}", totals[0] | record | record_end, rows, {"Figures": figures}, details, notes
        )

    def _charts(self, models: list[dict[str, Any]]) -> dict[str, Chart | Table]:
        charts: dict[str, Chart | Table] = {
            f"Azimuth over time: {model}": _over_time(model, scores.trace, COLOURS[number % len(COLOURS)])
            for number, (model, scores) in enumerate(self.totals.items())
        }
        for grouping, (word, axis) in _GROUPINGS.items():
            for figure in ("lateral_error_deg", "great_circle_error_deg" if word == "direction" else "lateral_recall"):
                curves = {one["model"]: {g[grouping]: g[figure] for g in one[f"by_{grouping}"]} for one in models}
                if any(curves.values()):
                    charts[f"{FIGURES[figure].partition(',')[0]} by {word}"] = lines(curves, axis, FIGURES[figure])
        return charts


def _over_time(model: str, trace: Trace, colour: str) -> Chart:
    def draw(axes: Any) -> None:
        true = [(time_s, azimuth) for time_s, azimuths, _ in trace.points for azimuth in azimuths]
        mirrored = [(time_s, (360 - azimuth) % 360 - 180) for time_s, azimuth in true]
        said = [(time_s, azimuth) for time_s, _, azimuths in trace.points for azimuth in azimuths]
        for name, points, marker, size, shade in (
            ("mirror of the truth", mirrored, "s", 7, "#eceff3"),
            ("truth", true, "s", 7, "#a9b2be"),
            (model, said, "o", 2.5, colour),
        ):
            style = {"color": shade, "markersize": size, "label": label(name), "rasterized": True}
            axes.plot([point[0] for point in points], [point[1] for point in points], marker, **style)
        axes.set(
            xlabel="Time, s", ylabel="Azimuth, degrees (+90 is left)", ylim=(-188, 188), yticks=range(-180, 181, 90)
        )
        axes.set_xlim(0, trace.points[-1][0] if trace.points else 1)

    return draw
