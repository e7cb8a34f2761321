"""Recipes: YAML files of settings, in sections."""

from collections.abc import Sequence
from os.path import isfile
from pathlib import Path
from typing import Any

from binaural_loc.errors import InputError
from binaural_loc.io.yaml_text import parse_yaml, read_yaml

SHIPPED = Path(__file__).parents[1] / "recipes"
SECTIONS = ("scenes", "training", "network")


def read_recipe(
    name: str, changes: Sequence[str] = (), folder: Path = SHIPPED, sections: Sequence[str] = SECTIONS
) -> dict[str, Any]:
    """A shipped recipe by name, or a file, with changes like `training.steps=100`. Every section is present."""
    shipped = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    if not isfile(path := shipped.get(name.lower(), Path(name))):  # noqa: PTH113 - A name may be too long for a path.
        raise InputError(f"cannot read recipe '{name}'; give a YAML file or one of {', '.join(shipped)}")
    try:
        recipe = read_yaml(path)
    except InputError as error:
        raise InputError(f"recipe '{name}' {error}") from error
    edits = list(map(_edit, changes))
    if not isinstance(recipe, dict) or not all(isinstance(recipe.get(key) or {}, dict) for key in sections):
        raise InputError(f"recipe '{name}' is not laid out as sections of 'setting: value'; copy one from {folder}")
    for stray in ({*recipe} - {"model"} | {section for section, _, _ in edits}) - {*sections}:
        raise InputError(f"a recipe has no section '{stray}'; its sections are {', '.join(sections)}")
    for section in sections:
        values = (recipe.get(section) or {}) | {key: value for where, key, value in edits if where == section}
        recipe[section] = {str(key): _number(value) for key, value in values.items()}
    return recipe


def _edit(change: str) -> tuple[str, str, Any]:
    """The section, the setting and the value."""
    key, _, value = change.partition("=")
    section, _, setting = key.strip().partition(".")
    try:
        return section, setting, parse_yaml(value)
    except InputError as error:
        raise InputError(f"the value of {key} {error}") from error


def _number(value: Any) -> Any:
    """YAML 1.1 reads `1e-3` as text."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value
