import pytest

from binaural_loc.errors import InputError
from binaural_loc.io.devices import InputDevice, find_device

NAMES = ["HDA Intel: ALC892 (hw:0,0)", "USB Audio (hw:1,0)", "USB Audio (hw:2,0)", "sysdefault", "default"]
DEVICES = [InputDevice(name, 2, 48000, name == "default", index) for index, name in enumerate(NAMES)]


@pytest.mark.parametrize(("name", "index"), [("intel", 0), (" hw:2,0 ", 2), ("Default", 4), ("", 4)])
def test_a_device_is_found_by_name_wherever_it_is_listed(name, index):
    assert find_device(name, DEVICES).index == find_device(name, DEVICES[::-1]).index == index


@pytest.mark.parametrize(
    ("name", "devices", "channel_count", "words"),
    [
        ("ReSpeaker", DEVICES, 2, "named 'ReSpeaker'.*HDA Intel"),
        ("USB", DEVICES, 2, "no single.*hw:1,0.*hw:2,0"),
        ("", DEVICES[:4], 2, "no default"),
        ("", [], 2, "Inputs found: none"),
        ("intel", DEVICES, 4, "2 of the 4 channels"),
    ],
)
def test_no_other_device_is_taken(name, devices, channel_count, words):
    with pytest.raises(InputError, match=words):
        find_device(name, devices, channel_count)
