"""Files that would be easy to misread in silence."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import soundfile
from bursts import HEAD, azimuths, heard, localizer
from rooms import in_room
from typer.testing import CliRunner

from binaural_loc.arrays import RATE
from binaural_loc.cli import app
from binaural_loc.errors import InputError
from binaural_loc.evaluation.recordings import Recordings
from binaural_loc.evaluation.replay import play_file
from binaural_loc.evaluation.truth import TableTruth
from binaural_loc.geometry import even_directions
from binaural_loc.heads import load_head
from binaural_loc.heads.sofa_writing import write_sofa
from binaural_loc.health.findings import Finding
from binaural_loc.io.bags import read_bag
from binaural_loc.io.tables import read_table
from binaural_loc.simulation.recipe import read_recipe

TINY = Path(__file__).parents[2] / "examples" / "tiny_bag"


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_doctor_passes_over_a_mix_that_has_the_same_delay_as_a_microphone(tmp_path):
    left, right = in_room("human", [80], 6).T
    soundfile.write(tmp_path / "a.wav", np.stack([(left + right) / 2, right, 0 * left, left], 1), RATE)
    assert "--channels 3,1" in command("doctor", tmp_path / "a.wav", "--talker", "left").stdout


def test_a_wav_whose_recorder_was_killed_names_the_header(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", heard(40), RATE)
    data = path.read_bytes()
    path.write_bytes(data[:4] + (36).to_bytes(4, "little") + data[8:40] + bytes(4) + data[44:])
    with pytest.raises(InputError, match=r"header.*sox --ignore-length"):
        list(play_file(localizer(), str(path)))


@pytest.mark.parametrize(
    ("misread", "finding"),
    [
        (lambda x: (x * 2**23).astype(np.int32) & 0xFFFFFF, Finding.WRAPPED_24),
        (lambda x: (x * 2**15 + 2**15).astype(np.uint16).view(np.int16), Finding.WRAPPED_SIGN),
        (lambda x: (x * 2**7 + 2**7).astype(np.uint8).view(np.int8), Finding.WRAPPED_SIGN),
    ],
)
def test_wrapped_samples_name_the_likely_format(misread, finding):
    ears = localizer()
    updates = ears.process(misread(in_room(HEAD, [40], 3)))
    assert not azimuths(updates)
    assert updates[-1].problem == ears.summary().problem == finding.value


@pytest.mark.parametrize("gain", [3, 30, 1000])
def test_clipped_samples_are_not_taken_for_wrapped_ones(gain):
    for audio in (heard(40), in_room(HEAD, [40], 2)):
        clipped = (32767 * (gain * audio).clip(-1, 1)).astype(np.int16)
        assert not any(update.problem for update in localizer().process(clipped))


@pytest.fixture
def sofa(tmp_path):
    directions = even_directions(60)
    with (tmp_path / "a.sofa").open("w+b") as file:
        write_sofa(file, directions, load_head("sphere:0.15").impulse_responses(directions), (0, 1), "")
    return tmp_path / "a.sofa"


def as_general_fir(file):
    del file["ListenerUp"], file["ListenerView"]


def as_transfer_functions(file):
    spectra = np.fft.rfft(np.roll(file["Data.IR"][:], -32, -1))  # With no delay at the middle of the head.
    del file["Data.IR"], file["N"], file["Data.SamplingRate"], file["Data.Delay"]
    file["Data.Real"], file["Data.Imag"], file["N"] = spectra.real, spectra.imag, np.linspace(0, RATE / 2, 65)
    file.attrs["DataType"] = "TF"


@pytest.mark.parametrize("convert", [as_general_fir, as_transfer_functions])
def test_other_sofa_conventions_give_the_same_head(sofa, convert):
    before = load_head(sofa).response(even_directions(9), np.array([500.0, 3000.0]))
    with h5py.File(sofa, "r+") as file:
        convert(file)
    after = load_head(sofa).response(even_directions(9), np.array([500.0, 3000.0]))
    np.testing.assert_allclose(after[:, 0] / after[:, 1], before[:, 0] / before[:, 1], atol=0.02)


def test_a_sofa_file_of_emitters_names_its_convention_and_the_cure(sofa):
    with h5py.File(sofa, "r+") as file:
        responses = file.pop("Data.IR")[:]
        file["Data.IR"], file.attrs["SOFAConventions"] = responses.transpose(1, 2, 0)[None], "GeneralFIR-E"
    with pytest.raises(InputError, match=r"GeneralFIR-E.*each emitter as a measurement"):
        load_head(sofa)


@pytest.fixture
def table(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "talk.csv").write_text(text, encoding)
        return tmp_path / "talk.csv"

    return saved


def test_talkers_may_be_numbered_with_a_hash(table):
    rows = read_table(table("talker,start_s,end_s,azimuth_deg\n# A note, or two\n#1,0,1,45\n#2,1,2,-30\nanna,2,3,10"))
    assert [row.others["talker"] for row in rows] == ["#1", "#2", "anna"]
    with pytest.raises(InputError, match=r"line 2: '#anna' could be a name or start a comment"):
        read_table(table("talker,start_s,end_s,azimuth_deg\n#anna,2,3,10"))


def test_a_column_is_read_under_a_short_name_or_said_to_be_unread(table):
    assert read_table(table("start,end,az,elev\n0,1,45,40"))[0].elevation_deg == 40
    (note,) = TableTruth(read_table(table("start,end,az,pitch\n0,1,45,40")), "t").check(0, 1, True)
    assert note.endswith("not read: pitch")


def test_a_table_that_is_not_utf_8_says_so(table):
    with pytest.raises(InputError, match=r"not UTF-8.*CSV UTF-8"):
        read_table(table("Start (s);End (s);Azimuth (°)\n0,9;3,45;45", "cp1252"))


def test_every_command_reads_the_file_column_alike(table, tmp_path):
    path = table("file,start_s,end_s,azimuth_deg\nother.wav,0,9,-50\ntalk.wav,0,1,40")
    soundfile.write(sound := tmp_path / "talk.wav", heard(40, 6), RATE)
    for truth in ("", str(path)):
        assert [row.azimuth_deg for row in Recordings(str(sound), truth).table(sound)[0]] == [40]
    with pytest.raises(InputError, match="has no row in"):
        command("calibrate", sound.rename(tmp_path / "third.wav"), "--truth", path, "--out", tmp_path / "head.sofa")


BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
BAD_YAML = {
    "has 'scenes' on lines 1 and 3": "scenes:\n  seconds: 1\nscenes:\n  snr_db: [0, 1]\n",
    "month must be": "scenes:\n  seconds: 2027-13-45\n",
    "nested more than": "scenes: " + "[" * 5000 + "]" * 5000,
    "aliases written out": BOMB,
}


@pytest.mark.parametrize("cause", BAD_YAML)
def test_bad_yaml_gets_one_line_and_costs_a_bag_nothing(tmp_path, cause):
    (shutil.copytree(TINY, tmp_path / "bag") / "metadata.yaml").write_text(BAD_YAML[cause])
    with pytest.raises(InputError, match=cause) as raised:
        read_recipe(str(tmp_path / "bag" / "metadata.yaml"))
    assert "\n" not in str(raised.value)
    assert len(list(read_bag(str(tmp_path / "bag")))) == len(list(read_bag(str(TINY))))


def test_a_recipe_may_use_aliases(tmp_path):
    (tmp_path / "r.yaml").write_text("scenes:\n  snr_db: &levels [0, 9]\n  sources_snr_db: *levels\n")
    assert read_recipe(str(tmp_path / "r.yaml"))["scenes"]["sources_snr_db"] == [0, 9]


@pytest.mark.parametrize("ending", ["csv", "json"])
def test_a_report_replaces_an_earlier_one_but_nothing_that_has_taken_its_place(tmp_path, monkeypatch, ending):
    monkeypatch.chdir(tmp_path)
    soundfile.write("run1.flac", heard(40), RATE)
    Path("truth.csv").write_text(truth := "start_s,end_s,azimuth_deg\n0,1,40\n")
    arguments = "evaluate", "run1.flac", "--model", "srp", "--head", HEAD, "--report", "run1.html"
    assert [command(*arguments, "--truth", "truth.csv").exit_code for _ in range(2)] == [0, 0]
    Path(f"run1.{ending}").write_text(truth)
    with pytest.raises(InputError, match=f"run1.{ending} exists already"):
        command(*arguments)
    assert Path(f"run1.{ending}").read_text() == truth


def test_an_unknown_elevation_has_no_error(tmp_path):
    soundfile.write(tmp_path / "a.wav", heard(40), RATE)
    (tmp_path / "a.csv").write_text("start_s,end_s,azimuth_deg\n0,1,40\n")
    found = json.loads(command("evaluate", tmp_path / "a.wav", "--model", "srp", "--head", HEAD, "--json").stdout)
    assert (found["elevation_dae_deg"], found["azimuth_dae_deg"]) == (None, pytest.approx(0, abs=3))


@pytest.mark.parametrize(
    "code",
    [
        "import binaural_loc; binaural_loc.Localizer(16000).process([[1, 2]] * 1600)",
        "from binaural_loc.cli import main; main()",
    ],
)
def test_nothing_reports_home_or_leaves_a_trace(tmp_path, code):
    (home := tmp_path / "home").mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    code = f"import atexit, os; atexit.register(lambda: print(os.environ['ORT_DISABLE_TELEMETRY'])); {code}"
    output = subprocess.check_output(
        [sys.executable, "-c", code, "localize", TINY], env=env | {"HOME": str(home), "TMPDIR": str(home)}
    )
    assert output.split()[-1] == b"1"
    assert not list(home.iterdir())
