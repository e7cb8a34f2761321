from pathlib import Path

from importlinter.cli import lint_imports


def test_imports_point_one_way(monkeypatch):
    """The contracts are in pyproject.toml."""
    monkeypatch.chdir(Path(__file__).parents[2])
    assert lint_imports(no_cache=True) == 0
