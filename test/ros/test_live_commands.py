"""`doctor` and the guided `calibrate`, at a virtual microphone."""

import numpy as np
import soundfile
from rooms import in_room

from binaural_loc.arrays import RATE
from binaural_loc.heads import load_head


def test_doctor_finds_the_ears_on_a_card_of_many_channels(graph, microphone, tmp_path):
    soundfile.write(tmp_path / "left.wav", in_room("pair:0.15", [80], 12)[:, ::-1], RATE)
    microphone.plug()
    doctor = graph.run("binaural-loc", "doctor", "--device", "ears", "--seconds", "4", env=microphone.env)
    graph.wait(lambda: doctor.lines("be quiet"))
    microphone.play(tmp_path / "left.wav")
    graph.wait(lambda: doctor.lines("ros2 launch") or doctor.lines("Fault"))
    assert doctor.lines("'wide'")
    assert doctor.lines("left and right are swapped")
    assert doctor.lines("localize.launch.py device:=ears 'channels:=[1,0]'")


def test_the_guide_leads_to_a_head(graph, microphone, tmp_path):
    soundfile.write(tmp_path / "walk.wav", in_room("pair:0.15", [0, 60, 120, 180, -120, -60, -60], 3), RATE)
    microphone.plug()
    options = [
        "--device",
        "ears",
        "--positions",
        "6",
        "--move-s",
        "1.8",
        "--talk-s",
        "1.2",
        "-o",
        str(tmp_path / "a.sofa"),
    ]
    guide = graph.run("binaural-loc", "calibrate", *options, env=microphone.env)
    graph.wait(lambda: guide.lines("1 of 6"))
    microphone.play(tmp_path / "walk.wav")
    for line in ("4 of 6", "Thank you", "Wrote"):
        graph.wait(lambda line=line: guide.lines(line))
    head = load_head(tmp_path / "a.sofa")
    lead_s = head.arrivals[:, 1] - head.arrivals[:, 0]
    np.testing.assert_allclose(lead_s, head.directions[:, 1] * 0.15 / 343, atol=6e-5)
