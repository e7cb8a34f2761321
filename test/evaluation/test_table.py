import pytest
from hypothesis import given
from hypothesis import strategies as st

from binaural_loc.errors import InputError
from binaural_loc.io.tables import read_table


@pytest.mark.parametrize("cell", ["#REF!", "#DIV/0!", "#N/A", "#NAME?", "#ÜBERLAUF!", "#NV", "####"])
def test_a_spreadsheets_error_is_not_skipped_like_a_comment(tmp_path, cell):
    (path := tmp_path / "t.csv").write_text(f"start_s,end_s,azimuth_deg\n# Anna!\n#1,2,30\n#\n{cell},4,30\n", "utf-8")
    with pytest.raises(InputError, match="line 5: start_s"):
        read_table(path)


@given(
    st.lists(st.tuples(st.integers(0, 10**5), st.integers(-1799, 1799)), max_size=5),
    st.sampled_from([",.", ";,", ";.", "\t,"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sampled_from([str.lower, str.upper, str.title]),
)
def test_any_way_of_saving_gives_the_same_rows(tmp_path_factory, rows, marks, newline, case):
    lines = ["Monday", "start_s|end_s|azimuth_deg", "||"]
    lines += [f"{start / 10}|{start / 10 + 1}|{azimuth % 3600 / 10}" for start, azimuth in rows]
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(case(newline.join(lines)).translate(str.maketrans("|.", marks)).encode("utf-8-sig"))
    assert [(round(10 * row.start_s), round(10 * row.azimuth_deg)) for row in read_table(path)] == rows
