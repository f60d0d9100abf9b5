import json
from pathlib import Path

import pytest

from tests.commands import SAMPLES, lines_of


@pytest.fixture
def recorded(frenzy):
    """The name of a short trace in which enemies walk, one eats the player, and the game goes on."""
    script = Path("s.txt")
    script.write_text("0.5 spawn 3 3\n0.7 spawn 5 5\n1 left\n30 restart\n31 quit")
    ran = frenzy(9, "--motion", "hunter", "--virtual", "--seed", 2, "--script", script, "--trace", "t.jsonl")
    assert ran.status == 0
    return "t.jsonl"


@pytest.fixture
def edited(recorded):
    """Makes a copy of that trace, after a function has changed its lines."""

    def edit(change):
        lines = lines_of(recorded)
        change(lines)
        Path("edited.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return "edited.jsonl"

    return edit


def first(lines, **fields):
    return next(line for line in lines if all(line.get(key) == value for key, value in fields.items()))


VERSION_1 = sorted((SAMPLES / "version-1").glob("*.jsonl*"))
