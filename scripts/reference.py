"""Rewrite what derives from the settings and the messages: `python -m scripts.reference`."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path

from binaural_loc.ros.launch.arguments import as_text
from binaural_loc.ros.settings import NODES, TUNABLE, parameters
from binaural_loc.settings import Setting
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.training.settings import AuralNetSettings, BilSettings, SteeredSettings, TrainingSettings

ROOT = Path(__file__).parents[1]
MARK = "<!-- The rest is written by `python -m scripts.reference`. -->\n"
RECIPE = {
    "scenes": SceneSettings.describe(),
    "training": TrainingSettings.describe(),
    "network, for steered": SteeredSettings.describe(),
    "network, for auralnet": AuralNetSettings.describe(),
    "network, for bil": BilSettings.describe(),
}


def generated() -> dict[Path, str]:
    """Each file, as it should be."""
    nodes = {node: parameters(node).values() for node in NODES if NODES[node]}
    endings = {
        ROOT / "docs" / "ros.md": _messages() + _tables("Parameters", nodes),
        ROOT / "docs" / "training.md": _tables("Recipe settings", RECIPE),
    }
    pages = {page: page.read_text().partition(MARK)[0] + MARK + ending for page, ending in endings.items()}
    return {**pages, ROOT / "config" / "nodes.yaml": _parameter_file()}


def _messages() -> str:
    blocks = (f"\n### {path.stem}\n\n```\n{path.read_text()}```\n" for path in sorted(ROOT.glob("msg/*.msg")))
    return "\n## Messages\n" + "".join(blocks)


def _tables(title: str, groups: Mapping[str, Iterable[Setting]]) -> str:
    text = f"\n## {title}\n"
    for name, settings in groups.items():
        text += f"\n### {name}\n\n| Name | Default | Range | Meaning |\n| --- | --- | --- | --- |\n"
        text += "".join(_row(setting, name in TUNABLE and setting.live) for setting in settings)
    return text


def _row(setting: Setting, is_live: bool) -> str:
    bounds = f"{setting.low:g} to {setting.high:g}" if math.isfinite(setting.high - setting.low) else ""
    return (
        f"| `{setting.name}`{' (live)' * is_live} | `{as_text(setting.default)}` | {bounds} | {setting.description} |\n"
    )


def _parameter_file() -> str:
    text = (
        "# Every parameter at its default. Copy this file, change it, and launch with params_file:=YOUR_COPY.\n"
        "# It is written by `python -m scripts.reference`.\n/**:\n  ros__parameters:\n"
    )
    for name, setting in parameters(*NODES).items():
        off = "# " if setting.default == () else ""  # Nodes in C++ that share the file would refuse an empty list.
        text += f"    # {setting.description}\n    {off}{name}: {as_text(setting.default)}\n"
    return text


if __name__ == "__main__":
    for file, content in generated().items():
        file.write_text(content)
