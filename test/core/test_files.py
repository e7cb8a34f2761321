"""Files and text from outside are data: they give a result or one line, run nothing, and lead nowhere else."""

import io
import zipfile
from contextlib import suppress
from dataclasses import replace

import h5py
import numpy as np
import pytest
import soundfile
from bursts import heard, localizer
from hypothesis import example, given, settings
from hypothesis import strategies as st

from binaural_loc import Localizer
from binaural_loc.arrays import RATE
from binaural_loc.errors import InputError
from binaural_loc.evaluation.replay import play_file
from binaural_loc.geometry import even_directions
from binaural_loc.heads import load_head
from binaural_loc.heads.sofa_writing import write_sofa
from binaural_loc.io.writing import writing
from binaural_loc.models import load_model, read_model
from binaural_loc.settings import LocalizerSettings

DIRECTIONS = even_directions(20)
RESPONSES = load_head("sphere:0.15").impulse_responses(DIRECTIONS)
LETTERS = "ahnmu019.,:-e/~ \0\né"
damage = st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), min_size=1, max_size=5)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(LETTERS, max_size=8), st.lists, max_leaves=4
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


def sofa_at(path):
    with writing(path, overwrite=True) as file:
        write_sofa(file, DIRECTIONS, RESPONSES, (0, 1), "A ball")
    return path


def damaged(data, changes, within=None):
    data = bytearray(data)
    for place, value in changes:
        data[int(place * (within or len(data)))] = value
    return data


def linked(file, other):
    file["Data.IR"] = h5py.ExternalLink(other, "Data.IR")


def linked_twice(file, other):
    file["away"], file["Data.IR"] = h5py.ExternalLink(other, "/"), h5py.SoftLink("/away/Data.IR")


def virtual(file, other):
    layout = h5py.VirtualLayout(RESPONSES.shape, float)
    layout[:] = h5py.VirtualSource(other, "Data.IR", RESPONSES.shape)
    file.create_virtual_dataset("Data.IR", layout)


def stored_outside(file, other):
    RESPONSES.tofile(other)
    file.create_dataset("Data.IR", RESPONSES.shape, "f4", external=[(other, 0, RESPONSES.nbytes)])


def with_plugin(file, other):
    file.create_dataset("Data.IR", RESPONSES.shape, "f4", compression=32015, allow_unknown_filter=True)


def vast(file, other):
    file.create_dataset("Data.IR", (10**5, 2, 10**6), "f4", chunks=(1, 2, 100))


def newer(file, other):
    file.attrs["Version"] = "3.0"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (linked, "holds no Data.IR"),
        (linked_twice, "holds no Data.IR"),
        (virtual, "stored in another file"),
        (stored_outside, "stored in another file"),
        (with_plugin, "by a plugin"),
        (vast, "more than 100,000,000 values"),
        (newer, "SOFA version 3, newer than 2"),
    ],
)
def test_a_head_file_leads_nowhere_else(tmp_path, change, cause):
    with h5py.File(sofa_at(tmp_path / "head.sofa"), "r+") as file:
        del file["Data.IR"]
        change(file, str(sofa_at(tmp_path / "other.sofa")))
    with pytest.raises(InputError, match=cause):
        load_head(tmp_path / "head.sofa")


@settings(max_examples=30)
@given(damage)
def test_a_damaged_head_file_gives_finite_responses_or_one_line(folder, changes):
    path = sofa_at(folder / "head.sofa")
    path.write_bytes(damaged(path.read_bytes(), changes))
    with suppress(InputError):
        assert np.isfinite(load_head(path).impulse_responses(DIRECTIONS)).all()


@given(
    st.text(LETTERS) | st.builds("{}:{}".format, st.sampled_from(["pair", "Sphere "]), st.floats() | st.text(LETTERS))
)
@example("~nobody-here/a.sofa")
@example("a" * 5000)
def test_any_name_gives_a_head_or_one_line(name):
    with suppress(InputError):
        assert load_head(name).kind in {"human", "pair", "sphere"}


class Opener:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_model_file_runs_no_pickle(tmp_path):
    np.savez(tmp_path / "model.npz", about=np.array([Opener(tmp_path / "ran")]))
    with pytest.raises(InputError, match="cannot use"):
        read_model(str(tmp_path / "model.npz"))
    assert not (tmp_path / "ran").exists()


def test_a_model_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("binaural_loc.models.file.MOST_BYTES", 10**6)
    np.savez_compressed(tmp_path / "model.npz", about=np.zeros(10**6 + 1, np.uint8))
    with pytest.raises(InputError, match="more than 1 MB"):
        read_model(str(tmp_path / "model.npz"))


def test_a_graph_that_is_no_array_gives_one_line(tmp_path):
    replace(read_model("bil"), path=tmp_path / "model.npz", weights={}, graphs={}).write()
    with zipfile.ZipFile(tmp_path / "model.npz", "a") as archive:
        archive.writestr("graphs/step", "text")
    with pytest.raises(InputError, match="cannot use"):
        read_model(str(tmp_path / "model.npz"))


@pytest.mark.parametrize("location", ["secret", "../secret", "{}/secret"])
def test_a_graph_reads_no_weights_from_elsewhere(tmp_path, monkeypatch, location):
    onnx = pytest.importorskip("onnx")
    if location[0] == "{":
        pytest.importorskip("onnxruntime", "1.24.1")
    file = read_model("bil")
    graph, (*others, name) = onnx.load_from_string(file.graphs["step"]), file.about["graph_weights"]["step"]
    (tensor,) = (one for one in graph.graph.initializer if one.name == name)
    del tensor.external_data[:]
    tensor.external_data.add(key="location", value=location.format(tmp_path))
    file.weights[name].astype(np.float32).tofile(tmp_path / "secret")
    about = file.about | {"graph_weights": {"step": others}}
    replace(file, path=tmp_path / "model.npz", about=about, graphs={"step": graph.SerializeToString()}).write()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="cannot load the 'step' graph"):
        load_model("model.npz", load_head("human"))


@settings(max_examples=12)
@given(
    st.sampled_from(["kind", "network", "heads", "graph_weights"]),
    anything | st.dictionaries(st.text(LETTERS), anything),
)
def test_any_metadata_gives_a_model_or_one_line(folder, key, value):
    file = read_model("bil")
    (folder / "model.npz").unlink(missing_ok=True)
    replace(file, path=folder / "model.npz", about=file.about | {key: value}).write()
    with suppress(InputError):
        assert load_model(str(folder / "model.npz"), load_head("human")).hop


@given(st.sampled_from(["WAV", "FLAC", "OGG"]), damage, st.floats(0, 2))
def test_a_damaged_sound_file_gives_updates_or_one_line(folder, kind, changes, kept):
    soundfile.write(data := io.BytesIO(), heard(30, 0.3), RATE, format=kind)
    (folder / "sound").write_bytes(damaged(data.getvalue(), changes, 100)[: int(kept * len(data.getvalue()))])
    with suppress(InputError):
        updates = list(play_file(localizer(), str(folder / "sound")))
        assert all(abs(source.azimuth_deg) <= 180 for update in updates for source in update.sources)


@settings(max_examples=200)
@given(st.sampled_from([setting.name for setting in LocalizerSettings.describe()]) | st.text(LETTERS), anything)
def test_any_setting_is_taken_or_named(name, value):
    try:
        changed = LocalizerSettings().changed(**{name: value})
    except InputError as error:
        assert str(error).startswith((name, "there is no setting"))  # noqa: PT017
    else:
        assert type(getattr(changed, name)) is type(getattr(LocalizerSettings(), name))


def test_a_head_may_be_a_path(tmp_path):
    assert Localizer(RATE, model="srp", head=sofa_at(tmp_path / "a.sofa")).head_name == str(tmp_path / "a.sofa")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a").write_text("old")
    with suppress(KeyboardInterrupt), writing(path, overwrite=True) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [one.read_text() for one in tmp_path.iterdir()] == ["old"]


def test_a_file_that_appears_meanwhile_is_not_overwritten(tmp_path):
    with pytest.raises(InputError, match="exists already"), writing(tmp_path / "a", overwrite=False):
        (tmp_path / "a").write_text("theirs")
    assert [one.read_text() for one in tmp_path.iterdir()] == ["theirs"]


def test_writing_keeps_a_link_and_the_permissions(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    with writing(tmp_path / "link", overwrite=True) as file:
        file.write(b"new")
    assert ((tmp_path / "a").read_text(), (tmp_path / "a").stat().st_mode & 0o777) == ("new", 0o600)
