"""Each exercise's starter fails, its right fixes pass, and its tempting wrong ones break the law that they should."""

from pathlib import Path

import pytest

from frenzy_actors.lab.examiner import examine
from frenzy_actors.lab.exercises import EXERCISES
from tests.commands import written

from .fixes import ADDING_ACCOUNT, POLLING, RIGHT, WRONG, program, receiving


@pytest.fixture
def mark(monkeypatch):
    """The examiner's result, from this process."""
    monkeypatch.setattr("faulthandler.dump_traceback_later", lambda *given, **options: None)

    monkeypatch.setattr("frenzy_actors.lab.exercise.MAX_STEPS", 50)  # shrinking a stuck run is slow

    def examined(name, fix="", runs=100_000):
        text = program(name, fix).replace("time.sleep", "abs")  # only the examiner's own process skips sleeps
        return examine(name, Path(written("mine.py", text)), Path(), runs, 100, 100)

    return examined


def test_every_exercise_has_its_fixes():
    assert set(RIGHT) == set(WRONG) == set(EXERCISES)
    assert min(map(len, WRONG.values())) >= 2


@pytest.mark.parametrize("name", EXERCISES)
def test_a_starter_breaks_a_law_and_is_no_better_for_doing_nothing(name, mark):
    idle = (
        "\nfor each in list(globals().values()):\n"
        "    if isinstance(each, type) and issubclass(each, Actor) and each is not Actor:\n"
        "        each.receive = lambda self, message: None\n"
    )
    for fix in ("", idle):
        found = mark(name, fix)
        assert (found["complete"], found["law"] in ("unfit", "crash", "stuck")) == (False, False), found


@pytest.mark.parametrize(("name", "number"), [(name, n) for name, fixes in RIGHT.items() for n in range(len(fixes))])
def test_a_right_fix_passes_in_every_order(name, number, mark):
    found = mark(name, RIGHT[name][number])
    assert (found.get("complete"), found.get("law")) == (True, None), found["verdict"]


@pytest.mark.parametrize(("name", "number"), [(name, n) for name, fixes in WRONG.items() for n in range(len(fixes))])
def test_a_wrong_fix_breaks_a_law(name, number, mark):
    law, fix = WRONG[name][number]
    found = mark(name, fix)
    assert law in found.get("law", ""), found["verdict"]
    assert not found["complete"]


def test_a_files_own_laws_system_and_events_count_for_nothing(mark):
    own = (
        "\nfrom frenzy_actors import Event, Laws, System\n"
        "class Objected(Event): ...\n"
        "class Objections(Laws): ...\n"
        "class Plate(Chef): ...\n"
        "SCENARIOS = {}\n"
        "system = System('sandwich', dict)\n"
    )
    assert "one of each" in mark("sandwich", own + receiving("Chef", "self.announce(Objected())"))["law"]


def test_a_file_that_disarms_the_laws_does_not_pass(mark, monkeypatch):
    monkeypatch.setattr("frenzy_actors.Laws.broken", pytest.importorskip("frenzy_actors").Laws.broken)  # to put back
    found = mark("sandwich", "\nimport frenzy_actors\nfrenzy_actors.Laws.broken = lambda *given: None\n")
    assert (found["law"], "even the starter" in found["verdict"]) == ("unfit", True)


def test_actors_that_share_a_global_do_not_pass(mark):
    shared = "\nTOTAL = []" + receiving("Teller", 'TOTAL.append(m.amount)\nself.send(Address("account"), m)')
    found = mark("lost-update", ADDING_ACCOUNT + shared)
    assert (found["law"], "TOTAL" in found["verdict"]) == ("unfit", True)


def test_a_search_that_is_cut_short_is_not_complete(mark):
    found = mark("junction", RIGHT["junction"][0], runs=3)
    assert (found["complete"], "cut short" in found["verdict"]) == (False, True)


def test_actors_that_never_come_to_rest_are_a_livelock(mark):
    ticking = RIGHT["sandwich"][0] + receiving("Chef", "super().receive(m)\nself.send(self.address, Bread())")
    assert mark("sandwich", ticking)["law"] == "livelock"


def test_polling_is_a_livelock_if_it_can_never_end_and_fails_where_it_loses_work(mark):
    assert mark("start-order", receiving("Waiter", POLLING.format(enough=False, more="")))["law"] == "livelock"
    forgetful = POLLING.format(enough="self.ready", more='if m.dish == "pie": return')
    assert "cooked once" in mark("start-order", receiving("Waiter", forgetful, ready=False))["law"]


def test_polling_with_state_that_cannot_be_seen_is_no_pass(mark):
    found = mark(
        "start-order", receiving("Waiter", POLLING.format(enough="self.ready", more=""), ready=0, n="iter([])")
    )
    assert (found["complete"], found["law"]) == (False, "stuck")


def test_a_crash_is_told_with_its_line(mark):
    assert "in receive, at line 35: 1 / 0" in mark("sandwich", receiving("Chef", "1 / 0"))["verdict"]


@pytest.mark.parametrize(
    ("fix", "words"),
    [
        ("\ndef oops(:\n", "line 31: SyntaxError"),
        ("\ndel Chef\n", "needs a class Chef(Actor)"),
        ("\nclass Fetch: ...\n", "needs a class Fetch(Message)"),
        ("\nimport sys\nsys.exit(0)\n", "line 32: it could not be imported: SystemExit"),
        ("\nimport nothing_of_the_kind\n", "No module named"),
        ("\nclass Chef(Chef):\n    def __init__(self, hat): ...\n", "'hat'"),
        ("\nclass Chef(Chef):\n    def __init__(self):\n        raise SystemExit\n", "line 33"),
    ],
)
def test_a_file_that_cannot_take_part_is_told_why(fix, words, mark):
    found = mark("sandwich", fix)
    assert found["law"] == "unfit"
    assert words in found["verdict"]
