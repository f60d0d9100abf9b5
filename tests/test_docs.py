"""The manual's commands run, print what it says, and its embedded files are the real ones."""

import re
import shlex
import shutil

import pytest

import frenzy_actors
from frenzy_actors.ui.window import Window
from tests.commands import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- (file|from): (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def windows_close_at_once(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(Window, "poll", lambda window, *arguments: setattr(window, "closed", True))


@every_page
@pytest.mark.usefixtures("windows_close_at_once")
def test_its_commands_and_examples_work_and_its_links_lead_somewhere(page, frenzy):
    shutil.copytree(ROOT / "examples", "examples")
    text, printed = page.read_text(encoding="utf-8"), ""
    for how, source, language, body in BLOCK.findall(text):
        if how:
            real = (ROOT / source).read_text(encoding="utf-8")
            assert body == real if how == "file" else all(line.strip() in real for line in body.splitlines())
        elif language == "console":
            for command, *shown in (part.splitlines() for part in body.split("$ frenzy")[1:]):
                words = shlex.split(command, comments=True)
                ran = frenzy(*words)
                meant_to_fail = bool({"--bug", "examples.bank:system", "check"} & set(words)) or "# fails" in command
                assert ran.status == meant_to_fail, (command, ran.err)
                assert (printed := ran.out).splitlines()[: len(shown)] == shown
        elif language == "mermaid" and body.startswith("sequenceDiagram"):
            assert body == printed
        elif language == "python":
            exec(body, names := {})
            for name in [name for name in names if name.startswith("test_")]:
                names[name]()
    for link in re.findall(r'(?:\]\(|src=")(?!http)([^)"#]+)', text):
        assert (page.parent / link).exists(), link


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "your-actors.md").read_text(encoding="utf-8")
    assert [name for name in frenzy_actors.__all__ if f"`{name}" not in page] == []
