"""Figures for reports whose faults are known."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from binaural_loc.audio.chunks import Chunk
from binaural_loc.audio.pcm import Pcm
from binaural_loc.errors import InputError
from binaural_loc.evaluation.figures import missed_limits, read_limits
from binaural_loc.evaluation.scores import MOST_POINTS, Point, RobotState, Scores, Trace
from binaural_loc.evaluation.session import Session
from binaural_loc.evaluation.settings import EvaluationSettings
from binaural_loc.evaluation.truth import TableTruth
from binaural_loc.io.tables import Row
from binaural_loc.updates import Source, Update

STEADY = np.random.default_rng(0).standard_normal((800, 2)).astype(np.float32)


def said(azimuth, elevation=None, identity=1):
    return Source(identity, azimuth, elevation, 1.0, 1.0, 1.0, None)


def scored(rows, sources_at, seconds=6, start_s=1.7e9, level_at=lambda _: 1, **settings):
    session = Session(TableTruth(rows, "t.csv"), EvaluationSettings(**settings), (0, 1))
    for step in range(round(20 * seconds)):
        session.take("audio", Chunk(Pcm(STEADY * level_at(step / 20), 16000), start_s + step / 20, "ears"))
        session.report(Update(start_s + (step + 1) / 20, tuple(sources_at((step + 1) / 20))))
    return session.finish()


def expect(scores, **figures):
    assert {name: scores.figures()[name] for name in figures} == pytest.approx(figures, abs=0.06, nan_ok=True)


def test_a_late_report_that_lingers_is_forgiven_and_timed():
    scores = scored([Row(1, 3, 20, 0)], lambda t: [said(24, 3)] * (1.25 <= t <= 3.6))
    expect(scores, lateral_f1=100, f1=100, onset_delay_ms=250, turns=1, missed_turns=0, false_tracks_per_minute=0)
    expect(scores, lateral_error_deg=3.97, elevation_error_deg=3, great_circle_error_deg=5, rms_error_deg=3.97)
    expect(scores, sector_f1=100, sector_accuracy=100, azimuth_dae_deg=4, elevation_dae_deg=3, scored_s=6)


def test_without_grace_both_count():
    scores = scored([Row(1, 3, 20)], lambda t: [said(20)] * (1.5 < t <= 4), start_grace_s=0, end_grace_s=0)
    expect(scores, lateral_recall=75, lateral_precision=60, lateral_f1=66.67, elevation_error_deg=math.nan)
    expect(scores, sector_accuracy=100 - 100 * 30 / (24 * 120))


def test_the_mirror_image_is_right_only_in_lateral_angle():
    scores = scored([Row(0, 6, 30)], lambda t: [said(150)])
    expect(scores, lateral_f1=100, f1=0, sector_f1=0, front_back_rate=100, great_circle_error_deg=120)


def test_two_on_one_cone_keep_their_own_reports():
    rows = [Row(0, 6, 30), Row(0, 6, 150)]
    scores = scored(rows, lambda t: [said(30, 0, 1), said(150, 0, 2)][:: (-1) ** round(20 * t)])
    expect(scores, f1=100, front_back_rate=0, id_switches=0, rms_error_deg=math.nan)


def test_ghosts_switches_and_missed_turns_are_counted():
    rows = [Row(0, 2, 40), Row(4, 6, 42), Row(2, 4, -60), Row(5, 5.2, 0)]
    scores = scored(rows, lambda t: [said(40, 0, 1 if t < 3 else 2)] * (not 2 < t <= 4) + [said(-20, 0, 3)] * (t < 1))
    expect(scores, id_switches=1, false_tracks_per_minute=10, turns=3, missed_turns=1)


def test_a_silent_talkers_track_may_move_as_the_head_turns():
    expect(scored([Row(0, 2, 60)], lambda t: [said(60 - 90 * max(t - 2, 0))] * (t < 2.6)), lateral_precision=100)


def test_short_rows_of_someone_walking_are_one_turn():
    rows = [Row(n / 40, (n + 1) / 40, n / 2) for n in range(160)]
    expect(scored(rows, lambda t: [said(20 * t)] * (t <= 4)), turns=1, lateral_f1=100, id_switches=0)


def test_nobody_talking_and_nobody_reported_has_no_f1():
    expect(scored([], lambda t: []), lateral_f1=math.nan, sector_accuracy=100, false_tracks_per_minute=0)


def test_errors_are_grouped_by_direction_and_by_stated_or_estimated_snr():
    rows = [Row(1, 3, -179, others={"snr_db": "-4,5"}), Row(4, 6, 88)]
    scores = scored(rows, lambda t: [said(177 if t < 3.5 else 88)], level_at=lambda t: 10 if t >= 3.5 else 1)
    for grouping, expected in (("azimuth_deg", {180: 4, 90: 0}), ("snr_db", {-5: 4, 20: 0})):
        assert {row[grouping]: round(row["lateral_error_deg"]) for row in scores.grouped(grouping)} == expected


@pytest.mark.parametrize("row", [Row(6, 9, 0), Row(-5, 0, 0), Row(1.7e9, 1.7e9 + 5, 0)])
def test_a_table_beside_the_audio_is_an_error(row):
    with pytest.raises(InputError, match="does not overlap"):
        scored([row], lambda t: [])


rows = st.builds(
    lambda start, length, azimuth: Row(start, start + length, azimuth),
    st.floats(0, 1.5),
    st.floats(0.01, 2),
    st.floats(-180, 180),
)


@given(st.lists(rows, max_size=4), st.floats(0, 2e9))
def test_the_truth_itself_has_no_faults_on_any_clock(table, start_s):
    def sources_at(t):
        return [said(row.azimuth_deg, None, n) for n, row in enumerate(table) if row.start_s < t <= row.end_s]

    figures = scored(table, sources_at, 2, start_s).figures()
    assert not figures["lateral_recall"] < 100
    assert not figures["missed_turns"]


def test_recordings_add_up_and_a_trace_stays_small():
    total = Scores()
    for azimuth in (10, 80):
        total.add(scored([Row(0, 2, 10)], lambda t, azimuth=azimuth: [said(azimuth)], 2, start_grace_s=0))
    expect(total, lateral_f1=50, scored_s=4, lateral_error_deg=35)
    assert total.trace.points[-1][0] == pytest.approx(4)
    trace = Trace()
    for step in range(72_000):
        trace.add(Point(step / 20, [], {}, RobotState()))
    assert MOST_POINTS / 3 < len(trace.points) <= MOST_POINTS
    assert np.diff([point[0] for point in trace.points]).max() < 3


def test_limits_as_people_type_them():
    assert read_limits("Lateral_F1 = 80%, recall:62,5; turns=1", True) == {"lateral_f1": 80, "recall": 62.5, "turns": 1}
    for text, cure in (("lateralf1=80", "'lateral_f1'"), ("f1=0.8", "f1=80"), ("f1", "no number")):
        with pytest.raises(InputError, match=cure):
            EvaluationSettings(at_least=text)
    missed = missed_limits({"f1": 70, "recall": 70, "id_switches": math.nan}, "f1=70,recall=71", "id_switches=3")
    assert [line.split()[0] for line in missed] == ["recall", "id_switches"]
