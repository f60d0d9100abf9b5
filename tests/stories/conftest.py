from pathlib import Path

import pytest

from tests.commands import ROOT

PROGRAMS = ROOT / "tests" / "stories" / "programs.py"


@pytest.fixture
def failure(frenzy):
    """Searches one of programs.py, and returns its story. The trace is f.jsonl."""

    def search(name, *more):
        ran = frenzy("explore", f"{PROGRAMS}:{name}", "--seed", 0, "--jobs", 1, "--output", "f.jsonl", "--json", *more)
        assert (ran.status, Path("f.jsonl").exists()) == (1, True), ran.err
        return ran.json["failure"]["story"]

    return search
