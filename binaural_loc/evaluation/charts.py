"""Charts, drawn only when a page is written, because matplotlib is slow to import."""

import io
from collections.abc import Callable, Mapping
from typing import Any

Chart = Callable[[Any], None]
"""Draws on matplotlib's axes."""

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's, which the colour-blind can tell apart."""
MARKERS = "os^Dv<>"


def as_svg(chart: Chart) -> str:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.4), constrained_layout=True, facecolor="white")
    axes = figure.subplots()
    axes.grid(color="#e4e8ee")
    axes.set_axisbelow(True)
    for side in ("top", "right"):
        axes.spines[side].set_visible(False)
    chart(axes)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "binaural_loc"}):
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text := io.StringIO(), format="svg", metadata=metadata, dpi=160)
    return text.getvalue()[text.getvalue().index("<svg") :]


def label(name: str) -> str:
    """A user's name for something, short enough for a legend, and with nothing that matplotlib would interpret."""
    name = name if name.isprintable() else ascii(name)
    return " " + (name if len(name) <= 28 else "..." + name[-25:]).replace("$", r"\$")


def lines(curves: Mapping[str, Mapping[float, float]], x_name: str, y_name: str) -> Chart:
    def draw(axes: Any) -> None:
        for number, (name, curve) in enumerate(curves.items()):
            style = {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}
            axes.plot(sorted(curve), [curve[x] for x in sorted(curve)], label=label(name), clip_on=False, **style)
        axes.set(xlabel=x_name, ylabel=y_name, ylim=(0, None))
        if len(places := {x for curve in curves.values() for x in curve}) <= 20:
            axes.set_xticks(sorted(places))

    return draw
