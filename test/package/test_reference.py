import pytest
import yaml

from binaural_loc.ros.settings import NODES, parameters
from scripts.reference import ROOT, generated


@pytest.mark.parametrize("path", generated(), ids=lambda path: path.name)
def test_generated_files_are_current(path):
    assert path.read_text() == generated()[path], "run `python -m scripts.reference`"


@pytest.mark.parametrize("name", ["nodes.yaml", "simulated_robot.yaml"])
def test_parameter_files_hold_only_valid_parameters(name):
    values = yaml.safe_load((ROOT / "config" / name).read_text())["/**"]["ros__parameters"]
    for key, value in values.items():
        assert parameters(*NODES)[key].checked(value) == (tuple(value) if isinstance(value, list) else value)


def test_one_name_has_one_default_in_every_node():
    shared = parameters(*NODES)
    for node in NODES:
        assert {name: one.default for name, one in parameters(node).items()} == {
            name: shared[name].default for name in parameters(node)
        }
