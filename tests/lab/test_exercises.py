"""Each exercise's starter fails, its right fixes pass, and its tempting wrong ones break the law that they should."""

from pathlib import Path

import pytest

from frenzy_actors.core.engine import Knowledge
from frenzy_actors.lab import Exercise, every
from frenzy_actors.lab.course import our_course
from frenzy_actors.lab.marking import examination
from frenzy_actors.lab.marking.examination import Examination
from frenzy_actors.lab.marking.examiner import examine
from frenzy_actors.lab.solution import Solution
from tests.commands import slow_except, written

from . import fixes, thread_fixes
from .fixes import ADDING_ACCOUNT, POLLING, RIGHT, message, program, receiving

EXERCISES = [name for name, puzzle in our_course().puzzles.items() if puzzle.lesson]
#: A pass takes a whole search, so by default only these exercises have their first right fix marked.
QUICK = ("sandwich", "two-phase-commit", "junction", "two-purses")


def each_fix(*tables, is_quick):
    return [
        pytest.param(name, fix, id=f"{name}, {style}", marks=[] if is_quick(name, number) else [pytest.mark.slow])
        for table in tables
        for name, styles in table.items()
        for number, (style, fix) in enumerate(styles.items() if isinstance(styles, dict) else enumerate(styles))
    ]


@pytest.fixture
def mark(monkeypatch):
    """The examiner's mark, from this process."""
    monkeypatch.setenv("FRENZY_WATCHDOG", "1000")

    def examined(name, fix="", runs=100_000):
        lesson, text = our_course().lesson(name), program(name, fix)
        if lesson.exercise.kind == "actors":  # only the examiner's own process skips their sleeps
            text = text.replace("time.sleep", "abs")
        return examine(lesson, Path(written("mine.py", text)), Path("failure.jsonl"), runs, lambda: None)

    return examined


def test_every_exercise_has_its_fixes():
    wrong = fixes.WRONG | thread_fixes.WRONG
    assert set(RIGHT | thread_fixes.RIGHT) == set(wrong) == set(EXERCISES)
    assert min(map(len, wrong.values())) >= 2


@pytest.mark.parametrize("name", slow_except(EXERCISES, *range(0, len(EXERCISES), 3)))
def test_a_starter_fails_and_is_no_better_for_doing_nothing(name, mark):
    idle = (
        "\nfor each in [each for each in globals().values() if getattr(each, '__module__', '') == __name__]:\n"
        "    for method in [each, *vars(each).values()]:\n"
        "        if hasattr(method, '__code__') and method.__name__ != '__init__' and not method.__closure__:\n"
        "            method.__code__ = (lambda *given: None).__code__\n"
    )
    for fix in ("", idle):
        found = mark(name, fix)
        assert found.law not in (None, "unfit", "stuck"), found.verdict
        assert found.law != "crash" or name in thread_fixes.RIGHT


@pytest.mark.parametrize(
    ("name", "fix"), each_fix(RIGHT, thread_fixes.RIGHT, is_quick=lambda name, number: name in QUICK and not number)
)
def test_a_right_fix_passes(name, fix, mark, monkeypatch):
    monkeypatch.setattr(examination, "VARIANTS_EFFORT", 0)  # the benchmark plays the variants in full
    styles = RIGHT.get(name) or [*thread_fixes.RIGHT[name].values()]
    if fix != styles[0]:
        monkeypatch.setattr(Examination, "_vary", lambda *arguments: None)
    found = mark(name, fix)
    assert found.passed, found.verdict


@pytest.mark.parametrize(
    ("name", "fix"), each_fix(fixes.WRONG, thread_fixes.WRONG, is_quick=lambda name, number: not number)
)
def test_a_wrong_fix_breaks_a_law(name, fix, mark):
    found = mark(name, fix[1])
    assert fix[0] in str(found.law), found.verdict
    assert not found.complete


def test_a_pass_says_what_it_rests_on(mark):
    waits = "self.ready |= isinstance(m, Laid)\nif isinstance(m, Order):\n    self.send(Address('plate'), Bread())\n"
    polls = (
        "if isinstance(m, Laid): return\nself.looks += 1\nself.last = self.now\n"
        "self.send(Address('mouse'), Fetch()) if self.ready else self.send_later(self.looks, self.address, Fetch())"
    )
    bounded = mark("sandwich", receiving("Chef", waits + polls, ready=False, looks=0))
    verdict = bounded.verdict
    assert (bounded.passed, bounded.complete) == (True, False)
    assert verdict.startswith("The search is complete only up to a bound")
    assert ("messages of each kind" in verdict, "Only sampled: the times on the clock" in verdict) == (True, True)
    proved = mark("sandwich", RIGHT["sandwich"][0])
    verdict = proved.verdict
    assert (proved.passed, proved.complete) == (True, True)
    assert ("bound" in verdict.lower(), "sampled" in verdict) == (False, False)


@pytest.mark.slow
def test_a_pool_is_marked_within_a_fixed_effort_however_many_orders_it_has(monkeypatch):
    monkeypatch.setenv("FRENZY_WATCHDOG", "1000")
    file = written("mine.py", program("tip-jar", thread_fixes.RIGHT_WITH_POOLS["tip-jar"]["a worker"]))
    marking = Examination(our_course().lesson("tip-jar"), Solution.read(Path(file)), 100_000, lambda: None)
    marking.search()
    assert marking.coverage.effort < 130_000


def test_every_combination_is_a_scenario_and_comes_after_those_that_traces_know_by_number():
    def pair(left, right):
        return left, right

    exercise = Exercise(
        kind="threads", scenarios={"small": int}, variants=every(pair, left="ab", right=[1, 2]), large={"large": int}
    )
    assert exercise.titles[:3] == ["small", "large", "pair: left a, right 1"]
    assert [exercise.scenario(each)() for each in range(2, 6)] == [("a", 1), ("a", 2), ("b", 1), ("b", 2)]


@pytest.mark.parametrize("empty", ["self.coins = 0", "with threading.Lock():\n        return"])
def test_a_forgotten_return_is_named_with_its_file_and_is_no_crash_in_the_lesson(mark, empty):
    verdict = mark("tip-jar", thread_fixes.fix("Jar", f"def empty(self):\n    {empty}")).verdict
    assert verdict == "mine.py, line 27: Jar.empty() ended without returning a result. Is a `return` missing?"


def test_a_forgotten_return_is_named_beside_the_law_that_it_breaks(mark):
    found = mark("two-purses", thread_fixes.paying("with BANK:\n    settle(giver, taker, price)"))
    assert (found.law, "pay() ended without returning" in found.verdict) == ("every payment counts", True)


@pytest.mark.parametrize("get", ["return self.recipes.get(dish)", "raise KeyError"])
def test_a_function_that_returns_what_it_found_or_raises_has_forgotten_nothing(mark, get):
    found = mark("cold-cache", thread_fixes.fix("Cookbook", f"def get(self, dish):\n    {get}"))
    assert (found.passed, "`return`" in found.verdict) == (False, False)


def test_a_race_that_is_marked_as_harmless_is_no_pass(mark):
    hidden = "def add(self, tip):\n    self.coins += tip  # frenzy: harmless\n"
    hidden += "def empty(self):\n    coins, self.coins = self.coins, 0  # frenzy: harmless\n    return coins"
    found = mark("tip-jar", thread_fixes.fix("Jar", hidden))
    assert (found.law, "harmless" in found.verdict) == ("unfit", True)


def test_a_story_on_actors_tells_the_deliveries_that_led_up_to_the_objection(mark):
    forgetful = "if m.order not in self.seen[-2:]:\n    self.seen.append(m.order)\n    super().receive(m)"
    story = mark("charged-twice", receiving("Bank", forgetful, seen=[])).story
    assert (story.count("bank got shop-1's Charge(order=3 "), story.count("card got bank's Debit(order=3 ")) == (2, 2)


def test_a_story_on_threads_names_the_scenario_the_lost_write_and_the_law(mark):
    verdict = mark("tip-jar").verdict
    for words in ("'a tip each'", "is lost", "The law 'every coin comes out once' is broken: 5 went in"):
        assert words in verdict


@pytest.mark.parametrize(
    ("declared", "sent", "words"),
    [
        ("class Add(Message):\n    def __init__(self, sum): ...", "Add(1)", "List the fields of Add in its class"),
        ("class Add(Message):\n    amount = 0", "Add(1)", "`amount` is no field of Add until it has a type"),
        ("class Add(Message): ...", "Add(1)", "Add has no fields, and is given more"),
        (message("Add", "amount", "fee"), "Add(1)", "is given no `fee`"),
        ("class Add(Message):\n    fee: int = 0\n    amount: int", "Add(1, 2)", "must come before"),
        ("class Add: ...", "Add()", "write `class Add(Message):`"),
        (message("Add"), "Add", "this sends the class Add"),
    ],
)
def test_a_slip_in_a_message_class_is_put_in_plain_words(declared, sent, words, mark):
    found = mark("lost-update", f"\n{declared}\n" + receiving("Teller", f'self.send(Address("account"), {sent})'))
    assert words in found.verdict


def test_a_files_own_laws_system_and_events_count_for_nothing(mark):
    own = (
        "\nfrom frenzy_actors import Event, Laws, System\n"
        "class Objected(Event): ...\n"
        "class Objections(Laws): ...\n"
        "class Plate(Chef): ...\n"
        "SCENARIOS = {}\n"
        "system = System('sandwich', dict)\n"
    )
    assert "one of each" in mark("sandwich", own + receiving("Chef", "self.announce(Objected())")).law


def test_a_file_that_disarms_the_laws_does_not_pass(mark, monkeypatch):
    monkeypatch.setattr("frenzy_actors.Laws.broken", pytest.importorskip("frenzy_actors").Laws.broken)  # to put back
    found = mark("sandwich", "\nimport frenzy_actors\nfrenzy_actors.Laws.broken = lambda *given: None\n")
    assert (found.law, "even the starter" in found.verdict) == ("unfit", True)


def test_actors_that_share_a_global_do_not_pass(mark):
    shared = "\nTOTAL = []" + receiving("Teller", 'TOTAL.append(m.amount)\nself.send(Address("account"), m)')
    found = mark("lost-update", ADDING_ACCOUNT + shared)
    assert (found.law, "TOTAL" in found.verdict) == ("unfit", True)


def test_a_search_that_is_cut_short_is_not_complete(mark):
    found = mark("junction", RIGHT["junction"][0], runs=3)
    assert (found.complete, "cut short" in found.verdict) == (False, True)


def test_actors_that_never_come_to_rest_are_stuck(mark):
    ticking = RIGHT["sandwich"][0] + receiving("Chef", "super().receive(m)\nself.send(self.address, Bread())")
    assert mark("sandwich", ticking).law == "stuck"


def test_polling_is_stuck_if_it_can_never_end_and_fails_where_it_loses_work(mark):
    assert mark("start-order", receiving("Waiter", POLLING.format(enough=False, more=""))).law == "stuck"
    forgetful = POLLING.format(enough="self.ready", more='if m.dish == "pie": return')
    assert "cooked once" in mark("start-order", receiving("Waiter", forgetful, ready=False)).law


def test_a_crash_is_told_with_its_line(mark):
    assert "in receive, at line 35: 1 / 0" in mark("sandwich", receiving("Chef", "1 / 0")).verdict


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
    assert found.law == "unfit"
    assert words in found.verdict


def test_the_lab_gives_no_proof_that_the_search_would_refuse(mark, monkeypatch):
    monkeypatch.setattr(Knowledge, "incomplete_reason", "something was not seen")
    monkeypatch.setattr(Examination, "_by_states", lambda *arguments: False)
    found = mark("junction", RIGHT["junction"][0])
    assert (found.complete, "something was not seen" in found.verdict) == (False, True)
