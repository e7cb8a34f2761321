"""The manual's examples run, and its links lead somewhere."""

import glob
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import soundfile
from markdown_it import MarkdownIt
from typer.main import get_command
from typer.testing import CliRunner

from binaural_loc.cli import app
from binaural_loc.ros.launch.arguments import LAUNCH_ONLY, given_parameters
from binaural_loc.ros.settings import NODES

ROOT = Path(__file__).parents[2]
PAGES = {
    page: MarkdownIt().enable("table").parse(page.read_text())
    for pattern in ("*.md", "docs/*.md", "examples/*.md")
    for page in sorted(ROOT.glob(pattern))
}
RUN = ("localize", "evaluate", "doctor")
"""The other commands take data sets, a robot or a person, so their examples are only parsed."""


def blocks(page, *languages):
    return [token.content for token in PAGES[page] if token.type == "fence" and token.info in languages]


def examples(start):
    """The words after `start`, in each shell line that has it."""
    return [
        pytest.param(shlex.split(found[1], comments=True), id=f"{page.name}: {found[1][:40].strip()}")
        for page in PAGES
        for block in blocks(page, "", "bash", "sh")
        for found in re.finditer(rf"(?:^|[ /]){start} ([^|>;&\n]*)", block.replace("\\\n", " "), re.MULTILINE)
    ]


def anchors(page):
    tokens = PAGES[page]
    titles = [tokens[number + 1].content for number, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    """The start of the demo and the tiny bag, under the names that the manual gives to a reader's own."""
    demo = Path("binaural_loc/demo/demo.flac")
    samples, rate = soundfile.read(ROOT / demo, stop=3 * soundfile.info(ROOT / demo).samplerate)
    monkeypatch.chdir(tmp_path)
    for name in ("talk.wav", "talk.flac", "meeting.wav"):
        soundfile.write(name, samples, rate)
    soundfile.write("array.wav", samples[:, [0, 0, 0, 1, 1, 1]], rate)
    shutil.copytree(ROOT / "examples" / "tiny_bag", "my_bag")
    for folder in ("examples", demo.parent):
        shutil.copytree(ROOT / folder, folder)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run_in_order(page, readers_files, capsys):
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), names)
        assert "print(" not in block or capsys.readouterr().out


@pytest.mark.parametrize("words", examples("binaural-loc"))
def test_commands_parse_and_those_on_bundled_files_run(words, readers_files):
    name, *given = [match for word in words for match in glob.glob(word) or [word]]  # noqa: PTH207
    inputs = [word for word in given if re.search(r"\.(wav|flac|npz|sofa|csv)$|/", word)] + given[:1]
    if "--help" in words or (name in RUN and inputs and all(Path(word).exists() for word in inputs)):
        result = CliRunner().invoke(app, [name, *given], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        assert result.stdout
    else:
        assert get_command(app).commands[name].make_context(name, given).params


@pytest.mark.parametrize("words", examples("ros2 launch binaural_loc"))
def test_launch_examples_give_real_arguments(words):
    assert (ROOT / "launch" / words[0]).is_file()
    given = dict(word.split(":=", 1) for word in words[1:] if not word.startswith("-"))
    assert set(given) - set(LAUNCH_ONLY) == {name for node in NODES for name in given_parameters(node, given)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for token in (child for parent in PAGES[page] for child in parent.children or ()):
        link = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")
        target = (page.parent / unquote(link.path)).resolve() if link.path else page
        if not link.scheme and not (
            target.exists() and (target not in PAGES or link.fragment in {"", *anchors(target)})
        ):
            broken.append(link.geturl())
    assert not broken
