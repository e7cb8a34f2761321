import numpy as np
import pytest
import sofar
import soundfile
import soxr
from bursts import azimuths
from messages import audio, audio_info, header, joint_state, make, transform, write_bag
from rooms import SHELL, in_room
from typer.testing import CliRunner

from binaural_loc import Localizer
from binaural_loc.arrays import RATE
from binaural_loc.calibration.guide import round_the_head
from binaural_loc.calibration.sweeps import sweeps
from binaural_loc.cli import app
from binaural_loc.errors import InputError
from binaural_loc.geometry import from_azimuth_elevation
from binaural_loc.heads import load_head

AZIMUTHS = np.arange(0, 360, 20)
TURN = in_room("shell", AZIMUTHS, 1)


def calibrate(*arguments):
    return CliRunner().invoke(app, ["calibrate", *map(str, arguments)], catch_exceptions=False)


def save(folder, samples=TURN, azimuths_deg=AZIMUTHS, rate=RATE):
    """The arguments for a recording with its table beside it."""
    soundfile.write(folder / "turn.wav", samples, rate)
    rows = (f"{second},{second + 1},{azimuth}\n" for second, azimuth in enumerate(azimuths_deg))
    (folder / "turn.csv").write_text("start_s,end_s,azimuth_deg\n" + "".join(rows))
    return folder / "turn.wav", "--out", folder / "head.sofa"


def mismatch(head, gains=(1, 1)):
    """Against the shell, between the directions recorded: the median error in nepers and radians."""
    directions, frequencies = from_azimuth_elevation(np.radians(AZIMUTHS + 7), 0), np.linspace(300, 4000, 20)
    ratio = load_head(head).response(directions, frequencies) / SHELL.response(directions, frequencies)
    return np.median(np.abs(np.log(ratio[:, 0] / ratio[:, 1] * gains[1] / gains[0])))


def test_a_talker_teaches_a_head_that_other_programs_can_read(tmp_path):
    result = calibrate(*save(tmp_path))
    assert mismatch(tmp_path / "head.sofa") < min(0.3, mismatch("human") / 3)
    assert "On 18 directions, each held out" in result.stdout
    assert "Warning" not in result.stdout
    assert result.stdout.endswith(f"localize.launch.py head:={tmp_path}/head.sofa 'channels:=[0,1]'\n")
    np.testing.assert_allclose(sofar.read_sofa(tmp_path / "head.sofa").SourcePosition[:, 0], AZIMUTHS, atol=1e-3)


def test_sweeps_from_a_player_with_its_own_clock_teach_it_too(tmp_path):
    calibrate("--write-sweeps", tmp_path / "sweeps.wav")
    played = soxr.resample(soundfile.read(tmp_path / "sweeps.wav", 20 * RATE)[0], RATE, 1.0002 * RATE)[1234:]
    assert "from sweeps" in calibrate(*save(tmp_path, in_room("shell", AZIMUTHS, 1, played))).stdout
    assert mismatch(tmp_path / "head.sofa") < 0.2


def test_steady_noise_will_do(tmp_path):
    calibrate(*save(tmp_path, in_room("shell", AZIMUTHS, 1, np.random.default_rng(0).standard_normal(18 * RATE))))
    assert mismatch(tmp_path / "head.sofa") < mismatch("human") / 2


def test_a_swapped_and_unequal_pair_is_absorbed(tmp_path):
    def wired(samples):
        return soxr.resample(samples[:, ::-1] * (1, 0.3), RATE, 44100)

    assert "the channels are swapped" in calibrate(*save(tmp_path, wired(TURN), rate=44100)).stdout
    assert mismatch(tmp_path / "head.sofa", gains=(0.3, 1)) < 0.3
    ears = Localizer(44100, model="srp", head=str(tmp_path / "head.sofa"), sources=1)
    updates = ears.process(wired(in_room("shell", [50], 4)))
    assert np.sin(np.radians(azimuths([ears.summary()]))) == pytest.approx([np.sin(np.radians(50))], abs=0.1)
    assert not any(update.problem or update.warnings for update in updates)


def source_frame(time_s):
    place = make("geometry_msgs/Vector3", 0.0, 1.2, 1.0), make("geometry_msgs/Quaternion", 0.0, 0.0, 0.0, 1.0)
    stamped = header(time_s, "odom"), "speaker", make("geometry_msgs/Transform", *place)
    return make("tf2_msgs/TFMessage", [make("geometry_msgs/TransformStamped", *stamped)])


@pytest.mark.parametrize(
    "options",
    [["--azimuth-deg", "40"], ["--source-frame", "speaker"], ["--azimuth-deg", "40", "--pan-joint", "neck"]],
    ids=["transforms", "the source's frame", "joint states"],
)
def test_a_bag_tells_how_the_head_turned(tmp_path, options):
    messages = [(100, "/audio_info", audio_info(RATE)), (100, "/tf_static", source_frame(0))]
    for number, chunk in enumerate(np.split(np.roll(TURN, -2 * RATE, 0), 180)):
        time_s, pan = 100 + number / 10, np.radians(50 - AZIMUTHS[number // 10])
        pose = ("/joint_states", joint_state(time_s, neck=pan)), ("/tf", transform("odom", "ears", time_s, pan))
        messages += [(time_s, *pose["neck" not in options])]
        messages += [(time_s, "/audio_stamped", audio(time_s, chunk, RATE, "AudioDataStamped"))]
    calibrate(write_bag(tmp_path / "bag", messages), "-o", tmp_path / "head.sofa", *options)
    assert mismatch(tmp_path / "head.sofa") < 0.35


def test_the_front_alone_is_said_to_be_so(tmp_path):
    front = np.arange(-90, 91, 20)
    result = calibrate(*save(tmp_path, in_room("shell", front, 1, sweeps(1)), front))
    assert "nothing came from behind" in result.stdout
    assert not load_head(tmp_path / "head.sofa").knows_front


def test_nothing_is_overwritten_unasked(tmp_path):
    arguments = save(tmp_path)
    (tmp_path / "head.sofa").write_text("mine")
    for more in (arguments, ["--write-sweeps", tmp_path / "head.sofa"]):
        with pytest.raises(InputError, match="add --overwrite"):
            calibrate(*more)
    with pytest.raises(InputError, match="is an input"):
        calibrate(*arguments[:2], arguments[0], "--overwrite")
    assert (tmp_path / "head.sofa").read_text() == "mine"
    calibrate(*arguments, "--overwrite")
    assert load_head(tmp_path / "head.sofa").knows_front


@pytest.mark.parametrize(
    ("samples", "azimuths_deg", "cause"),
    [
        (TURN, np.random.default_rng(0).permutation(AZIMUTHS), "does not follow the directions"),
        (TURN, np.radians(AZIMUTHS), "too few directions"),
        (TURN, AZIMUTHS[:8], "45 degrees to each side"),
        (TURN, [], "known for less than 3 s"),
        (TURN[:RATE], AZIMUTHS, "less than 5 s"),
        (TURN * 0, AZIMUTHS, "silent"),
        (TURN[:, [0, 0]], AZIMUTHS, "same signal"),
        (TURN * (1, -1), AZIMUTHS, "inverted"),
        (TURN[:, 0], AZIMUTHS, "mono"),
    ],
)
def test_a_recording_that_would_mislead_writes_nothing(tmp_path, samples, azimuths_deg, cause):
    with pytest.raises(InputError, match=cause):
        calibrate(*save(tmp_path, samples, azimuths_deg))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["turn.csv", "turn.wav"]


def test_a_recording_without_directions_asks_for_them(tmp_path):
    arguments = save(tmp_path)
    (tmp_path / "turn.csv").unlink()
    with pytest.raises(InputError, match="give a table as --truth"):
        calibrate(*arguments)


def test_the_guide_asks_for_the_places_that_it_notes():
    rows, prompts = round_the_head(8, 4, 6)
    assert [row.azimuth_deg for row in rows] == [0, 45, 90, 135, 180, -135, -90, -45]
    assert prompts[12:14] == [(60, "7 of 8: go to 90 degrees on the robot's own right."), (rows[6].start_s, "  Talk.")]
