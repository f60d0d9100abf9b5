"""The race that a story names, the names that it uses, and what it folds."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from frenzy_actors.core.story import Story, StoryStep
from frenzy_actors.trace.format import LONGEST_LINE, with_story
from frenzy_actors.trace.reader import Trace
from frenzy_actors.trace.report.chart import chart_of
from scripts.measuring import planted
from tests.commands import SAMPLES, lines_of, slow_except

from .conftest import PROGRAMS


def marked(story):
    return [re.sub(r"^> +(#\d+ )?|  \(.*\)$", "", line) for line in story.splitlines() if line.startswith(">")]


def test_among_many_harmless_races_the_one_that_matters_is_named_with_its_exception(failure):
    story = failure("buried", "--no-watch")
    assert marked(story) == ["main asks Library close()", "Core asks Library look_up()"]
    assert re.search(r"The race: main's close\(\) to Library .* Core's look_up\(\) to Library\. Played the", story)
    raised_at = PROGRAMS.read_text().splitlines().index('            raise LookupError("the library is closed")') + 1
    assert f"raises LookupError: the library is closed  ({PROGRAMS}:{raised_at})" in story
    assert len(lines_of("f.jsonl")) > 120
    assert len(story.splitlines()) < 35


def test_the_race_may_be_with_a_step_that_the_run_never_came_to(failure):
    assert marked(failure("looks_too_soon")) == [
        "main calls done.is_set()",
        "work calls done.set(), but the run fails before that",
    ]


def test_the_race_is_between_steps_that_share_something_where_there_is_such_a_pair(failure):
    sides = marked(failure("in_a_pool"))
    assert sorted(each.split()[1] for each in sides) == ["reads", "writes"]
    assert {each.split()[0] for each in sides} == {"adder_0", "adder_1"}


def test_telling_a_run_does_not_change_it(failure):
    story = failure("drops_its_pool")
    assert ("The race: " in story, "not deterministic" in story) == (True, False)


def test_no_race_is_named_unless_its_reversal_passes(failure):
    story = failure("always_fails")
    assert ("The race" in story, marked(story)) == (False, [])


def test_a_failure_that_needs_two_reversals_names_both(failure):
    story = failure("two_independent_races")
    calls = sorted(re.search(r"\w+\.\w+\(\)", each)[0] for each in marked(story))
    assert calls == ["first.is_set()", "first.set()", "second.is_set()", "second.set()"]
    assert "With both played the other way round, the run passes." in story


def test_two_lost_updates_are_both_in_the_story_and_on_the_page_with_their_data_races(failure):
    story = failure("two_tallies")
    accesses = sorted(re.search(r"\w+ tally\.\w+", each)[0] for each in marked(story))
    assert accesses == ["reads tally.paid", "reads tally.sold", "writes tally.paid", "writes tally.sold"]
    assert "With either played the other way round, the run passes." in story
    chart = chart_of(Trace(Path("f.jsonl")))
    assert [row.text.split()[0] for row in chart.race] == ["reads", "writes"] * 2
    assert re.findall(r"Data race on (\S+),", chart.remarks[0]) == ["Tally.paid", "Tally.sold"]


#: In most of these, a harmless pair can be swapped so that the run passes, or no one swap will do.
@pytest.mark.parametrize(
    ("fault", "seed"),
    slow_except(
        [
            ("a read of half a change", 3),
            ("ready too soon", 4),
            ("deleted twice", 17),
            ("deleted twice", 7),
            ("made twice", 0),
            ("a read and a later write", 2),
            ("a lock let go too soon", 17),
            ("locks in two orders", 11),
            ("locks in two orders", 114),
        ],
        *range(4),
    ),
    ids=str,
)
def test_in_a_generated_program_the_marked_lines_are_the_planted_ones(fault, seed, tmp_path):
    story, lines = planted.story_of(fault, seed, tmp_path)
    assert planted.is_planted(lines), story


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("lost_update", ["teller-1 takes account.lock", "teller-2 releases account.lock"]),
        ("two_forks", ["teller-1 waits for forks[1], which teller-2 holds", "teller-2 takes forks[1]"]),
        ("two_semaphores", ["teller-1 calls printer.acquire()", "teller-2 waits for printer\n"]),
        ("missed_notify", ["teller-1 waits in ready.wait()", "teller-1 waits for ready to be notified"]),
        ("woken_too_soon", ["teller-1 is woken by teller-2 in ready.wait()"]),
        ("last_job", ["calls jobs.empty()", "waits for an item from jobs"]),
    ],
)
def test_everything_goes_by_the_users_own_name(failure, frenzy, name, phrases):
    story = failure(name)
    assert [each for each in phrases if each not in story] == []
    assert not re.search(r"lock \d|an event|a queue|a condition", story)
    assert len(marked(story)) == 2
    assert not any("teller" in each for each in lines_of("f.jsonl")[0]["options"]["threads"])
    assert frenzy("trace", "replay", "f.jsonl", "--system", f"{PROGRAMS}:{name}").out.count("The replay matches") == 1


def test_show_why_and_mermaid_tell_the_steps_of_threads(failure, frenzy):
    failure("two_forks")
    shown = frenzy("trace", "show", "f.jsonl", "--actor", "teller-2").out
    assert ("teller-2 takes forks[1]" in shown, "teller-1" in shown) == (True, False)
    why = frenzy("trace", "why", "f.jsonl").out
    assert (why.startswith("Deadlock"), len(marked(why)), "The race: " in why) == (True, 2, True)
    number = re.search(r"s(\d+) .*takes forks", shown)[1]
    assert "What teller-2 had done before" in frenzy("trace", "why", "f.jsonl", number).out
    frenzy("trace", "why", "f.jsonl", 999).refused("no step 999")
    chart = frenzy("trace", "export", "f.jsonl", "--to", "mermaid").out
    assert (": takes forks[1]" in chart, ": Deadlock" in chart) == (True, True)


def test_the_stored_sample_keeps_its_race_source_and_values():
    trace = Trace(SAMPLES / "plain" / "version-1-story.jsonl")
    assert list(trace) == []
    story = trace.story()
    assert {story.name_of(each.thread) for each in story.race} == {"teller-1", "teller-2"}
    for told in story.race:
        source = story.source_of(told)
        assert source.lines[told.marked[0] - source.first].strip() == "with account.lock:"
        assert told.values["account.balance"] == "100"


def test_a_story_is_shortened_to_fit_its_line_and_keeps_its_race():
    steps = [StoryStep(thread="a", step=n, values={"x": "y" * 20_000}) for n in range(1, 3001)]
    told = with_story((SAMPLES / "plain" / "version-1-searched.jsonl").read_bytes(), Story(steps=steps, race=steps[:2]))
    assert max(map(len, told.splitlines())) <= LONGEST_LINE
    Path("t.jsonl").write_bytes(told)
    list(trace := Trace(Path("t.jsonl")))
    story = trace.story()
    assert ([each.step for each in story.steps[:2]], story.steps[-1].step) == ([1, 2], 3000)
    assert len(story.steps) + story.left_out == 3000


def test_shortening_keeps_what_is_near_the_race_in_the_run_or_in_its_thread_and_says_where_it_cut():
    steps = [StoryStep(thread="a" if n in (10, 500) else "b", step=n) for n in range(1, 1001)]
    story = Story(steps=steps, race=(steps[9], steps[10]))
    for most in (100, 9):
        story.shorten(most)
    numbers = [each.step for each in story.steps]
    assert {9, 10, 11, 12, 500, 1000} <= set(numbers)
    assert story.gaps() == {b: b - a - 1 for a, b in pairwise([0, *numbers]) if b > a + 1}


def test_a_story_that_does_not_say_where_it_was_cut_has_its_gap_at_the_widest_jump():
    assert Story(steps=[StoryStep(thread="a", step=n) for n in (3, 5, 900, 902)], left_out=890).gaps() == {900: 890}


@pytest.mark.slow
def test_a_long_run_keeps_its_early_lost_write_in_the_story_and_on_the_slide(failure, frenzy):
    story = failure("early_loss")
    assert ("is lost" in story, "earlier steps" in story) == (True, False)
    assert "is lost" in frenzy("trace", "export", "f.jsonl", "--to", "svg").out


@pytest.mark.parametrize("command", ["check", "stats"])
def test_a_failed_run_of_threads_with_no_messages_does_not_look_clean(failure, frenzy, command):
    failure("looks_too_soon")
    out = frenzy("trace", command, "f.jsonl").out
    assert out.splitlines()[-1].startswith("The run was cut short: ")
    assert "No law is broken" not in out
