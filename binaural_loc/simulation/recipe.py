"""Recipes: YAML files of settings, in sections."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from binaural_loc.errors import InputError

SHIPPED = Path(__file__).parents[1] / "recipes"
SECTIONS = ("scenes", "training", "network")


def read_recipe(
    name: str, changes: Sequence[str] = (), folder: Path = SHIPPED, sections: Sequence[str] = SECTIONS
) -> dict[str, Any]:
    """A shipped recipe by name, or a file, with changes like `training.steps=100`. Every section is present."""
    shipped = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    try:
        recipe = yaml.safe_load(shipped.get(name.lower(), Path(name)).read_bytes())
        edits = [
            (*key.strip().partition(".")[::2], yaml.safe_load(value))
            for key, _, value in (c.partition("=") for c in changes)
        ]
    except (OSError, yaml.YAMLError) as error:
        reason = " ".join(str(error).split())
        raise InputError(
            f"cannot read recipe '{name}' ({reason}); give a YAML file or one of {', '.join(shipped)}"
        ) from error
    if not isinstance(recipe, dict) or not all(isinstance(recipe.get(key) or {}, dict) for key in sections):
        raise InputError(f"recipe '{name}' is not laid out as sections of 'setting: value'; copy one from {folder}")
    for stray in ({*recipe} - {"model"} | {section for section, _, _ in edits}) - {*sections}:
        raise InputError(f"a recipe has no section '{stray}'; its sections are {', '.join(sections)}")
    for section in sections:
        values = (recipe.get(section) or {}) | {key: value for where, key, value in edits if where == section}
        recipe[section] = {str(key): _number(value) for key, value in values.items()}
    return recipe


def _number(value: Any) -> Any:
    """YAML 1.1 reads `1e-3` as text."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value
