import gc
import multiprocessing
import queue
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pykka
import pytest

from frenzy_actors import Actor, BadInput, System, explore, replay, run
from frenzy_actors.core.choosers import Fifo
from frenzy_actors.core.process import watchdog
from frenzy_actors.threads import ThreadEngine, ThreadProgram
from frenzy_actors.threads.story.inspection import inspect
from tests.commands import environment

from . import programs


def named(program):
    return getattr(program, "__name__", "")


@pytest.fixture(params=["on the caller's thread", "on a thread of its own"])
def either_host(request, monkeypatch):
    """The second is how it goes on Windows."""
    if request.param == "on a thread of its own":
        monkeypatch.setattr(watchdog, "WAKE", None)


@pytest.mark.parametrize(
    ("program", "law", "words"),
    [
        (
            programs.lost_update,
            "crash",
            ["main crashed: AssertionError", "assert account.balance.get() == 3", "overtook"],
        ),
        (programs.mutual_ask, "deadlock", ["Peer -> Peer#2 -> Peer", "in greet: other.nod().get()"]),
        (programs.cycle_beside_a_ticker, "deadlock", ["Peer -> Peer#2 -> Peer"]),
        (programs.asks_itself, "deadlock", ["Worker -> Worker"]),
        (programs.swallows_everything, "deadlock", ["Worker -> Worker"]),
        (programs.two_stops, "deadlock", ["main sees that Worker is alive", "after it had stopped"]),
        (programs.crossed_locks, "deadlock", ["Worker -> Worker#2 -> Worker", "which Worker#2 holds", "with second:"]),
        (programs.missed_notify, "deadlock", ["main waits for condition to be notified", "condition.wait()"]),
        (programs.empty_queue, "deadlock", ["Worker waits for an item from a queue"]),
        (programs.thread_left_waiting, "deadlock", ["waits for an event"]),
        (programs.actor_dies, "crash", ["Worker crashed in <lambda> from main: ZeroDivisionError"]),
        (programs.timer_dies_later, "crash", ["Timer crashed: IndexError"]),
        (programs.sets_of_refs, "crash", ["main crashed: LookupError"]),
    ],
    ids=named,
)
@pytest.mark.usefixtures("either_host")
def test_a_failure_is_found_told_in_the_users_terms_and_replayed(program, law, words):
    failure = explore(program, trace="failure.jsonl").failure
    assert failure.law == law
    assert [word for word in words if word not in failure.story] == [], failure.story
    assert [word for word in ("pykka/", "frenzy_actors/", "not deterministic") if word in failure.story] == []
    assert replay(program, "failure.jsonl").summary["law"] == law


@pytest.mark.parametrize(
    "program",
    [
        programs.one_deposit,
        programs.slow_answer,
        programs.hours_pass,
        programs.pools,
        programs.module_locks,
        programs.polls,
        programs.watches_the_clock,
        programs.ticks_for_ever,
        programs.on_stop_ends_a_thread,
        programs.own_inbox,
    ],
    ids=named,
)
def test_a_sound_program_passes(program):
    settings = random.getstate(), gc.isenabled(), gc.get_threshold()
    found = explore(program, runs=12)
    assert (found.failure, found.runs, found.complete) == (None, 12, False)
    assert (random.getstate(), gc.isenabled(), gc.get_threshold()) == settings


@pytest.mark.parametrize("strategy", ["random", "pct", "exhaustive"])
@pytest.mark.parametrize("program", [programs.lost_update, programs.two_stops, programs.crossed_locks], ids=named)
def test_every_strategy_finds_the_race(program, strategy):
    assert explore(program, strategy=strategy, runs=3000).failure is not None


def test_a_complete_search_names_only_the_bounds_that_mattered():
    assert "assumes" not in explore(programs.one_deposit, strategy="exhaustive").verdict
    assert "share data only through" in explore(programs.one_deposit, strategy="exhaustive", watch=False).verdict
    timed = explore(programs.slow_answer, strategy="exhaustive")
    assert timed.complete
    assert timed.verdict.endswith(
        "This assumes that no timeout or sleep ends while a thread is ready to run (--max-delay lifts that)."
    )


def test_a_timeout_overtakes_work_only_within_max_delay():
    assert explore(programs.slow_answer, max_delay=0.1, runs=100).failure is None
    assert "Timeout" in explore(programs.slow_answer, max_delay=1).failure.story
    assert "Timeout" in explore(programs.slow_answer, max_delay=float("inf"), strategy="exhaustive").failure.story


def test_a_crash_may_be_allowed():
    assert explore(programs.actor_dies, runs=5, allow_crashes=True).failure is None


@pytest.mark.slow
def test_a_run_without_end_is_stuck():
    failure = explore(programs.never_ends, max_steps=200).failure
    assert failure.law == "stuck"
    assert "ref.ask(int)" in failure.story


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "words"),
    [
        (programs.actor_waits_in_c, ["Worker has been blocked", "near.acquire(timeout=2)"]),
        (programs.main_waits_in_c, ["main has been blocked", "near.acquire(timeout=2)"]),
        (programs.loops_for_ever, ["Worker has", "in loop"]),
    ],
    ids=named,
)
@pytest.mark.usefixtures("either_host")
def test_what_cannot_be_seen_gets_a_verdict(program, words, monkeypatch):
    monkeypatch.setenv("FRENZY_WATCHDOG", "0.3")
    failure = explore(program, strategy="exhaustive").failure
    assert failure.law == "uncontrolled"
    assert [word for word in words if word not in failure.story] == [], failure.story


def test_an_actor_from_before_the_run_is_left_alone_and_cannot_be_used():
    earlier = programs.Worker.start()
    try:
        assert explore(programs.one_deposit, runs=3).failure is None
        assert earlier.is_alive()
        failure = explore(lambda: earlier.ask(int)).failure
        assert (failure.law, "started before the run" in failure.story) == ("uncontrolled", True)
    finally:
        earlier.stop()


def test_a_system_of_our_own_actors_runs_inside_a_search():
    class Idle(Actor):
        def on_start(self): ...

        def receive(self, message): ...

    def program():
        assert run(System("idle", lambda: {"idle": Idle()})).ok

    assert explore(program, runs=3).failure is None


def test_a_search_runs_inside_a_search():
    def program():
        assert explore(programs.actor_dies).failure.law == "crash"

    assert explore(program, runs=2).failure is None


def test_executors_give_the_same_answer():
    alone = explore(programs.two_stops, seed=3)
    for executor in (ThreadPoolExecutor(2), ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))):
        with executor:
            assert explore(programs.two_stops, seed=3, executor=executor) == alone


@pytest.mark.slow
def test_a_failure_has_the_same_signature_in_every_process():
    code = "from tests.threads.test_explore import signature; print(signature())"
    for seed in "123":
        shown = subprocess.check_output([sys.executable, "-c", code], env=environment(PYTHONHASHSEED=seed), text=True)
        assert shown.strip() == signature()


def signature():
    engine = ThreadEngine(ThreadProgram(programs.sure_mutual_ask))
    return repr(engine.play(engine.cases(0)[0], Fifo()).signature)


def test_ctrl_c_ends_the_search_and_its_threads():
    def program():
        programs.Worker.start().tell(threading.Event().wait)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        explore(program)


def generator():
    yield


@pytest.mark.parametrize(
    ("target", "options", "word"),
    [
        (programs.together, {"lose": 1}, "neither loses"),
        (programs.together, {"order": "pairwise"}, "causal"),
        (lambda needed: None, {}, "no arguments"),
        (generator, {}, "generator"),
        (programs.Worker, {}, "is a class"),
    ],
)
def test_what_cannot_be_searched_is_refused(target, options, word):
    with pytest.raises(BadInput, match=word):
        explore(target, **options)


def test_a_chooser_can_see_the_paused_run():
    seen = {}

    class Watcher:
        def choose(self, steps, now):
            threads = {each.name: each for each in inspect(steps[0].owner.controller, steps)}
            if "Teller" in threads and threads["Teller"].waits_on and threads["Account"].mail:
                seen.update(threads)
                return None
            return next((step for step in steps if step.actor != "Account"), steps[0])

    engine = ThreadEngine(ThreadProgram(programs.one_deposit))
    assert engine.play(engine.cases(0)[0], Watcher()).law is None
    teller, account = seen["Teller"], seen["Account"]
    assert (teller.waits_on, teller.waits_for) == ("Account", "Account to answer .balance")
    assert teller.line[0].co_name == "deposit"
    assert ([record.sender for record in account.mail if record.held], account.object.balance) == (["Teller"], 0)
    assert pykka.ActorRegistry.get_all() == []


def joins_every_thread():
    programs.Worker.start().stop(block=False)
    for thread in threading.enumerate():
        if thread not in BYSTANDERS:
            thread.join()


def counts_threads():
    threading.Thread(target=int).start()
    while threading.active_count() > len(BYSTANDERS):
        time.sleep(0.001)


def outlives_main():
    def poll():
        while threading.main_thread().is_alive():
            time.sleep(0.001)

    threading.Thread(target=poll).start()
    threading.Thread(target=threading.main_thread().join).start()


BYSTANDERS = []


@pytest.mark.parametrize("program", [joins_every_thread, counts_threads, outlives_main], ids=named)
def test_a_program_may_wait_for_all_of_its_threads(program):
    BYSTANDERS[:] = threading.enumerate()
    found = explore(program, runs=12)
    assert found.failure is None
    assert "Timers fire at most" not in found.verdict
    assert run(program).ok


def test_the_list_of_threads_races_with_the_end_of_an_actor():
    counts = set()

    def program():
        before = threading.active_count()
        programs.Worker.start().stop()
        counts.add(threading.active_count() - before)

    assert explore(program, strategy="exhaustive").complete
    assert counts == {0, 1}


def test_a_queue_may_be_cleared_through_its_mutex():
    seen = set()

    def program():
        items = queue.Queue(1)
        items.put("old")
        putting = programs.Worker.start().ask(lambda: items.put("new"), block=False)
        with items.mutex:
            items.queue.clear()
            items.not_full.notify_all()
        putting.get()
        programs.Worker.start().tell(items.get)
        with items.mutex:
            seen.add(tuple(items.queue))

    assert explore(program, strategy="exhaustive").complete
    assert seen == {(), ("new",)}


def test_a_get_waits_on_a_queue_that_was_cleared_with_no_lock():
    def program():
        items = queue.Queue()
        items.put("old")
        items.queue.clear()
        programs.Worker.start().tell(lambda: items.put("new"))
        assert items.get() == "new"

    assert explore(program, strategy="exhaustive").complete


@pytest.mark.parametrize("tool", [explore, run])
def test_a_function_that_only_makes_a_coroutine_or_a_generator_is_refused(tool):
    async def main(): ...

    for program in (lambda: main(), lambda: (each for each in "ab")):
        with pytest.raises(BadInput, match="nothing runs"):
            tool(program)


def test_a_failure_after_a_timeout_names_the_threads_that_could_not_answer():
    def program():
        assert threading.Event().wait(1)

    assert "from before the run" not in explore(programs.actor_dies).verdict
    done = threading.Event()
    helper = threading.Thread(target=done.wait, name="helper")
    helper.start()
    try:
        assert "helper" in explore(program).verdict
    finally:
        done.set()
        helper.join()


@pytest.mark.parametrize(
    ("rival", "expected"),
    [
        (lambda future: future.set("set"), {(None, "Full"), ("Full", None)}),
        (lambda future: future.get(timeout=0), {("Timeout", None), ("hook", None)}),
    ],
)
def test_a_futures_hook_races_with_its_other_uses(rival, expected):
    seen = set()

    def attempt(job):
        try:
            return job()
        except (queue.Full, pykka.Timeout) as error:
            return type(error).__name__

    def program():
        future = pykka.ThreadingFuture()
        theirs = programs.Worker.start().ask(lambda: attempt(lambda: rival(future)), block=False)
        mine = attempt(lambda: future.set_get_hook(lambda timeout: "hook"))
        seen.add((theirs.get(), mine))

    assert explore(program, strategy="exhaustive").complete
    assert seen == expected


EARLY_QUEUE = queue.SimpleQueue()


def test_a_modules_simple_queue_is_seen():
    def program():
        programs.Worker.start().tell(lambda: EARLY_QUEUE.put_nowait("item"))
        assert EARLY_QUEUE.get(timeout=1) == "item"

    assert explore(program, strategy="exhaustive").complete
    assert run(program).ok
    assert type(EARLY_QUEUE) is queue.SimpleQueue


@pytest.mark.parametrize("strategy", ["mixed", "exhaustive"])
@pytest.mark.parametrize("used_again", [False, True])
def test_clearing_a_queue_with_no_notify_leaves_a_put_asleep(strategy, used_again):
    def program():
        items = queue.Queue(2)
        items.put("old")
        items.put("old")
        putting = programs.Worker.start().ask(lambda: items.put("new"), block=False)
        with items.mutex:
            items.queue.clear()
        if used_again:
            items.put("more")
            items.get()
        putting.get()

    failure = explore(program, strategy=strategy, runs=100, seed=0).failure
    assert (failure and failure.law) == (None if used_again else "deadlock")


def test_a_search_that_left_a_threads_sleeps_unplayed_is_not_complete():
    def sleeper(times):
        def program():
            threading.Thread(target=lambda: [time.sleep(1) for _ in range(times)]).start()

        return explore(program, strategy="exhaustive")

    assert (sleeper(50).complete, sleeper(150).complete) == (True, False)
    assert "timers were still pending" in sleeper(150).verdict
