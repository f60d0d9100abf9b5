"""What the search finds, and how it tells it."""

import itertools
import shlex
import shutil
from pathlib import Path

import pytest

from examples import two_phase_commit
from frenzy_actors import Actor, Address, BadInput, Laws, System, explore, replay
from frenzy_actors.games.catalogue import BUGS
from tests.actors.scripted import Heard, Say, Scripted, never, noting, pair, raising
from tests.commands import ROOT, in_process_of_its_own, lines_of, slow_except, written

B = Address("b")
every_strategy = pytest.mark.parametrize("strategy", ["mixed", "random", "pct", "exhaustive"])


def with_timeout(seconds):
    def ask(self):
        self.send(B, Say("request"))
        self.send_later(seconds, self.address, Say("timeout"))

    return pair(ask, lambda self, message: self.reply(Say("reply")), laws=never("request", "timeout"))


@every_strategy
def test_a_timeout_can_beat_a_reply_and_the_story_says_so(strategy):
    story = explore(with_timeout(30), strategy=strategy, runs=200).failure.story
    assert "a's Say to itself overtook b's Say to a." in story


def test_max_delay_bounds_how_far_a_timer_overtakes():
    assert explore(with_timeout(30), max_delay=9, runs=200).failure is None  # three steps, each 9 s late
    assert explore(with_timeout(30), max_delay=30, runs=200).failure
    assert explore(with_timeout(30), max_delay=0, strategy="exhaustive").complete
    with pytest.raises(BadInput, match="0 or inf"):
        explore(with_timeout(30), max_delay=1, strategy="exhaustive")


@every_strategy
def test_actors_start_in_any_order(strategy):
    starter = lambda: Scripted(lambda self: self.announce(Heard(self.name, self.name)))  # noqa: E731
    system = System("starts", lambda: {"store": starter(), "shop": starter()}, laws=never("shop"))
    assert "the start of shop overtook the start of store" in explore(system, strategy=strategy).failure.story


def test_only_pairwise_order_lets_a_message_overtake_one_that_led_to_it():
    def cast():
        first = Scripted(lambda self: (self.send(B, Say("direct")), self.send(Address("c"), Say("via"))))
        return {"a": first, "b": Scripted(), "c": Scripted(then=lambda self, message: self.send(B, Say("relayed")))}

    system = System("triangle", cast, laws=never("via", "relayed"))
    assert explore(system, strategy="exhaustive").failure
    assert explore(system, strategy="exhaustive", order="causal").complete


def test_a_handler_that_reads_the_clock_meets_other_actors_timers_and_lateness_with_none():
    late = lambda self, message: self.now < 0.1 or 1 / 0  # noqa: E731
    assert explore(pair(lambda self: self.send(B, Say()), late), runs=200).failure
    assert not explore(pair(lambda self: self.send(B, Say()), late), runs=200, max_delay=0.04).failure
    system = pair(lambda self: (self.send(B, Say()), self.send_later(1, Address("nobody"), Say())), late)
    assert explore(system, strategy="exhaustive").failure


class Finishes(Laws):
    done = False

    def see(self, event):
        self.done |= event.what == "done"

    def finish(self, summary):
        assert self.done


@every_strategy
@pytest.mark.parametrize("delay", [None, 0.5])
def test_an_actor_that_polls_starves_nobody(strategy, delay):
    class Poller(Actor):
        def on_start(self):
            self.receive(Say())

        def receive(self, message):
            if message.what:
                self.announce(Heard("b", "done"))
                self.stop()
            else:
                self.send(self.address, Say())

    finisher = lambda self: self.send_later(delay, B, Say(1)) if delay else self.send(B, Say(1))  # noqa: E731
    system = System("polls", lambda: {"b": Poller(), "a": Scripted(finisher)}, laws=Finishes)
    found = explore(system, strategy=strategy, runs=15)
    assert (found.failure, found.complete) == (None, False)


def test_an_actor_that_ticks_cannot_run_out_the_clock_on_anothers_work():
    tick = lambda self, message=None: self.send_later(1, self.address, Say())  # noqa: E731
    work = lambda self: self.send_later(1, Address("nobody"), Say()) or self.send_later(2, B, Say("done"))  # noqa: E731
    cast = lambda: {"ticker": Scripted(tick, tick), "a": Scripted(work), "b": Scripted()}  # noqa: E731
    assert explore(System("ticks", cast, laws=Finishes, seconds=5), strategy="pct", runs=100).failure is None


@every_strategy
def test_a_run_past_max_steps_is_stuck(strategy):
    echo = lambda self, message: self.reply(message)  # noqa: E731
    system = System("echo", lambda: {"a": Scripted(lambda self: self.send(B, Say()), echo), "b": Scripted(then=echo)})
    found = explore(system, strategy=strategy, max_steps=20)
    assert (found.failure.law, "up to 20 steps a run" in found.verdict) == ("stuck", True)


@every_strategy
@pytest.mark.parametrize(
    ("option", "fault", "heard"), [("lose", "lost", (1, 3)), ("duplicate", "doubled", (1, 2, 2, 3))]
)
def test_a_fault_is_in_the_story_and_the_trace_and_replays(strategy, option, fault, heard):
    system = pair(lambda self: [self.send(B, Say(number)) for number in (1, 2, 3)], laws=never(*heard))
    assert explore(system, strategy=strategy, runs=30).failure is None
    found = explore(system, strategy=strategy, trace="t.jsonl", **{option: 2})
    assert (f"was {fault}" in found.failure.story, f"up to 2 messages {fault}" in found.verdict) == (True, True)
    assert [(line["body"], line["fault"]) for line in lines_of("t.jsonl") if "fault" in line] == [({"what": 2}, fault)]
    assert replay(system, "t.jsonl").summary == lines_of("t.jsonl")[-1]["end"]


def test_no_more_messages_are_lost_than_is_allowed():
    heard = []
    system = pair(lambda self: [self.send(B, Say(number)) for number in range(4)], laws=noting(heard))
    assert explore(system, strategy="exhaustive", lose=2).runs == 1 + 4 + 6
    assert len(heard) == 4 + 4 * 3 + 6 * 2


def test_two_phase_commit_breaks_on_one_lost_message_unless_it_retries():
    assert explore(two_phase_commit.hasty, strategy="exhaustive").complete
    assert explore(two_phase_commit.hasty, lose=1).failure.law == "everyone decides"
    assert explore(two_phase_commit.patient, strategy="exhaustive", lose=1, max_delay=0).complete


@pytest.mark.parametrize("seed", range(10))
def test_shrinking_keeps_the_crash_that_was_found(seed):
    raised = []

    def desk(self, message):
        self.order = (*getattr(self, "order", ()), self.sender)
        if self.order == ("z",) or (len(self.order) == 3 and self.order != tuple("xyz")):
            raised.append(KeyError if self.order == ("z",) else ValueError)
            raising(raised[-1])

    cast = lambda: {"b": Scripted(then=desk)} | {name: Scripted(lambda self: self.send(B, Say())) for name in "xyz"}  # noqa: E731
    story = explore(System("desk", cast), seed=seed).failure.story
    assert f"b crashed: {raised[0].__name__}" in story


@every_strategy
def test_a_program_that_is_not_deterministic_is_called_that_with_the_place(strategy):
    counter = itertools.count()
    always = type("Always", (Laws,), {"see": lambda self, event: self.broken("always", "")})
    story = explore(pair(lambda self: self.send(B, Say(next(counter))), laws=always), strategy=strategy).failure.story
    assert ("not deterministic" in story, "The replay differs at delivery" in story) == (True, True)
    once = itertools.count()
    story = explore(pair(lambda self: 1 / next(once)), strategy=strategy).failure.story
    assert ("not deterministic" in story, "ZeroDivisionError" in story) == (True, True)


def test_nor_can_such_a_program_be_proved():
    counter = itertools.count()

    def cast():
        senders = {name: Scripted(lambda self: self.send(B, Say())) for name in "xyz"[: 3 - next(counter) % 2]}
        return {"b": Scripted()} | senders

    found = explore(System("fickle", cast), strategy="exhaustive")
    assert (found.complete, "not deterministic" in found.verdict) == (False, True)


@pytest.mark.parametrize(
    "options", [{"strategy": "best"}, {"order": "fifo"}, {"lose": -1}, {"max_delay": -1}, {"runs": 1.5}]
)
def test_an_unusable_option_is_refused_by_name(options):
    with pytest.raises(BadInput, match=next(iter(options))):
        explore(with_timeout(1), **options)


@pytest.mark.parametrize("bug", slow_except(BUGS, 0))
def test_the_exhaustive_search_finds_each_planted_bug(frenzy, bug):
    found = frenzy("explore", "--bug", bug, "--strategy", "exhaustive", "--json").json
    assert (type(found["failure"]["law"]), found["complete"]) == (int, False)
    assert "not deterministic" not in found["failure"]["story"]


@pytest.mark.slow
def test_the_hint_tells_fixed_from_unfixed_and_from_a_fix_that_only_moves_the_race():
    shutil.copy(ROOT / "examples" / "two_phase_commit.py", "commit.py")
    source = Path("commit.py").read_text()
    found = in_process_of_its_own("explore", "commit:hasty", "--lose", 1, "--seed", 0, "--jobs", 1)
    hint = shlex.split(found.out.partition("Check a fix:")[2])[1:]

    def checked(old, new):
        assert old in source
        Path("commit.py").write_text(source.replace(old, new))
        return in_process_of_its_own(*hint, "--runs", 300, PYTHONDONTWRITEBYTECODE="1", PYTHONPYCACHEPREFIX="none")

    unfixed, renamed = checked("hasty =", "hasty ="), checked("Prepare", "Propose")
    assert (unfixed.status, "Followed the whole trace" in unfixed.out) == (1, True)
    assert (renamed.status, "could not follow the trace past step 1 of" in renamed.out) == (1, True)
    assert checked("partial(actors, 0)", "partial(actors, 1)").status == 0


def test_a_proof_says_when_it_left_timers_unplayed():
    verdicts = [
        explore(pair(lambda self: self.send_later(120, B, Say()), seconds=seconds), strategy="exhaustive").verdict
        for seconds in (60, 200)
    ]
    assert "ends at the system's 60 s. Some timers were due later" in verdicts[0]
    assert ("200 s" in verdicts[1], "due later" in verdicts[1]) == (True, False)


def test_an_exhaustive_search_from_a_trace_imposes_that_traces_crash(frenzy):
    source = (
        "from tests.actors.scripted import *\n"
        "cast = lambda: {'a': Scripted(lambda self: self.spawn('b', Expendable()))}\n"
        "system = System('fragile', cast, laws=never('b'), events=[Heard])\n"
    )
    target = f"{written('fragile.py', source)}:system"
    assert "never made to crash" in frenzy("explore", target, "--strategy", "exhaustive").out
    assert frenzy("explore", target, "--seed", 0, "--jobs", 1).status == 1
    assert frenzy("explore", target, "--from", "failure.jsonl", "--strategy", "exhaustive").status == 1


def test_two_spawns_of_one_name_are_a_failure_that_replays():
    parent = lambda: Scripted(lambda self: self.spawn("child", Scripted()))  # noqa: E731
    story = explore(System("twins", lambda: {"a": parent(), "b": parent()})).failure.story
    assert ("that name is taken" in story, "not deterministic" in story) == (True, False)


def test_a_ticker_that_catches_up_after_a_jump_of_the_clock_is_not_stuck(monkeypatch):
    monkeypatch.setattr("frenzy_actors.actors.schedulers.virtual.MOST_IN_AN_INSTANT", 100)

    def tick(self, message=None):
        self.ticks = getattr(self, "ticks", 0) + 1
        self.send_later(self.ticks - self.now, self.address, Say())
        for _ in range(5):
            self.send(Address("nobody"), Say())

    cast = lambda: {"a": Scripted(tick, tick), "b": Scripted(lambda self: self.send_later(30, B, Say()))}  # noqa: E731
    assert explore(System("ticks", cast, seconds=30), strategy="random", runs=1, max_delay=30).failure is None
    spin = lambda self, message=None: self.send_later(0, self.address, Say())  # noqa: E731
    assert explore(System("spins", lambda: {"a": Scripted(spin, spin)}), runs=1).failure.law == "stuck"
