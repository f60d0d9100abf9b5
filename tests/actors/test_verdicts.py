"""No run passes that should fail, and none spoils the next."""

import contextlib
import functools
import sqlite3
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pykka
import pytest

from frenzy_actors import Actor, Address, BadInput, Laws, ReplayDiffers, System, explore, replay, run
from frenzy_actors.actors import running, watchdog
from frenzy_actors.actors.replay.check import check, why
from frenzy_actors.actors.running import run_and_record
from frenzy_actors.actors.schedulers import base as scheduler
from frenzy_actors.actors.schedulers.threads import ThreadScheduler, shutdown
from frenzy_actors.actors.schedulers.virtual import VirtualScheduler
from frenzy_actors.actors.system import SystemProgram
from frenzy_actors.core.process import watchdog as watching
from frenzy_actors.trace.life import life_of
from frenzy_actors.trace.reader import Trace
from tests.actors.scripted import (
    Expendable,
    Heard,
    Say,
    Scripted,
    noting,
    pair,
    raising,
    run_clock_stands_until,
    shutdown_waits_until,
)
from tests.commands import environment, eventually, lines_of, linux_only, written
from tests.driving import on_threads

both = pytest.mark.parametrize("virtual", [True, False], ids=["virtual", "threads"])
B = Address("b")
SIX = pair(lambda self: [self.send(B, Say(number)) for number in range(6)])


def later_runs_are_sound():
    return run(SIX).ok and not run(pair(lambda self: 1 / 0)).ok


@pytest.mark.parametrize(
    "stray",
    [
        lambda self: self.actor_ref.tell("x"),
        lambda self: self.actor_ref.tell(None),
        lambda self: (self.actor_ref.tell("x"), self.stop()),
        lambda self: self.actor_ref.stop(block=False),
        lambda self: pykka.ActorRegistry.broadcast("x"),
    ],
)
def test_reaching_an_actor_around_the_scheduler_fails_that_run_only(stray):
    assert "around the scheduler" in run(pair(stray)).failure
    assert later_runs_are_sound()


def test_plain_actors_outlive_our_runs_and_their_stop_all_does_not_hang_on_ours():
    class Echo(pykka.ThreadingActor):
        def on_receive(self, message):
            return message

    echo = Echo.start()
    assert later_runs_are_sound()
    assert (echo.ask(1, timeout=10), pykka.ActorRegistry.get_all()) == (1, [echo])
    with on_threads(SystemProgram(SIX)) as ours:
        eventually(lambda: len(ours.events) == 6)
        pykka.ActorRegistry.stop_all(timeout=10)
    assert "a request to stop" in ours.outcome.failure
    assert later_runs_are_sound()


class Unprintable(Exception):
    def __str__(self):
        return 404


@both
@pytest.mark.parametrize("kind", [Scripted, Expendable])
def test_a_crash_that_cannot_be_printed_fails_the_run(virtual, kind):
    system = System("test", lambda: {"a": kind(lambda self: raising(Unprintable()))})
    assert "TypeError" in run(system, virtual=virtual, trace="t.jsonl").failure
    assert not replay(system, "t.jsonl").ok


@both
@pytest.mark.parametrize("error", [RuntimeError("boom"), SystemExit("boom")])
@pytest.mark.parametrize(
    "place", [(scheduler.Scheduler, "_admit_children"), (running, "encode_deliveries"), (Laws, "see"), (Laws, "finish")]
)
def test_an_exception_in_a_commit_a_writer_or_a_law_fails_the_run_with_its_cause(virtual, place, error, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(*place, lambda *arguments: raising(error))
        outcome = run(
            pair(lambda self: self.send(self.spawn("c", Scripted()), Say())), virtual=virtual, trace="t.jsonl"
        )
    assert f"{type(error).__name__}: boom" in outcome.failure
    assert later_runs_are_sound()


@both
@linux_only
def test_a_run_whose_trace_cannot_be_written_does_not_pass(virtual):
    assert "No space left" in run(SIX, virtual=virtual, trace="/dev/full").failure


async def coroutine(self, message=None): ...


def generator(self, message=None):
    yield


async def async_generator(self, message=None):
    yield


@pytest.mark.parametrize("body", [coroutine, generator, async_generator, lambda: None])
@pytest.mark.parametrize("name", ["receive", "on_start"])
def test_a_handler_that_could_never_run_is_refused_when_its_class_is_defined(name, body):
    with pytest.raises(TypeError, match=f"Idle.{name}"):
        type("Idle", (Scripted,), {name: body})
    with pytest.raises(TypeError, match=f"Mixed.{name}"):
        type("Mixed", (type("Mixin", (), {name: body}), Scripted), {})


def test_so_are_such_laws_and_a_coroutine_behind_a_decorator_fails_the_run():
    with pytest.raises(TypeError, match="never judge"):
        type("Idle", (Laws,), {"see": coroutine})

    class Hidden(Actor):
        expendable = True
        on_start = functools.wraps(coroutine)(lambda self: coroutine(self))

        def receive(self, message): ...

    assert "never ran" in run(System("test", lambda: {"a": Hidden()})).failure


@both
def test_a_law_that_asserts_is_a_broken_law_and_its_trace_replays_and_checks(virtual):
    class Asserts(Laws):
        def see(self, event):
            assert event.what != 3, "three is too many"

        def finish(self, summary):
            assert summary is None

    system = pair(SIX.actors()["a"].opening, laws=Asserts)
    outcome = run(system, virtual=virtual, trace="t.jsonl")
    assert [(each.law, each.text) for each in outcome.violations] == [
        ('assert event.what != 3, "three is too many"', "three is too many"),
        ("assert summary is None", "it is false at the end"),
    ]
    assert (outcome.failure, outcome.digest) == (None, run(SIX, virtual=True).digest)
    assert replay(system, "t.jsonl").summary == outcome.summary
    assert list(check(Trace(Path("t.jsonl")), SystemProgram(system)).violations) == outcome.violations


@both
def test_mail_is_for_whoever_has_the_name_when_it_is_sent(virtual, monkeypatch):
    def opening(self):
        self.send(self.address, Say("spawn"))
        self.send(Address("c"), Say("too soon"))
        self.send_later(0.5, Address("c"), Say("timer"))

    def start(self):
        started.set()
        self.announce(Heard("c", "start"))

    heard, started = [], threading.Event()
    run_clock_stands_until(monkeypatch, started.is_set)
    cast = lambda: {"a": Scripted(opening, lambda self, message: self.spawn("c", Scripted(start)))}  # noqa: E731
    run(System("test", cast, laws=noting(heard)), virtual=virtual)
    assert heard == ["spawn", "start", "timer"]


@both
@pytest.mark.parametrize("end", [lambda self, message: self.stop(), lambda self, message: 1 / 0])
def test_an_actors_timers_to_itself_end_with_it_and_others_reach_its_successor(virtual, end, monkeypatch):
    threads = []
    run_clock_stands_until(monkeypatch, lambda: threads and not threads[0].is_alive())

    def set_timer(self):
        threads.append(threading.current_thread())
        self.send_later(50, self.address, Say("its own"))

    def opening(self):
        first = Expendable(set_timer, end)
        self.send(self.spawn("b", first), Say("end"))
        self.send_later(0.3, self.address, Say("again"))

    def then(self, message):
        if message == Say("again"):
            self.send_later(0.01, self.spawn("b", Scripted()), Say("its parent's"))

    heard = []
    system = System("test", lambda: {"a": Scripted(opening, then)}, laws=noting(heard))
    outcome = run(system, virtual=virtual, trace="t.jsonl")
    assert (outcome.ok, heard[1:], outcome.summary["seconds"] < 40) == (True, ["again", "its parent's"], True)
    assert replay(system, "t.jsonl").summary == outcome.summary


def test_a_flooded_actor_holds_up_no_other_and_all_its_mail_is_counted():
    release, heard = threading.Event(), threading.Event()

    def flood(self):
        for _ in range(1000):
            self.send(B, Say())
        self.send(Address("idle"), Say())

    def cast():
        busy, idle = Scripted(then=lambda *_: release.wait()), Scripted(then=lambda *_: heard.set())
        return {"b": busy, "idle": idle, "a": Scripted(flood)}

    with on_threads(SystemProgram(System("flood", cast))) as threads:
        eventually(heard.is_set)
        eventually(lambda: threads.inspect(1)[0][0].mailbox == 1000)
        release.set()
    assert (threads.outcome.ok, threads.peak_mailbox("b") >= 1000) == (True, True)


@both
def test_a_run_past_its_max_steps_is_stuck(virtual):
    opening = SIX.actors()["a"].opening
    assert run(pair(opening, max_steps=8), virtual=virtual).ok
    assert "stuck: the run went past its limit of 7" in run(pair(opening, max_steps=7), virtual=virtual).failure


@pytest.fixture
def impatient(monkeypatch):
    """Gives up soon, but only once something hangs."""
    monkeypatch.setattr(watchdog, "GRACE_SECONDS", 0.3)
    monkeypatch.setattr(watching, "is_traced", lambda: False)
    release = threading.Event()
    release.is_awaited = False
    shutdown_waits_until(monkeypatch, lambda: release.is_awaited)
    monkeypatch.setattr(
        scheduler.Scheduler, "patience", property(lambda run: 0.3 if release.is_awaited else float("inf"))
    )
    yield release
    release.set()


def spins(release):
    release.is_awaited = True
    while not release.is_set():
        with contextlib.suppress(BaseException):
            time.sleep(0.001)


def blocks(release):
    release.is_awaited = True
    release.wait()


@pytest.mark.slow
@pytest.mark.parametrize("hang", [spins, blocks])
@pytest.mark.parametrize("how", ["threads", "virtual", "mixed", "exhaustive"])
def test_a_handler_that_never_returns_is_reported_by_name_and_line(impatient, how, hang):
    system = pair(lambda self: self.send(B, Say()), lambda self, message: hang(impatient), seconds=0.2)
    if how in ("threads", "virtual"):
        report = run(system, virtual=how == "virtual", trace="t.jsonl").failure
    else:
        failure = explore(system, strategy=how, trace="t.jsonl").failure
        assert (failure.law, failure.run) == ("stuck", 1)
        report = failure.story
    assert "stuck: b never returned from handling Say, at " in report
    first = hang.__code__.co_firstlineno
    assert any(f"test_verdicts.py, line {line}" in report for line in range(first + 2, first + 5))
    messages = lines_of("t.jsonl")[-1]["end"]["messages"]
    assert messages["sent"] == messages["handled"] + messages["dropped"]
    assert not replay(system, "t.jsonl").ok
    trace = Trace(Path("t.jsonl"))
    for told in ("\n".join(why(trace, SystemProgram(system), None)), "\n".join(life_of(trace, "b"))):
        assert "b never returned from handling Say, at " in told
        assert ("[never returned]" in told, "dropped" in told) == (True, False)


@pytest.mark.slow
@both
@pytest.mark.parametrize("method", ["see", "finish"])
def test_so_is_a_law(impatient, virtual, method):
    slow = type("Slow", (Laws,), {method: lambda self, event: blocks(impatient)})
    system = pair(lambda self: self.send(B, Say()) or self.send_later(1, B, Say()), laws=slow, seconds=0.2)
    assert "the laws never returned" in run(system, virtual=virtual).failure


def test_the_patience_is_the_runs_seconds_and_five_more():
    stepper = VirtualScheduler(SystemProgram(SIX), 0)
    stepper.advance(7)
    assert stepper.patience == 12


@pytest.mark.slow
@both
def test_a_handler_may_wait_in_the_debugger_for_as_long_as_it_likes(virtual):
    program = (
        "from tests.actors.scripted import *; from frenzy_actors import run\n"
        "import frenzy_actors.actors.watchdog as a, frenzy_actors.core.process.watchdog as w\n"
        "asked, real = [], w.is_held_by_debugger\n"
        "a.GRACE_SECONDS = 0.2\n"
        "def ask():\n"
        "    asked.append(real())\n"
        "    if sum(asked) == 8: print('long enough', flush=True)\n"
        "    return asked[-1]\n"
        "w.is_held_by_debugger = ask\n"
        "import pdb\n"
        "def stops(self):\n"
        "    breakpoint()\n"
        "    pass\n"
        f"print('ok', run(pair(stops, seconds=0.1), virtual={virtual}).ok)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, written("p.py", program)], env=environment(), text=True, **pipes) as process:
        assert any("long enough" in line for line in process.stdout)
        assert "ok True" in process.communicate("c\n", timeout=60)[0]


@pytest.mark.parametrize("seed", ["abc", 1.5, None, 10**2000])
def test_a_seed_is_checked_where_it_is_given(seed):
    for function in (run, explore):
        with pytest.raises(BadInput, match="seed must"):
            function(SIX, seed=seed)


@pytest.mark.parametrize("seconds", [-1, float("nan"), "3", None])
def test_so_are_a_systems_seconds(seconds):
    with pytest.raises(BadInput, match="seconds must be"):
        pair(print, seconds=seconds)


@pytest.mark.parametrize("seed", [True, -5, 2**100])
def test_any_whole_seed_and_endless_seconds_give_a_trace_that_replays(seed):
    system = pair(lambda self: self.send_later(1e300, B, Say(self.random.random())), seconds=float("inf"))
    assert run(system, seed=seed, virtual=True, trace="t.jsonl").summary == replay(system, "t.jsonl").summary


def test_a_replay_whose_handler_no_longer_returns_differs(impatient):
    run(pair(lambda self: None, seconds=0.1), trace="t.jsonl")
    with pytest.raises(ReplayDiffers, match="a never returned from on_start"):
        replay(pair(lambda self: blocks(impatient), seconds=0.1), "t.jsonl")


def test_actors_in_virtual_time_are_made_on_the_thread_that_runs_them():
    def cast():
        database = sqlite3.connect(":memory:")  # which refuses any other thread
        return {"a": Scripted(lambda self: database.close())}

    assert run(System("test", cast), virtual=True).ok
    assert explore(System("test", cast), runs=2).failure is None


@both
def test_acting_outside_a_handler_fails_the_run(virtual):
    actors = []

    def meddle(self, message):
        with contextlib.suppress(TypeError):
            actors[0].send(B, Say())

    outcome = run(pair(lambda self: actors.append(self) or self.send(B, Say()), meddle), virtual=virtual)
    assert "a acted outside a handler" in outcome.failure


@pytest.mark.parametrize("method", ["see", "finish"])
def test_a_law_that_is_a_coroutine_behind_a_decorator_fails_the_run(method):
    hidden = type("Hidden", (Laws,), {method: lambda self, argument: coroutine(self)})
    assert "never ran" in run(pair(lambda self: self.send(B, Say()), laws=hidden)).failure


def test_a_run_replays_in_which_a_handler_spawns_after_another_has_crashed():
    entered = threading.Event()

    def late(self):
        entered.set()
        eventually(lambda: threads[0]._halted)
        self.spawn("child", Scripted())

    system = System("test", lambda: {"a": Scripted(late), "b": Scripted(lambda self: entered.wait() and 1 / 0)})
    threads = [ThreadScheduler(SystemProgram(system), 0)]
    _, outcome = run_and_record(lambda: threads[0], lambda each: each.advance(60), watched=False, trace=Path("t.jsonl"))
    assert [line["to"] for line in lines_of("t.jsonl") if line.get("dropped")] == ["child"]
    assert replay(system, "t.jsonl").failure == outcome.failure


@pytest.mark.parametrize("sent_after_the_end", [False, True])
def test_mail_that_keeps_getting_less_may_outlast_the_grace_but_not_ctrl_c(monkeypatch, sent_after_the_end):
    """Each message takes a tenth of a second on the clock that the shutdown reads."""
    handled, ending = [], threading.Event()
    clock = SimpleNamespace(monotonic=lambda: len(handled) / 10, sleep=time.sleep)
    monkeypatch.setattr(shutdown, "time", clock)
    clock.sleep = lambda seconds: (seconds == shutdown.LOOK_SECONDS and ending.set(), time.sleep(seconds))

    def flood(self):
        assert not sent_after_the_end or ending.wait(30)
        for _ in range(200):
            self.send(B, Say())

    system = pair(flood, lambda self, message: (time.sleep(0.002), handled.append(1)), seconds=0)
    assert (run(system).ok, len(handled)) == (True, 200)
    endless = pair(flood, lambda self, message: (handled.append(1), self.send(self.address, message)))
    with on_threads(SystemProgram(endless)) as interrupted:
        eventually(lambda: len(handled) > 200)
        interrupted.interrupt()
    assert (interrupted.outcome.failure, interrupted.outcome.summary["settled"]) == (None, False)
