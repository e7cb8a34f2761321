import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from ament_index_python.packages import get_package_prefix
from audio_common_msgs.msg import AudioDataStamped, AudioInfo
from bursts import HEAD, heard
from diagnostic_msgs.msg import DiagnosticStatus
from harness import Diagnostics, azimuths_deg, seconds
from std_srvs.srv import SetBool

from binaural_loc.audio.pcm import decode
from binaural_loc.msg import DoaArray
from binaural_loc.ros.topics.qos import LATCHED
from scripts import stand_in


@pytest.fixture
def recording(tmp_path):
    soundfile.write(tmp_path / "left.wav", heard(35, 2.02, 48000), 48000)
    return tmp_path / "left.wav"


def test_a_file_is_published_whole_with_stamps_from_the_sample_count(graph, recording):
    chunks, infos = graph.record(AudioDataStamped, "audio_stamped"), graph.record(AudioInfo, "audio_info", LATCHED)
    node = graph.start("capture_node", file=recording, frame_id="head")
    graph.wait(lambda: len(chunks) == 41 and infos)
    assert node.status() == 0
    samples = np.concatenate([decode(chunk, infos[0]).samples for chunk in chunks])
    assert np.array_equal(samples, soundfile.read(recording, dtype="float32")[0])
    assert np.diff([seconds(chunk) for chunk in chunks]) == pytest.approx(0.05, abs=1e-5)
    assert {chunk.header.frame_id for chunk in chunks} == {"head"}


def test_a_paused_file_goes_on_where_it_stopped(graph, recording):
    chunks = graph.record(AudioDataStamped, "audio_stamped")
    node = graph.start("capture_node", file=recording, start_listening=False)
    Diagnostics(graph).next("capture_node", DiagnosticStatus.OK, "paused")
    assert not chunks
    graph.call(SetBool, "capture_node/enable", data=True)
    graph.wait(lambda: len(chunks) == 41)
    assert node.status() == 0


def test_the_command_line_listens_to_a_device(graph, microphone, recording):
    microphone.plug()
    options = ["--device", "ears", "--model", "srp", "--head", HEAD, "--json"]
    command = graph.run("binaural-loc", "localize", *options, env=microphone.env)
    graph.wait(lambda: len(command.lines("azimuth_deg")) > 10, lambda: microphone.play(recording).status())
    found = [json.loads(line)["sources"][0]["azimuth_deg"] for line in command.lines("azimuth_deg")[:10]]
    assert np.median(found) == pytest.approx(35, abs=3)


def test_the_node_and_the_command_get_raw_channels_from_a_card_of_six(graph, microphone, tmp_path):
    six = np.round(20000 * np.hstack([heard(azimuth, 2, 48000, seed=azimuth + 90) for azimuth in (35, -60, 0)]))
    microphone.plug()
    microphone.play_six(np.tile(six.astype("<i2"), (40, 1)), tmp_path)
    chunks = graph.record(AudioDataStamped, "audio_stamped")
    graph.start("capture_node", env=microphone.env, device="six", sample_rate=48000)
    options = ["--device", "six", "--model", "srp", "--head", HEAD, "--json"]
    command = graph.run("binaural-loc", "localize", *options, env=microphone.env)
    graph.wait(lambda: len(chunks) > 20 and len(command.lines("azimuth_deg")) > 20)
    assert chunks[-1].audio.data.tobytes() in np.tile(six[:, :2].astype("<i2"), (2, 1)).tobytes()
    found = [one["azimuth_deg"] for line in command.lines("azimuth_deg")[:20] for one in json.loads(line)["sources"]]
    assert np.mean(abs(np.array(found) - 35) < 4) > 0.9


def test_the_other_audio_common_package_works_too(graph, tmp_path, recording):
    stand_in.write("AudioStamped", tmp_path / "src")
    build = [sys.executable, "-m", "colcon", "build", "--cmake-args", f"-DPython3_EXECUTABLE={sys.executable}"]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    ours, theirs = get_package_prefix("audio_common_msgs"), str(tmp_path / "install" / "audio_common_msgs")
    env = {name: value.replace(ours, theirs) for name, value in os.environ.items()}
    deaf = graph.start("localizer_node", env=env, model="srp", head=HEAD)
    doas = graph.record(DoaArray, "doa")

    capturer = graph.run(sys.executable, Path(__file__).with_name("typed_capturer.py"), *graph.ros_args(), env=env)
    # That topic also carries what the loudspeaker plays, so it has to be named.
    graph.wait(lambda: deaf.lines(f"There is stamped audio on {graph.namespace}/audio"))
    assert (deaf.stop(), doas) == (0, [])
    graph.start("localizer_node", env=env, model="srp", head=HEAD, audio_topic="audio")
    graph.wait(lambda: len(azimuths_deg(doas)) > 10)
    assert np.median(azimuths_deg(doas)) == pytest.approx(-45, abs=3)
    capturer.stop(signal.SIGKILL)

    graph.start("capture_node", env=env, file=recording, loop=True, frame_id="ours", audio_topic="audio")
    graph.wait(lambda: len(azimuths_deg(doa for doa in doas if doa.header.frame_id == "ours")) > 20)
    assert np.median(azimuths_deg(doas)[-10:]) == pytest.approx(35, abs=3)
