"""Write the source of a message package that no Python registry carries: `python -m scripts.stand_in TYPE FOLDER`.

The types have the fields, and so the hashes, of the real ones. They are built only into the private workspace.
"""

import sys
from pathlib import Path

from binaural_loc.io.bags import LAYOUTS

PACKAGES = {
    **{stamped: ("audio_common_msgs", messages) for stamped, messages in LAYOUTS.items()},
    "TFMessage": ("tf2_msgs", {"TFMessage": "geometry_msgs/TransformStamped[] transforms"}),
}

MANIFEST = """<?xml version="1.0"?>
<package format="3">
  <name>{name}</name>
  <version>0.0.0</version>
  <description>A stand-in for tests.</description>
  <maintainer email="none@example.org">binaural_loc</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
"""

BUILD = """cmake_minimum_required(VERSION 3.20)
project({name})
find_package(ament_cmake REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
rosidl_generate_interfaces({name} {files} DEPENDENCIES geometry_msgs std_msgs)
ament_package()
"""


def write(main_type: str, folder: Path) -> None:
    name, messages = PACKAGES[main_type]
    (folder / "msg").mkdir(parents=True, exist_ok=True)
    for message, fields in messages.items():
        (folder / "msg" / f"{message}.msg").write_text(fields.replace(";", "\n") + "\n")
    (folder / "package.xml").write_text(MANIFEST.format(name=name))
    files = " ".join(f"msg/{message}.msg" for message in messages)
    (folder / "CMakeLists.txt").write_text(BUILD.format(name=name, files=files))


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
