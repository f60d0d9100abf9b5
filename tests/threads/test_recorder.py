import json
import signal
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import pykka
import pytest

from frenzy_actors import ReplayDiffers, replay, run
from frenzy_actors.core.process import watchdog
from frenzy_actors.core.text.describe import LONGEST, describe
from frenzy_actors.threads.record import threads as watched
from tests.commands import ended, eventually, lines_of, linux_only, posix_only, started, written

from . import programs
from .programs import Worker, together


def deliveries(path):
    return lines_of(path)[1:-1]


def test_each_call_is_recorded_with_its_sender_cause_and_reply():
    assert run(programs.one_deposit, trace="t.jsonl").ok
    lines = deliveries("t.jsonl")
    assert [(line["kind"], line["from"], line["to"], line["body"]["text"], line["cause"]) for line in lines[:6]] == [
        ("ask", "main", "Teller", "deposit(<Account>, 5)", None),
        ("ask", "Teller", "Account", ".balance", 1),
        ("reply", "Account", "Teller", "0", 2),
        ("ask", "Teller", "Account", "store(5)", 1),
        ("reply", "Account", "Teller", "None", 4),
        ("reply", "Teller", "main", "None", 1),
    ]
    assert "programs.py:" in lines[0]["site"]


def test_an_exception_the_time_blocked_and_discarded_mail_are_recorded():
    def program():
        ref, gate = Worker.start(), threading.Event()
        with pytest.raises(KeyError):
            ref.ask(lambda: {}["missing"])
        with pytest.raises(pykka.Timeout):
            ref.ask(gate.wait, timeout=0.02)
        stopped = ref.stop(block=False)
        ref.tell("too late")
        gate.set()
        stopped.get()

    outcome = run(program, trace="t.jsonl")
    replies = [line for line in deliveries("t.jsonl") if line["kind"] == "reply"]
    assert (replies[0]["raised"], replies[0]["body"]["text"]) == (True, "KeyError: 'missing'")
    assert replies[1]["blocked"] >= 0.019
    assert [line["body"]["text"] for line in deliveries("t.jsonl") if line.get("dropped")] == ["'too late'"]
    assert (outcome.ok, outcome.summary["messages"]["dropped"]) == (True, 1)


@pytest.mark.parametrize(
    ("program", "law", "words"),
    [
        (programs.sure_mutual_ask, "deadlock", ["Peer -> Peer#2 -> Peer", "programs.py:", "other.nod().get()"]),
        (programs.cycle_beside_a_ticker, "deadlock", ["Peer -> Peer#2 -> Peer"]),
        (programs.sure_crossed_locks, "deadlock", ["Worker -> Worker#2 -> Worker"]),
        (programs.actor_dies, "crash", ["ZeroDivisionError"]),
        (programs.sets_of_refs, "crash", ["LookupError"]),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
@pytest.mark.parametrize("can_signal", [True, False])
def test_a_failure_ends_the_run_and_replays(program, law, words, can_signal, monkeypatch):
    monkeypatch.setattr(watched, "DOUBTFUL_TICKS", 4)
    if not can_signal:
        monkeypatch.setattr(watchdog, "WAKE", None)
    summary = run(program, trace="t.jsonl").summary
    told = "\n".join([summary["failure"], *summary["details"]])
    assert (summary["law"], [word for word in words if word not in told]) == (law, [])
    if program is not programs.sure_crossed_locks:  # a trace has no locks, so their order is not replayed
        assert replay(program, "t.jsonl").failure == summary["failure"]


def test_a_wait_that_nothing_can_end_is_a_deadlock(tmp_path):
    """In a process of its own, since any thread that the run did not start might end the wait."""
    with started("run", "tests.threads.programs:empty_queue") as process:
        ran = ended(process)
    assert (ran.status, "Worker waits for an item from a queue" in ran.err) == (1, True)


@pytest.mark.parametrize(
    "program", [programs.pools, programs.module_locks, programs.on_stop_ends_a_thread, programs.own_inbox]
)
def test_a_sound_program_passes(program):
    assert run(program).ok


def test_every_order_that_real_threads_take_replays():
    def program():
        account = programs.Account.start().proxy()
        tellers = [programs.Teller.start().proxy() for _ in range(3)]
        pykka.get_all([teller.deposit(account, 2**index) for index, teller in enumerate(tellers * 3)])
        account.actor_ref.stop(block=False)
        together(lambda: account.actor_ref.ask(None, block=False) and None)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for _ in range(8):
            outcome = run(program, trace="t.jsonl")
            assert outcome.ok
            assert replay(program, "t.jsonl").digest == outcome.digest
    finally:
        sys.setswitchinterval(interval)


def test_replay_names_the_first_difference():
    def program():
        ref = Worker.start()
        ref.ask(int)
        ref.ask(Path("input.txt").read_text)

    written("input.txt", "before")
    run(program, trace="t.jsonl")
    written("input.txt", "after")
    with pytest.raises(ReplayDiffers) as differs:
        replay(program, "t.jsonl")
    assert differs.value.delivery == 4
    assert ("'before'" in differs.value.recorded, "'after'" in differs.value.replayed) == (True, True)
    with pytest.raises(ReplayDiffers, match="no such message"):
        replay(lambda: Worker.start().ask(int), "t.jsonl")


def test_a_run_in_virtual_time_takes_no_real_time_and_replays():
    outcome = run(programs.hours_pass, virtual=True, trace="t.jsonl")
    assert (outcome.ok, outcome.summary["seconds"]) == (True, 7200)
    assert replay(programs.hours_pass, "t.jsonl").summary == outcome.summary


def test_a_long_handler_does_not_hold_the_trace_back(frenzy):
    def program():
        inner = Worker.start()

        def long_job():
            inner.ask(int)
            eventually(lambda: len(lines_of("t.jsonl")) == 4)
            raise ValueError("at last")

        Worker.start().tell(long_job)

    outcome = run(program, trace="t.jsonl")
    first, *_, last = deliveries("t.jsonl")
    assert (first["unfinished"], last["kind"], last["crashed"]) == (True, "finish", "ValueError: at last")
    assert outcome.summary["involved"] == [1]
    assert frenzy("trace", "stats", "t.jsonl", "--json").json["crashes"] == 1


@pytest.mark.slow
def test_memory_does_not_grow_with_the_length_of_a_run():
    sizes = []

    def program():
        ref, done = Worker.start(), threading.Event()

        def pass_on(left):  # each message causes the next
            if left % 8000 == 0:
                sizes.append(tracemalloc.get_traced_memory()[0])
            return ref.tell(lambda: pass_on(left - 1)) if left else done.set()

        pass_on(24_000)
        done.wait()

    tracemalloc.start()
    try:
        assert run(program, trace="t.jsonl").ok
    finally:
        tracemalloc.stop()
    assert sizes[-1] - sizes[0] < 2_500_000  # 24,000 letters would take over 6 MB


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_leaves_a_whole_trace_that_replays(name, frenzy):
    with started("run", "tests.threads.programs:never_ends", "--trace", "t.jsonl") as process:
        eventually(lambda: Path("t.jsonl").exists() and Path("t.jsonl").stat().st_size > 5000)
        for _ in range(2):
            process.send_signal(getattr(signal, name))
        ran = ended(process)
    assert (ran.status, "Traceback" in ran.err) == (128 + getattr(signal, name), False)
    assert lines_of("t.jsonl")[-1]["end"]["messages"]["sent"] == len(deliveries("t.jsonl"))
    assert (
        frenzy("trace", "replay", "t.jsonl", "--system", "tests.threads.programs:never_ends", "--until", 50).status == 0
    )


DOUBTFUL = {
    "": "main waits for an event that no thread can set",
    "libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)": "unless a native thread ends a wait",
}


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize(("opening", "notice"), DOUBTFUL.items(), ids=["a server", "a native thread"])
def test_a_wait_that_may_be_no_deadlock_gets_one_notice_and_goes_on(opening, notice):
    written("waits.py", f"import ctypes, threading\nlibc = ctypes.CDLL(None)\n{opening}\nthreading.Event().wait()")
    with started("run", "waits.py") as process:
        assert notice in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        ran = ended(process)
    assert (ran.status, notice in ran.err) == (130, False)


class Hostile:
    name = "class attribute"

    def __init__(self):
        self.itself, self._secret, self.text = self, "hidden", "\x1b[2J\udc80" * 100

    def __repr__(self):
        raise AssertionError("never called")

    @property
    def trap(self):
        raise AssertionError("never called")


@pytest.mark.parametrize(
    "value", [Hostile(), [Hostile()] * 10**5, 10**5000, {time: object()}, b"\xff" * 10**6], ids=type
)
def test_any_object_is_described_briefly_and_safely(value):
    text = describe(value)
    assert 0 < len(text) <= LONGEST
    assert text.isprintable()
    assert ("hidden" in text, "0x" in text) == (False, False)
    assert json.loads(json.dumps(text).encode()) == text
