"""The manual's commands run and print what it shows, its embedded files are the real ones, and it names every option.

In a `console` block, each `$` line is run. It must exit 1 if it ends in a comment that begins `# fails`, and 0
otherwise. The lines under it must begin its output, where `...` stands for any lines. What follows `(Pdb) ` is typed.
An `sh` block may only install, or start one of the scripts that make the virtual environment.
"""

import importlib
import os
import re
import shlex
import shutil
import sys

import pytest

import frenzy_actors
from frenzy_actors.cli.main import COMMANDS
from frenzy_actors.games.catalogue import GAMES
from frenzy_actors.ui.kit.window import Window
from tests.commands import ROOT, in_process_of_its_own
from tests.pytest_support.running import LOAD

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- (file|from): (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:randomly", *LOAD]
PROMPT = "(Pdb) "
SLOW_PAGES = ("pieces.md", "search.md", "threads.md", "tracing.md")
SETTING_UP = re.compile(r"pip install |python scripts/(play|check|benchmark)\.py")

every_page = pytest.mark.parametrize(
    "page", [pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name in SLOW_PAGES)) for page in PAGES]
)


def read(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.fixture
def windows_close_at_once(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(Window, "poll", lambda window, *arguments: setattr(window, "closed", True))


def run_and_compare(frenzy, command, shown):
    program, *words = shlex.split(command, comments=True)
    typed = "".join(f"{line.removeprefix(PROMPT)}\n" for line in shown if line.startswith(PROMPT))
    assert program in ("frenzy", "pytest", "mkdir"), command
    if program == "mkdir":
        os.mkdir(*words)
        return
    if program == "pytest":
        ran = in_process_of_its_own(*words, command=PYTEST)
    else:
        ran = in_process_of_its_own(*words, typed=typed) if typed else frenzy(*words)
    assert ran.status == ("# fails" in command), (command, ran.out, ran.err)
    lines = (r"(.*\n)*?" if line == "..." else re.escape(f"{line}\n") for line in shown if not line.startswith(PROMPT))
    assert re.match("".join(lines), ran.out.replace(PROMPT, "")), f"{command} printed:\n{ran.out}"


@every_page
@pytest.mark.usefixtures("windows_close_at_once")
def test_its_commands_and_examples_work(page, frenzy):
    shutil.copytree(ROOT / "examples", "examples")
    for how, source, language, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if how:
            real = (ROOT / source).read_text(encoding="utf-8")
            assert body == real if how == "file" else all(line.strip() in real for line in body.splitlines())
        elif language == "console":
            for command, *shown in (part.splitlines() for part in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]):
                run_and_compare(frenzy, command, shown)
        elif language == "sh":
            assert [line for line in body.splitlines() if not SETTING_UP.match(line)] == []
        elif language == "python":
            exec(body, names := {})
            for name in [name for name in names if name.startswith("test_")]:
                names[name]()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_its_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)', page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_install_without_the_window_has_every_other_dependency(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    versions = importlib.import_module("versions")
    wanted = [each for each in versions.requirements() if not each.startswith("pygame-ce")]
    assert versions.without_the_window() == [["--no-deps", "."], wanted]


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Manual")[2]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in table] == []


def test_the_reference_has_every_flag_and_no_other(frenzy):
    tools = re.findall(r"^  (\w+) ", frenzy("trace", "--help").out, re.MULTILINE)
    forms = re.findall(r"^  frenzy lab (\w+)", frenzy("lab", "--help").out, re.MULTILINE)
    commands = ["", *list(GAMES)[1:], *COMMANDS, *(f"trace {x}" for x in tools), *(f"lab {x}" for x in forms)]
    helps = (frenzy(*command.split(), "--help").out.partition("\nexample")[0] for command in commands)
    real = {flag for text in helps for flag in FLAG.findall(text)}
    assert {flag for flag in real ^ set(FLAG.findall(read("commands.md"))) if "--frenzy-" not in flag} == set()


@pytest.mark.parametrize(
    "command",
    [
        "--virtual --waves --bot --seconds 3",
        "--virtual --swarm --enemies 5 --seconds 1",
        "color-wars --virtual --cuts --bot",
        "cats-vs-mice --virtual --endless --bot --seconds 20",
        "stress --virtual --enemies 5 --seconds 1",
        "run examples/deposits.py:fixed",
        "explore examples/deposits.py:main --jobs 1",
        "explore --list-bugs",
        "thread-safe examples/registry.py:Registry --jobs 1 --all --scenarios 6",
        "lab list",
        "arena builtin --games 1",
    ],
)
def test_the_reference_has_every_json_key(command, frenzy):
    shutil.copytree(ROOT / "examples", "examples")
    keys = re.findall(r'(?<!\\)"(\w+)":', frenzy(*command.split(), "--json").out)
    assert keys
    assert {key for key in keys if f"`{key}`" not in read("commands.md")} == set()


def test_every_public_name_is_documented():
    assert [name for name in frenzy_actors.__all__ if f"`{name}" not in read("your-actors.md")] == []
