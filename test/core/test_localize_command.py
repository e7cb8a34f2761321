import json
import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from bursts import HEAD, bursts, heard, robot_among
from messages import audio, audio_info, joint_state, make, transform, write_bag
from typer.testing import CliRunner

from binaural_loc.arrays import RATE
from binaural_loc.cli import app
from binaural_loc.settings import LocalizerSettings
from binaural_loc.simulation.robot import Emitter


def localize(*arguments):
    command = ["localize", "--model", "srp", "--head", HEAD, *map(str, arguments)]
    return CliRunner().invoke(app, command, catch_exceptions=False)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def save(tmp_path):
    def write(name, samples, rate=RATE, **options):
        soundfile.write(tmp_path / name, samples, rate, **options)
        return str(tmp_path / name)

    return write


def test_json_has_one_line_an_update(save):
    path = save("a.wav", np.concatenate([heard(0, floor=1e4) * 1e-7, heard(30)]))
    updates = lines(localize(path, "--json"))
    assert [update["time_s"] for update in updates] == pytest.approx(np.arange(1, 41) * 0.05)
    assert updates[10] == {"file": path, "time_s": 0.55, "sources": []}
    (source,) = updates[-1]["sources"]
    assert source["azimuth_deg"] == pytest.approx(30, abs=2)
    assert source["front_probability"] == pytest.approx(0.5, abs=0.02)
    assert source["elevation_deg"] is None
    assert {"id", "confidence"} < source.keys()


def test_formats_and_rates_mix_and_state_resets_between_files(save):
    paths = [
        save("a.flac", heard(30, rate=48000), 48000),
        save("b.ogg", heard(-50, rate=44100), 44100, compression_level=0),
    ]
    first, second, again = lines(localize(*paths, paths[0], "--json", "--summary"))
    assert first == again
    assert [line["sources"][0]["azimuth_deg"] for line in (first, second)] == pytest.approx([30, -50], abs=3)


def test_people_get_a_table_and_names_stay_text(save):
    result = localize(path := save("[bold]a\x1b.wav", heard(30)), "--summary")
    name, titles, row = result.stdout.splitlines()
    assert name == ascii(path)
    assert "azimuth deg" in titles
    assert float(row.split()[2]) == pytest.approx(30, abs=2)


@pytest.mark.parametrize("options", [[], ["--summary"], ["--sources", 1], ["--ear-noise-seed", 0]])
@pytest.mark.parametrize(("gains", "reason"), [((0, 0), "silent"), ((1, 0), "right channel"), ((1, 1), "same signal")])
def test_audio_without_a_direction_is_no_failure(save, gains, reason, options):
    result = localize(save("a.wav", heard(30)[:, :1] * gains), "--json", *options)
    assert result.exit_code == 0
    assert {len(line["sources"]) for line in lines(result)} == {0}
    (complaint,) = result.stderr.splitlines()
    assert reason in complaint


def test_unusable_files_are_named_and_the_others_run(save, tmp_path):
    (tmp_path / "text.wav").write_text("not sound")
    unusable = {
        tmp_path / "missing.wav": "No such file",
        tmp_path / "text.wav": "WAV, FLAC or Ogg",
        tmp_path: "as a bag",
        save("mono.wav", bursts(1) / 9): "mono",
        save("slow.wav", heard(30), 4000): "sample rate",
        save("empty.wav", np.zeros((0, 2))): "no audio",
    }
    result = localize(*unusable, good := save("good.wav", heard(30)), "--json", "--summary")
    assert result.exit_code == 1
    assert [line["file"] for line in lines(result)] == [good]
    for line, (path, reason) in zip(result.stderr.splitlines(), unusable.items(), strict=True):
        assert line.startswith(f"{path}: ")
        assert reason in line


def test_a_file_shorter_than_an_update_still_gets_a_line(save):
    assert [line["time_s"] for line in lines(localize(save("a.wav", heard(30)[:160]), "--json"))] == [0.01]


def test_channels_can_be_swapped(save):
    (line,) = lines(localize(save("a.wav", heard(30)), "--channels", "1,0", "--json", "--summary"))
    assert line["sources"][0]["azimuth_deg"] == pytest.approx(-30, abs=2)


def test_ear_noise_follows_its_seed(save):
    path = save("a.wav", heard(30, rate=48000), 48000)
    first, same, other = (lines(localize(path, "--json", "--summary", "--ear-noise-seed", seed)) for seed in (1, 1, 2))
    assert first == same != other
    assert first[0]["sources"][0]["azimuth_deg"] == pytest.approx(30, abs=3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either files or a --device"),
        (["--device", "x", "--ear-noise-seed", "1"], "whole recording"),
        (["a.wav", "--channels", "left"], "numbers with commas"),
        (["a.wav", "--model", "nonesuch"], "nonesuch"),
    ],
)
def test_bad_options_get_one_line(arguments, cause):
    command = [sys.executable, "-c", "from binaural_loc.cli import main; main()", "localize", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert cause in line


def test_help_shows_the_declared_settings():
    shown = " ".join(localize("--help").stdout.split())
    assert next(s.description for s in LocalizerSettings.describe() if s.name == "memory_s") in shown


def turning_bag(layout="AudioDataStamped", by="tf", clock_s=0):
    """A talker at 140 degrees, and a head that turns 30 degrees to the left after a second."""
    robot = robot_among(Emitter(bursts(3), np.radians(140)))
    messages = [(100.0, "/tf_static", transform("head", "ears"))]
    while robot.time_s < 3:
        robot.command(np.radians(np.clip(120 * (robot.time_s - 1), 0, 30)), 0, 0)
        chunk, now = audio(100 + robot.time_s, robot.listen(0.05), RATE, layout), 100 + robot.time_s
        at = 0 if clock_s is None else now + clock_s
        moved = transform("odom", "head", at, robot.pan) if by == "tf" else joint_state(at, neck=robot.pan)
        messages += [(now, f"/{by}", moved), (now + 0.001, "/mic/audio_stamped", chunk)]
    return messages + [(104.0, "/mic/audio_info", audio_info(RATE))] * (layout == "AudioDataStamped")


@pytest.mark.parametrize(
    ("layout", "storage", "by"), [("AudioDataStamped", "MCAP", "tf"), ("AudioStamped", "SQLITE3", "joint_states")]
)
def test_a_bags_motion_settles_front_and_back(tmp_path, layout, storage, by):
    path = write_bag(tmp_path / "bag", turning_bag(layout, by), storage)
    updates = lines(localize(path, "--json", "--pan-joint", "neck"))
    assert [updates[0]["time_s"], updates[-1]["time_s"]] == pytest.approx([0.05, 3.0])
    (summary,) = lines(localize(path, "--json", "--summary", "--pan-joint", "neck"))
    for line in (updates[-1], summary):
        assert line["sources"][0]["azimuth_deg"] == pytest.approx(110, abs=8)
        assert line["sources"][0]["front_probability"] < 0.1


def turning(path, messages, *options):
    """Whether the head's turn told that the talker is behind, and what was said on standard error."""
    result = localize(write_bag(path, messages), "--json", *options)
    return lines(result)[-1]["sources"][0]["front_probability"] < 0.1, result.stderr


@pytest.mark.parametrize(
    ("by", "clock_s", "options", "cause"),
    [
        ("joint_states", 0, [], "--pan-joint"),
        (
            "joint_states",
            0,
            ["--pan-joint", "nekc"],
            "no position of 'nekc', so its motion is unknown: choose from neck",
        ),
        ("joint_states", 1.7e9, ["--pan-joint", "neck"], "another clock"),
        ("joint_states", -90, ["--pan-joint", "neck"], "another clock"),
        ("tf", 500, [], "another clock"),
    ],
)
def test_motion_that_is_not_used_is_named(tmp_path, by, clock_s, options, cause):
    is_settled, said = turning(tmp_path / "bag", turning_bag(by=by, clock_s=clock_s)[1:], *options)
    assert cause in said if by != "tf" else "frame_id" in said
    assert not is_settled
    if by == "tf":
        assert cause in turning(tmp_path / "joined", turning_bag(by=by, clock_s=clock_s))[1]


def test_joint_states_without_stamps_are_timed_by_the_audio(tmp_path):
    assert turning(tmp_path / "bag", turning_bag(by="joint_states", clock_s=None), "--pan-joint", "neck") == (True, "")


def test_each_robot_of_a_bag_keeps_its_own_transforms(tmp_path):
    ours = [(at, topic.replace("/tf", "/mic/tf"), message) for at, topic, message in turning_bag()]
    theirs = [
        (at, "/other/tf", transform("odom", "head", at + 0.01, 2 * at)) for at, topic, _ in ours if topic == "/mic/tf"
    ]
    assert turning(tmp_path / "bag", sorted(ours + theirs, key=lambda one: one[0])) == (True, "")
    neither = [(at, topic.replace("/mic/tf", "/one/tf"), message) for at, topic, message in ours]
    is_settled, said = turning(tmp_path / "unclear", sorted(neither + theirs, key=lambda one: one[0]))
    assert not is_settled
    assert "/one/tf, /other/tf" in said


@pytest.mark.parametrize("stamps", ["none", "zero", "constant"])
def test_audio_without_running_stamps_is_timed_by_its_samples(tmp_path, stamps):
    messages = turning_bag()
    for _, topic, message in messages:
        if topic.endswith("audio_stamped"):
            message.header.stamp.sec, message.header.stamp.nanosec = 100 * (stamps == "constant"), 0
    if stamps == "none":
        messages = [(at, topic, getattr(message, "audio", message)) for at, topic, message in messages]
    result = localize(write_bag(tmp_path / "bag", messages), "--json", "--frame-id", "ears")
    assert [line["time_s"] for line in lines(result)] == pytest.approx(0.05 * np.arange(1, 61), abs=1e-3)
    assert lines(result)[-1]["sources"][0]["azimuth_deg"] == pytest.approx(110, abs=8)


def test_other_kinds_of_bag_are_named(tmp_path):
    (tmp_path / "old.bag").write_bytes(b"#ROSBAG V2.0\n")
    assert "rosbags-convert" in localize(tmp_path / "old.bag").stderr
    bag = write_bag(tmp_path / "nao", [(1, "/audio", make("std_msgs/Bool", True))])
    about = tmp_path / "nao" / "metadata.yaml"
    about.write_text(about.read_text().replace("std_msgs/msg/Bool", "naoqi_bridge_msgs/msg/AudioBuffer"))
    assert all(name in localize(bag).stderr for name in ("naoqi_bridge_msgs/msg/AudioBuffer", "AudioDataStamped"))


def test_a_bag_says_when_the_robot_spoke(tmp_path):
    messages = [(99.0, "/robot_speaking", make("std_msgs/Bool", True)), *turning_bag()]
    assert {len(line["sources"]) for line in lines(localize(write_bag(tmp_path / "bag", messages), "--json"))} == {0}


def test_unusable_bags_say_what_to_do(tmp_path):
    chunk, info = audio(1, heard(30), RATE, "AudioDataStamped"), audio_info(RATE)
    two = write_bag(tmp_path / "two", [(1, "/a/audio", chunk), (1, "/b/audio", chunk), (1, "/b/audio_info", info)])
    assert "/a/audio, /b/audio" in localize(two).stderr
    assert "audio_info" in localize(two, "--topic", "a/audio").stderr
    assert localize(two, "--topic", "/b/audio").exit_code == 0
    assert "holds no audio" in localize(write_bag(tmp_path / "none", [(1, "/tf", transform("a", "b"))])).stderr
    mp3 = write_bag(tmp_path / "mp3", [(1, "/audio", chunk), (1, "/audio_info", audio_info(RATE, "mp3"))])
    assert "format:=wave" in localize(mp3).stderr
    os.truncate(tmp_path / "two" / "two.mcap", 5000)
    assert "cannot be read as a bag" in localize(two, "--topic", "/b/audio").stderr
