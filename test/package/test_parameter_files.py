import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binaural_loc.errors import InputError
from binaural_loc.ros.parameter_files import check_addressing, explain_refusal

TOP = "/**:\n  ros__parameters:\n"


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    file = tmp_path_factory.mktemp("parameters") / "robot.yaml"

    def save(text):
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file

    return save


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("model: srp\n", "line 1: .*ros__parameters"),
        ("ros__parameters:\n  model: srp\n", r"line 2: .*write `/\*\*:`"),
        ("/**:\n  ros_parameters:\n    model: srp\n", "line 3: .*two underscores"),
        ("/**:\n\tros__parameters:\n\t\tmodel: srp\n", "line 2: .*indent with spaces"),
        (TOP + "  model: srp\n", "line 2: .*indented below"),
        (TOP + "    model:=srp\n", "line 3: .*`name: value`"),
        (TOP + "    device:\n    model: srp\n", "line 3: device has no value"),
        (TOP + "    ignore_azimuths_deg: [30, 45.5]\n", "line 3: ignore_azimuths_deg mixes types"),
        ((TOP + "    probe_deg: 5 # 5\xb0\n").encode("latin-1"), "save it as UTF-8"),
        pytest.param("#" * 2_000_000, "larger than 1 MB", id="huge"),
        pytest.param("[" * 2_000, "not YAML", id="deep"),
    ],
)
def test_what_ros_refuses_is_explained(save, text, words):
    with pytest.raises(InputError, match=f"robot.yaml.*{words}"):
        explain_refusal(save(text))


@pytest.mark.parametrize(
    ("section", "node"),
    [
        ("localiser_node", "/localizer_node"),
        ("localizer", "/localizer_node"),
        ("/**/localizer-node", "/robot/localizer_node"),
        ("localizer_node", "/robot/localizer_node"),
        ("/robot/localizer_node", "/localizer_node"),
    ],
)
def test_a_section_that_would_be_ignored_is_refused(save, section, node):
    with pytest.raises(InputError, match=r"name it /\*\*/localizer_node"):
        check_addressing(save(f"{section}:\n  ros__parameters:\n    model: srp\n"), node)


def test_a_parameter_that_is_set_twice_is_refused(save):
    with pytest.raises(InputError, match="line 3: memory_s is set again"):
        check_addressing(save(TOP + "    memory_s: 5\n    memory_s: 7.0\n"), "/localizer_node")


@pytest.mark.parametrize("node", ["/a/localizer_node", "/b/localizer_node", "/b/capture_node", "/b/rear_ears"])
def test_a_whole_robots_file_is_let_through(save, node):
    sections = {"/**": "use_sim_time", "/a/localizer_node": "head", "localization_node": "map_frame"}
    text = "".join(f"{section}:\n  ros__parameters:\n    {name}: x\n" for section, name in sections.items())
    assert check_addressing(save(text), node) is None


PIECES = [TOP, "ros__parameters", "localizer_node", "model", *":\n\t -[]{},&*!?#'\"|", "  ", ": ", "&a ", "*a", "1"]


@settings(max_examples=400)
@given(st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_file_passes_or_gets_one_line(save, text):
    for check in (explain_refusal, lambda file: check_addressing(file, "/localizer_node")):
        try:
            check(save(text))
        except InputError as error:
            assert "\n" not in str(error)  # noqa: PT017
