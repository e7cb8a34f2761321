"""Serves `pip install`: the library and the command line, without ROS. colcon builds from CMakeLists.txt instead."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import setup

manifest = ElementTree.parse(Path(__file__).with_name("package.xml"))
setup(
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    maintainer=manifest.findtext("maintainer"),
    maintainer_email=manifest.find("maintainer").get("email"),
)
