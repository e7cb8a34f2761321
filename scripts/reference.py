"""Rewrite what derives from the settings and the messages: `python -m scripts.reference`."""

import math
from pathlib import Path

from binaural_loc.ros.launch_arguments import as_text
from binaural_loc.ros.settings import NODES, parameters
from binaural_loc.settings import Setting

ROOT = Path(__file__).parents[1]
MARK = "<!-- The rest is written by `python -m scripts.reference`. -->\n"


def generated() -> dict[Path, str]:
    """Each file, as it should be."""
    manual = ROOT / "docs" / "ros.md"
    return {
        manual: manual.read_text().partition(MARK)[0] + MARK + _messages() + _tables(),
        ROOT / "config" / "nodes.yaml": _parameter_file(),
    }


def _messages() -> str:
    blocks = (f"\n### {path.stem}\n\n```\n{path.read_text()}```\n" for path in sorted(ROOT.glob("msg/*.msg")))
    return "\n## Messages\n" + "".join(blocks)


def _tables() -> str:
    text = "\n## Parameters\n"
    for node in filter(NODES.get, NODES):
        text += f"\n### {node}\n\n| Name | Default | Range | Meaning |\n| --- | --- | --- | --- |\n"
        text += "".join(map(_row, parameters(node).values()))
    return text


def _row(setting: Setting) -> str:
    bounds = f"{setting.low:g} to {setting.high:g}" if math.isfinite(setting.high - setting.low) else ""
    return f"| `{setting.name}` | `{as_text(setting.default)}` | {bounds} | {setting.description} |\n"


def _parameter_file() -> str:
    text = (
        "# Every parameter at its default. Copy this file, change it, and launch with params_file:=YOUR_COPY.\n"
        "# It is written by `python -m scripts.reference`.\n/**:\n  ros__parameters:\n"
    )
    for name, setting in parameters(*NODES).items():
        off = "# " if setting.default == () else ""  # ROS cannot read an empty list.
        text += f"    # {setting.description}\n    {off}{name}: {as_text(setting.default)}\n"
    return text


if __name__ == "__main__":
    for file, content in generated().items():
        file.write_text(content)
