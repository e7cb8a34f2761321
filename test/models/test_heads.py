import h5py
import numpy as np
import pytest
import sofar
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import signal

from binaural_loc import geometry
from binaural_loc.arrays import RATE
from binaural_loc.errors import InputError
from binaural_loc.heads import load_head
from binaural_loc.heads.average import average_head
from binaural_loc.heads.base import covariance
from binaural_loc.heads.measured import Measured, arrival_times
from binaural_loc.simulation.rigs import lopsided_shell

LEFT = geometry.from_azimuth_elevation(np.radians([60.0]), 0)
FREQUENCIES = np.linspace(300, 6000, 30)
SHELL = lopsided_shell(np.random.default_rng(1))
DENSE = geometry.even_directions(400)


def write_sofa(path, head=SHELL, directions=DENSE, **fields):
    sofa = sofar.Sofa("SimpleFreeFieldHRIR")
    sofa.Data_IR, sofa.Data_SamplingRate = head.impulse_responses(directions), RATE
    azimuth, elevation = np.degrees(geometry.to_azimuth_elevation(directions))
    sofa.SourcePosition = np.stack([azimuth % 360, elevation, np.full(len(directions), 1.5)], 1)
    for name, change in fields.items():
        setattr(sofa, name, change(getattr(sofa, name)) if callable(change) else change)
    sofar.write_sofa(path, sofa)
    return path


def error(head, truth=SHELL, directions=None):
    """The mean difference in interaural level and phase, in nepers and radians."""
    directions = geometry.even_directions(77) if directions is None else directions
    ratio = head.response(directions, FREQUENCIES) / truth.response(directions, FREQUENCIES)
    return np.abs(np.log(ratio[:, 0] / ratio[:, 1])).mean()


@given(st.floats(-3.1, 3.1), st.floats(-1.5, 1.5))
def test_both_pairs_of_angles_name_the_same_direction(azimuth, elevation):
    vector = geometry.from_azimuth_elevation(azimuth, elevation)
    assert geometry.to_azimuth_elevation(vector) == pytest.approx((azimuth, elevation), abs=1e-9)
    np.testing.assert_allclose(geometry.from_lateral_polar(*geometry.to_lateral_polar(vector)), vector, atol=1e-9)
    assert geometry.to_lateral_polar(vector)[0] == pytest.approx(
        np.arcsin(np.sin(azimuth) * np.cos(elevation)), abs=1e-7
    )


@pytest.mark.parametrize(("spec", "lead_ms"), [("human", 0.49), ("pair:0.1", 0.25), (" Sphere: 0,18", 0.5)])
def test_the_left_ear_hears_the_left_first(spec, lead_ms):
    ((left, right),) = arrival_times(load_head(spec).impulse_responses(LEFT))
    assert 1000 * (right - left) == pytest.approx(lead_ms, abs=0.04)


def test_a_sphere_obeys_its_limits():
    (low, high), side = np.array([20.0, 7000.0]), np.array([[0.0, 1.0, 0.0]])
    response = load_head("sphere:0.2").response(side, np.array([low, high]))[0]
    # Long waves take 1.5 times as long round a ball as through air; short ones double their pressure on its face.
    assert np.angle(response[0, 0] / response[1, 0]) / (2 * np.pi * low) == pytest.approx(1.5 * 0.2 / 343, rel=0.01)
    assert abs(response[0, 1]) == pytest.approx(2, abs=0.05)


def test_diffuse_sound_at_a_pair_has_the_coherence_of_theory():
    coherence = covariance(load_head("pair:0.1").response(geometry.even_directions(600), FREQUENCIES))[:, 0, 1]
    np.testing.assert_allclose(coherence, np.sinc(2 * FREQUENCIES * 0.1 / 343), atol=0.01)


def test_an_average_of_spheres_is_a_middling_sphere():
    average = Measured("average", *average_head([load_head("sphere:0.15"), load_head("sphere:0.17")]))
    assert error(average, load_head("sphere:0.16")) < 0.6 * error(load_head("sphere:0.15"), load_head("sphere:0.16"))


def moved_to_delay(responses):
    return np.stack([responses[:, 0], np.roll(responses[:, 1], -4, -1)], 1)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"Data_IR": lambda ir: signal.resample_poly(ir, 3, 1, axis=-1), "Data_SamplingRate": 48_000},
        {"Data_IR": lambda ir: np.pad(1e4 * ir, ((0, 0), (0, 0), (300, 900)))},
        {"Data_IR": moved_to_delay, "Data_Delay": [[0, 4]]},
        {"SourcePosition": 2 * DENSE, "SourcePosition_Type": "cartesian", "SourcePosition_Units": "metre"},
        {"SourcePosition": lambda rows: rows + np.array([90, 0, 0]), "ListenerView": [[0, 1, 0]]},
        {"Data_IR": lambda ir: np.tile(ir, (2, 1, 1)), "SourcePosition": lambda rows: np.tile(rows, (2, 1))},
    ],
    ids=["plain", "48 kHz", "long and late", "delay apart", "cartesian", "turned listener", "repeated"],
)
def test_every_way_to_store_a_head_gives_that_head(tmp_path, fields):
    head = load_head(write_sofa(tmp_path / "head.sofa", **fields))
    assert error(head) < 0.1
    assert (head.knows_front, head.knows_elevation) == (True, True)


def test_a_head_knows_only_what_its_file_can_tell(tmp_path):
    def knows(**given):
        head = load_head(write_sofa(tmp_path / "head.sofa", **given))
        return head.knows_front, head.knows_elevation

    ring = geometry.from_azimuth_elevation(np.radians(np.arange(-90, 270, 10)), 0)
    assert knows(directions=ring) == (True, False)
    assert error(load_head(tmp_path / "head.sofa"), directions=geometry.from_azimuth_elevation(np.arange(6.0), 0)) < 0.1
    assert knows(directions=ring[:19]) == (False, False)
    assert knows(head=load_head("sphere:0.15")) == (False, False)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"SourcePosition": lambda rows: rows * (-1, 1, 1)}, "azimuths run clockwise"),
        ({"Data_IR": lambda ir: ir[:, ::-1]}, "ears are swapped"),
        ({"Data_IR": lambda ir: ir[:, [0, 0]]}, "0.00 ms apart"),
        ({"Data_IR": lambda ir: ir * np.nan}, "not finite"),
        ({"Data_IR": lambda ir: ir * 0}, "too few directions"),
        ({"Data_SamplingRate": 48}, "sampling rate is 48 Hz"),
        ({"directions": DENSE[DENSE[:, 1] > 0]}, "to each side"),
    ],
)
def test_a_file_that_would_mislead_is_refused(tmp_path, fields, message):
    with pytest.raises(InputError, match=message):
        load_head(write_sofa(tmp_path / "head.sofa", **fields))


def test_a_head_file_cannot_point_at_another_file(tmp_path):
    with h5py.File(tmp_path / "link.sofa", "w") as file:
        file["Data.IR"] = h5py.ExternalLink(write_sofa(tmp_path / "head.sofa"), "Data.IR")
    with pytest.raises(InputError, match=r"holds no Data\.IR"):
        load_head(tmp_path / "link.sofa")


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 0.99))
def test_a_file_cut_short_gives_one_line(tmp_path, share):
    whole = write_sofa(tmp_path / "head.sofa", directions=DENSE[::20]).read_bytes()
    (tmp_path / "cut.sofa").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match=r"^cannot use .*cut\.sofa as a head.*\)$"):
        load_head(tmp_path / "cut.sofa")


@pytest.mark.parametrize(
    ("spec", "message"),
    [("pair:12", "use pair:0.12"), ("sphere", "in metres"), ("pair:nan", "needs a width"), ("kemar", "not a file")],
)
def test_a_bad_name_is_explained(spec, message):
    with pytest.raises(InputError, match=message):
        load_head(spec)
