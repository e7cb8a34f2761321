import csv
import json
import math
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import soundfile
from bursts import HEAD, heard
from messages import audio, audio_info, header, make, transform, write_bag

from binaural_loc.arrays import RATE
from binaural_loc.evaluation.figures import FIGURES
from binaural_loc.io.streams import bag_stream
from binaural_loc.simulation.writing import as_pcm, write_sound, write_table
from scripts import tiny_bag

TINY = tiny_bag.ROOT / "examples" / "tiny_bag"
NAMES = "start_s,end_s,azimuth_deg,elevation_deg"


@pytest.fixture
def evaluate(command):
    return lambda *arguments, head=HEAD: command("evaluate", "--model", "srp", "--head", head, *arguments)


@pytest.fixture(scope="module")
def scene():
    return tiny_bag.scene()


def save(name, azimuth_deg=30, truth_deg=None):
    Path(name).parent.mkdir(exist_ok=True)
    soundfile.write(name, heard(azimuth_deg), RATE)
    if truth_deg is not None:
        Path(name).with_suffix(".csv").write_text(f"{NAMES}\n0,9,{truth_deg},0\n")
    return name


def figures(outcome):
    return {name: outcome.json[name] for name in FIGURES if name != "cpu_percent"}


def test_the_tiny_bag_is_what_its_script_makes(scene):
    chunks = [item.pcm.samples for role, item in bag_stream(str(TINY), None, "") if role == "audio"]
    np.testing.assert_allclose(np.concatenate(chunks) * 2**15, as_pcm(scene), atol=8)


def test_the_default_model_does_well_on_it_without_extras(tmp_path):
    code = "import sys; sys.modules.update(torch=None, matplotlib=None); from binaural_loc.cli import main; main()"
    arguments = [sys.executable, "-c", code, "evaluate", TINY, "--json", "--at-least", "lateral_f1=70"]
    assert json.loads(subprocess.check_output(arguments, cwd=tmp_path))["lateral_f1"] > 70
    assert not list(tmp_path.iterdir())


def test_topic_table_and_frames_tell_one_truth(evaluate, scene, tmp_path):
    write_table(scene, tmp_path / "t.csv")
    write_sound(scene, tmp_path / "t.wav")
    topic, table, frames, sound = (
        evaluate(*arguments, "--json", head="human").json
        for arguments in (
            [TINY],
            [TINY, "--truth", "t.csv"],
            [TINY, "--truth-frames", "person_1, /person_2"],
            ["t.wav"],
        )
    )
    assert topic["lateral_f1"] > 75
    for other in (table, sound):
        assert other["lateral_f1"] == pytest.approx(topic["lateral_f1"], abs=8)
    assert frames["lateral_precision"] > 75
    assert frames["lateral_recall"] < topic["lateral_recall"]
    assert frames["onset_delay_ms"] is None


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffSession 3;;;\r\n\r\nSTART_S;End_s;Azimuth_Deg;elevation_deg\r\n;;;\r\n0,25;0,95;329,5;0,0\r\n;;;\r\n",
        "Azimuth (deg)\tTalker\tStart (s)\tEnd (s)\tElevation (deg)\n-30.5\tAnn\t0.25\t0.95\t0",
    ],
)
def test_a_spreadsheets_table_gives_the_clean_tables_figures(evaluate, text):
    Path("clean.csv").write_text(f"{NAMES}\n0.25,0.95,-30.5,0\n")
    Path("saved.csv").write_bytes(text.encode())
    clean, saved = (evaluate(save("a.wav", -30), "--truth", name, "--json") for name in ("clean.csv", "saved.csv"))
    assert clean.json["lateral_recall"] > 90
    assert figures(saved) == figures(clean)


def bag_with(name, *others, stamps=None):
    """A talker 30 degrees to the left for a second, from 100 s on."""
    chunks = np.split(heard(30)[:RATE], 20)
    stamps = 100 + np.arange(20) / 20 if stamps is None else stamps
    messages = [(100 + n / 20, "/audio", audio(stamps[n], chunks[n], RATE, "AudioDataStamped")) for n in range(20)]
    return write_bag(
        Path(name), sorted([(99, "/audio_info", audio_info(RATE)), *messages, *others], key=lambda m: m[0])
    )


def labels(azimuth=0.0, vector=(0.0, 0.0, 0.0), frame="", stamp_s=100.0, count=11):
    doa = make("binaural_loc/Doa", 0, azimuth, 0.0, make("geometry_msgs/Vector3", *vector), 0.0, 0.0, 0.0, 0.0)
    return [
        (100.5 + n / 10, "/labels", make("binaural_loc/DoaArray", header(stamp_s + n / 10, frame), [doa]))
        for n in range(count)
    ]


def placed(parent, child, x, y, pan=0.0):
    message = transform(parent, child, pan=pan)
    message.transforms[0].transform.translation = make("geometry_msgs/Vector3", x, y, 0.0)
    return 99, "/tf_static", message


ROOM = [placed("map", "body", 1.0, 2.0, math.pi / 2), placed("body", "ears", 0.5, 0.0)]
TOPIC, FRAME = ("--truth-topic", "labels"), ("--truth-frames", "mouth")


@pytest.mark.parametrize(
    ("messages", "truth"),
    [
        (labels(math.radians(30)), TOPIC),
        (labels(vector=(3**0.5, 1.0, 0.0)), TOPIC),
        ([*ROOM, *labels(math.radians(120), frame="map")], TOPIC),
        ([*ROOM, placed("map", "hat", 0.0, 2 + 3**0.5, math.pi), placed("hat", "mouth", 0.0, -0.5)], FRAME),
    ],
)
def test_truth_in_messages_is_brought_into_the_audios_frame(evaluate, messages, truth):
    found = evaluate(bag_with("bag", *messages), *truth, "--json").json
    assert found["lateral_recall"] > 90
    assert found["great_circle_error_deg"] < 3


@pytest.mark.parametrize(
    ("messages", "arguments", "cure"),
    [
        (labels(), (), "one of /labels"),
        (labels(), (*TOPIC, "--topic", "mic"), "one of /audio"),
        (labels(stamp_s=5), TOPIC, "does not overlap"),
        (labels(30.0), TOPIC, "give radians"),
        (labels(frame="map"), TOPIC, "no transform joins 'map'"),
        (ROOM, FRAME, "choose from body, ears"),
        ([*ROOM, placed("mocap", "mouth", 1.0, 1.0)], FRAME, "no transform joins 'mocap'"),
        ([], (), "give a table or frames"),
    ],
)
def test_unusable_truth_is_an_error_with_a_cure(evaluate, messages, arguments, cure):
    outcome = evaluate(bag_with("bag", *messages), *arguments)
    assert (outcome.status, outcome.stdout) == (1, "")
    assert cure in outcome.stderr


def test_time_without_truth_is_not_scored(evaluate):
    found = evaluate(bag_with("bag", *labels(math.radians(30), count=2)), *TOPIC, "--json").json
    assert found["scored_s"] == pytest.approx(0.6)
    assert "unknown for 0.4 s" in found["notes"][0]


def test_stamps_that_jump_back_end_the_scoring(evaluate):
    stamps = 100 + np.arange(20) % 15 / 20
    found = evaluate(bag_with("bag", *labels(math.radians(30)), stamps=stamps), *TOPIC, "--json").json
    assert found["scored_s"] == pytest.approx(0.7, abs=0.06)
    assert "jump back" in found["notes"][0]


def test_a_truncated_bag_is_scored_as_far_as_it_goes(evaluate):
    file = shutil.copytree(TINY, Path("cut")) / "tiny_bag.mcap"
    file.write_bytes(file.read_bytes()[:250_000])
    outcome = evaluate("cut", "--json", head="human")
    assert outcome.status == 0
    assert 3 < outcome.json["scored_s"] < 3.5
    assert "of 100 audio messages" in outcome.stderr


def test_a_folder_adds_up_and_names_what_it_left_out(evaluate):
    for name, truth_deg in (("all/a.wav", 30), ("all/deep/b.1.flac", -30), ("all/untold.wav", None)):
        save(name, 30, truth_deg)
    Path("all/bag.csv").write_text(f"{NAMES}\n0,1,30,0")
    bag_with("all/bag")
    outcome = evaluate("all", "--json")
    assert outcome.status == 1
    assert "untold.csv" in outcome.json["failures"][0]
    assert [row["lateral_f1"] > 80 for row in outcome.json["recordings"]] == [True, True, False]
    assert 50 < outcome.json["lateral_f1"] < 75


def test_one_table_for_a_folder_must_name_the_files(evaluate):
    save("all/a.wav", 30), save("all/b.wav", -50)
    Path("t.csv").write_text(f"{NAMES}\n0,1,30,0\n")
    assert "column named file" in evaluate("all", "--truth", "t.csv").stderr
    Path("t.csv").write_text(f"File,{NAMES}\nA.wav,0,1,30,0\nb,0,1,310,0\n")
    assert evaluate("all", "--truth", "t.csv", "--json").json["lateral_recall"] > 90


def test_limits_decide_the_status(evaluate):
    assert (
        evaluate(save("a.wav", 30, 30), "--json", "--at-least", "recall=80", "--at-most", "id_switches=0").status == 0
    )
    outcome = evaluate(save("b.wav", 30, 60), "--json", "--at-least", "recall=80")
    assert outcome.status == 1
    assert "recall is 0" in outcome.stderr


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.links = [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name.endswith(("src", "href"))]


def test_the_report_stands_alone_and_keeps_names_as_text(command):
    model = shutil.copy(tiny_bag.ROOT / "binaural_loc/models/weights/bil.npz", "=$x^$<b>.npz")
    outcome = command("evaluate", save("<script>.wav", 30, 30), "--model", "srp", "--model", model, "--head", "human")
    assert outcome.status == 0
    assert "F1 in lateral angle" in outcome.stdout
    page = Tags(Path("evaluation.html").read_text())
    assert page.tags.count("svg") == 6
    assert not {"script", "b", "link"} & set(page.tags)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    rows = list(csv.DictReader(Path("evaluation.csv").read_text().splitlines()))
    assert [row["model"] for row in rows] == ["srp", f"'{model}"]
    assert float(rows[0]["lateral_f1"]) == json.loads(Path("evaluation.json").read_text())["lateral_f1"]


def test_a_report_replaces_nothing_but_a_report_that_was_named(evaluate, monkeypatch):
    monkeypatch.setattr("binaural_loc.evaluation.report.as_svg", lambda _: "")  # Drawing is slow, and tested above.
    truth = Path(save("evaluation.wav", 30, 30)).with_suffix(".csv").read_text()
    assert "exists already" in evaluate("evaluation.wav", "--report", "evaluation.html").stderr
    assert "evaluation-2.html" in evaluate("evaluation.wav").stderr
    assert evaluate("evaluation.wav", "--report", "evaluation-2.html").status == 0
    assert Path("evaluation.csv").read_text() == truth


def test_simulate_writes_bags_that_evaluate_and_localize_read(command, evaluate):
    voices = tiny_bag.ROOT / "binaural_loc" / "demo" / "voices.flac"
    changes = ["seconds=2", "talker_odds=[0,1]", "snr_db=[25,25]", "t60_s=[0.15,0.2]", "together_share=1"]
    changes += ["sources_share=0", "flaws_share=0", "synthetic_clips=1", "turning_share=1"]
    data = "--heads", HEAD, "--speech", voices, "--noise", voices, "--out", "made", "--count", 2, "--bags"
    assert command("simulate", *data, *(f"--set=scenes.{change}" for change in changes)).status == 0
    assert sorted(path.name[-5:] for path in Path("made").iterdir()) == ["0.csv", "00000", "00001", "1.csv"]
    assert evaluate("made", "--json").json["lateral_f1"] > 70
    assert command("localize", "made/scene_00000", "--model", "srp", "--summary").status == 0
