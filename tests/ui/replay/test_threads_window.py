"""The replay window on a run of threads that sent no message."""

import math
from pathlib import Path

import pytest

from frenzy_actors.core.choice import Choice
from frenzy_actors.debugger.step_timeline import open_timeline
from frenzy_actors.threads import load_target
from frenzy_actors.trace.reader import Trace
from frenzy_actors.ui.replay.replay_window import ReplayWindow
from tests.commands import SAMPLES
from tests.stories.conftest import PROGRAMS
from tests.ui.conftest import keys


@pytest.fixture
def replaying(frenzy, desk):
    def open_window(name, system):
        frenzy("explore", f"{PROGRAMS}:{name}", "--seed", 0, "--jobs", 1, "--output", "f.jsonl")
        timeline = open_timeline(system and load_target(f"{PROGRAMS}:{system}"), Trace(Path("f.jsonl")))
        timeline.load(math.inf)
        return ReplayWindow(timeline, None, desk.window), timeline

    return open_window


def figure(picture, name):
    return next(each for each in picture.actors if each.name == name)


@pytest.mark.parametrize("system", ["two_forks", None])
def test_a_deadlock_shows_each_threads_line_and_wait(replaying, system):
    window, _ = replaying("two_forks", system)
    keys(window, "end")
    assert window.picture.broken.text.startswith("Deadlock")
    teller = figure(window.picture, "teller-1")
    assert (teller.waits_for, teller.waits_on) == ("forks[1], which teller-2 holds", "teller-2")
    assert teller.source.lines[min(teller.source.marked) - teller.source.first].strip() == "with right:"
    assert list(teller.holds) == (["forks[0]"] if system else [])


def test_the_shared_values_change_as_one_steps(replaying):
    window, timeline = replaying("lost_update", "lost_update")
    seen = []
    for _ in timeline.lines:
        seen += [
            field.value for each in window.picture.actors for field in each.fields if field.name == "account.balance"
        ]
        keys(window, "right")
    assert list(dict.fromkeys(seen)) == ["100", "110"]


def test_taking_over_before_the_race_can_avoid_the_deadlock(replaying):
    window, timeline = replaying("two_forks", "two_forks")
    window.go_to(timeline.notable[0] - 1)
    keys(window, "t")
    history = window.takeover.history
    while offered := history.picture.offered:
        holders = [each.name for each in history.picture.actors if each.holds]
        history.make(Choice(max(offered, key=lambda each: each.to in holders).name))
    assert (history.picture.broken, len(history.moves) >= 2) == (None, True)


def test_with_a_program_that_has_changed_the_record_still_shows(replaying):
    window, timeline = replaying("two_forks", "always_fails")
    keys(window, "end", "t")
    assert "The replay differs" in str(timeline.trouble)
    assert (window.takeover, figure(window.picture, "teller-1").waits_on) == (None, "teller-2")


def test_a_trace_from_before_stories_shows_who_went_when(desk):
    timeline = open_timeline(None, Trace(SAMPLES / "release-0.2.0" / "plain-deadlock.jsonl"))
    timeline.load(math.inf)
    keys(window := ReplayWindow(timeline, None, desk.window), "end")
    assert [row.to for row in window.picture.rows] == ["main", "main", "take", "main", "take"]
