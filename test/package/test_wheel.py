import email
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "binaural_loc"


def build(kind, source):
    code = f"from setuptools import build_meta; build_meta.build_{kind}('dist')"
    subprocess.run([sys.executable, "-c", code], cwd=source, check=True, capture_output=True)
    (made,) = (source / "dist").iterdir()
    return made


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A wheel, built from a source distribution and unpacked."""
    folder = tmp_path_factory.mktemp("wheel")
    for name in ("binaural_loc", "config"):
        shutil.copytree(ROOT / name, folder / "source" / name, symlinks=True)
    for file in filter(Path.is_file, ROOT.iterdir()):
        shutil.copy(file, folder / "source")
    sdist = build("sdist", folder / "source")
    subprocess.run(["tar", "xf", sdist], cwd=folder, check=True)
    with zipfile.ZipFile(build("wheel", folder / sdist.name.removesuffix(".tar.gz"))) as wheel:
        wheel.extractall(folder / "installed")
    return folder / "installed"


def test_the_wheel_holds_every_module_weight_and_recipe(installed):
    files = [*PACKAGE.rglob("*"), *(PACKAGE / "recipes").rglob("*")]
    wanted = {file.relative_to(ROOT) for file in files if file.is_file() and file.suffix != ".pyc"}
    assert {file.relative_to(installed) for file in installed.glob("binaural_loc/**/*") if file.is_file()} == wanted


def test_the_wheel_has_the_manifests_version_and_asks_for_torch_only_to_train(installed):
    (path,) = installed.glob("*.dist-info/METADATA")
    metadata = email.message_from_string(path.read_text())
    assert metadata["Version"] == ElementTree.parse(ROOT / "package.xml").findtext("version")
    assert metadata["Version"] == yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"]
    assert [line.partition(";")[2] for line in metadata.get_all("Requires-Dist") if "torch" in line] == [
        ' extra == "train"'
    ]
    assert "binaural-loc = binaural_loc.cli:main" in path.with_name("entry_points.txt").read_text()


def test_the_wheel_localizes_without_ros_or_torch(installed):
    code = (
        "import sys; sys.modules.update(torch=None, rclpy=None, onnx=None); from binaural_loc.cli import main; main()"
    )
    demo = installed / "binaural_loc" / "demo" / "demo.flac"
    done = subprocess.run(
        [sys.executable, "-c", code, "localize", demo, "--json"],
        cwd=installed,
        capture_output=True,
        check=True,
    )
    assert any(json.loads(line)["sources"] for line in done.stdout.splitlines())


def test_every_command_of_the_wheel_gives_help_without_numpy(installed):
    code = """
import sys
sys.modules.update(numpy=None)
from typer.main import get_command
from binaural_loc.cli import app
for name in get_command(app).commands:
    app([name, "--help"], standalone_mode=False)
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=installed, capture_output=True, check=True, text=True)
    for name in ("localize", "doctor", "calibrate", "simulate", "train", "evaluate", "cues"):
        assert f" {name} [OPTIONS]" in done.stdout
