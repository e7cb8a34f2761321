import json
import sys

import pytest
from typer.testing import CliRunner

from binaural_loc.cli import app
from binaural_loc.errors import InputError


class Outcome:
    def __init__(self, result):
        if not isinstance(result.exception, InputError | SystemExit | None):
            raise result.exception
        self.status, self.stdout = result.exit_code, result.stdout
        self.stderr = result.stderr + (str(result.exception) if isinstance(result.exception, InputError) else "")

    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout, parse_constant=sys.exit)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs binaural-loc in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: Outcome(CliRunner().invoke(app, list(map(str, arguments))))
