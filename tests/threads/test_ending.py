"""A program ends as Python ends it, and what cannot be controlled is named."""

import _queue
import _thread
import atexit
import concurrent.futures
import ctypes
import multiprocessing
import os
import queue
import socket
import sys
import threading
import time
import weakref
from contextlib import suppress

import pykka
import pytest

from frenzy_actors import explore, run
from tests.commands import in_process_of_its_own

from .ordinary import in_threads, outcomes, verdict


@pytest.mark.parametrize("way", [lambda program: explore(program, runs=1), run], ids=["explore", "run"])
def test_exit_handlers_run_last_first_after_the_threads_and_beside_the_daemons(way):
    log = []

    def program():
        jobs = queue.Queue()
        threading.Thread(target=lambda: (log.append(jobs.get()), jobs.task_done()), daemon=True).start()
        atexit.register(log.append, "last")
        atexit.register(lambda: (jobs.put("from the daemon"), jobs.join()))
        atexit.unregister(atexit.register(log.clear))
        threading.Timer(0.05, log.append, ["thread"]).start()

    assert way(program).failure is None
    assert log == ["thread", "from the daemon", "last"]


def test_a_thread_that_only_an_exit_handler_would_release_is_a_deadlock():
    def program():
        stop = threading.Event()
        threading.Thread(target=stop.wait).start()
        atexit.register(stop.set)

    assert verdict(program) == "deadlock"


def test_a_thread_locals_finalizer_is_scheduled_and_done_by_the_join():
    def program():
        returned, local = queue.Queue(), threading.local()

        class Loan(str):
            def __del__(self):
                returned.put(self[:])

        in_threads(*[lambda name=name: setattr(local, "loan", Loan(name)) for name in "ab"])
        return returned.get_nowait() + returned.get_nowait()

    assert outcomes(program) == {"ab", "ba"}


@pytest.mark.parametrize(("daemon", "law"), [(True, None), (False, "deadlock")])
def test_an_actor_that_is_left_blocked_holds_the_exit_up_unless_it_is_a_daemon(daemon, law):
    class Waits(pykka.ThreadingActor):
        use_daemon_thread = daemon

        def on_start(self):
            queue.Queue().get()

    assert verdict(lambda: Waits.start()) == (law or "complete")
    assert run(lambda: Waits.start()).summary["law"] == law


@pytest.mark.parametrize(("max_delay", "expected"), [(0, "complete"), (float("inf"), "crash")])
def test_a_daemon_may_wake_before_the_exit_only_if_the_exit_may_be_late(max_delay, expected):
    def program():
        threading.Thread(target=lambda: (time.sleep(1), 1 / 0), daemon=True).start()

    assert verdict(program, max_delay=max_delay) == expected


def test_a_bare_thread_is_scheduled_like_any_other():
    def program():
        names = queue.Queue()
        for name in "ab":
            _thread.start_new_thread(names.put, (name,))
        return names.get() + names.get()

    assert outcomes(program) == {"ab", "ba"}


def test_a_thread_that_has_been_joined_is_freed():
    def program():
        (thread := threading.Thread(target=int)).start()
        thread.join()
        reference = weakref.ref(thread)
        del thread
        return reference()

    assert outcomes(program) == {None}


def test_an_exception_that_one_thread_raises_in_another_is_that_threads():
    def program():
        caught = []

        def sleep():
            try:
                while True:
                    time.sleep(1)
            except KeyError as error:
                caught.append(type(error))

        (thread := threading.Thread(target=sleep)).start()
        time.sleep(0.5)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(KeyError))
        thread.join()
        return tuple(caught)

    assert outcomes(program) == {(KeyError,)}


def test_a_tracer_on_every_thread_does_not_turn_the_watchdog_off(monkeypatch):
    monkeypatch.setenv("FRENZY_WATCHDOG", "0.2")

    def program():
        lock = _thread.allocate_lock()
        lock.acquire()
        lock.acquire(timeout=30)

    with monkeypatch.context() as patch:
        patch.setattr(threading, "_trace_hook", lambda frame, event, argument: None)
        assert verdict(program) == "uncontrolled"


@pytest.mark.skipif(sys.platform == "win32", reason="it has no alarms")
def test_a_wait_for_an_alarm_is_named(tmp_path):
    (tmp_path / "alarm.py").write_text(
        "import signal, threading\nrang = threading.Event()\n"
        "signal.signal(signal.SIGALRM, lambda *arguments: rang.set())\nsignal.alarm(600)\nrang.wait()\n"
    )
    assert "Uncontrolled: main waits for a signal" in in_process_of_its_own("explore", "alarm.py").out


def test_a_pool_that_is_freed_as_its_run_unwinds_prints_nothing_and_tells_only_of_the_submit(monkeypatch):
    def program():
        pool = concurrent.futures.ThreadPoolExecutor(1)
        pool.submit(lambda pool=pool: time.sleep(1))
        threading.Thread(target=lambda: 1 / 0).start()
        del pool
        time.sleep(2)

    ignored = []
    monkeypatch.setattr(sys, "unraisablehook", ignored.append)
    story = explore(program).failure.story
    assert (ignored, "in vain" in story) == ([], False)


def serves_nobody():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.accept()


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (lambda: in_threads(lambda: os._exit(0)), "calls os._exit(0)"),
        (lambda: os.execv(sys.executable, [sys.executable, "-c", ""]), "calls os.execv()"),
        (lambda: concurrent.futures.ProcessPoolExecutor(1).submit(int), "process pool"),
        (lambda: multiprocessing.Pool(1), "process pool"),
        (serves_nobody, "the outside world"),
    ],
)
def test_what_cannot_be_controlled_is_named(program, words):
    failure = explore(program).failure
    assert (failure.law, words in failure.story) == ("uncontrolled", True), failure.story


def test_a_wait_for_the_outside_world_is_given_up(monkeypatch):
    monkeypatch.setenv("FRENZY_WATCHDOG", "0.2")
    near, far = socket.socketpair()
    with near, far:
        failure = explore(lambda: near.recv(1)).failure
    assert (failure.law, "waited for the outside world" in failure.story) == ("uncontrolled", True)


@pytest.mark.parametrize("timeout", [None, 5])
def test_a_wait_for_a_thread_from_before_the_run_is_no_verdict_on_the_program(timeout):
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        assert verdict(lambda: pool.submit(int).result(timeout)) in ("uncontrolled", "cut short")


@pytest.mark.parametrize(
    ("make", "give", "take"),
    [
        (concurrent.futures.Future, lambda future: future.set_result(1), lambda future: future.result()),
        (pykka.ThreadingFuture, lambda future: future.set(1), lambda future: future.get()),
        (lambda: threading.Semaphore(0), lambda tickets: tickets.release(), lambda tickets: tickets.acquire()),
        (lambda: threading.Event(), lambda event: event.set(), lambda event: event.wait()),
    ],
    ids=["a future", "pykka's future", "a semaphore", "an event"],
)
def test_such_a_thread_rules_out_a_proof_even_if_it_answers_before_the_wait(make, give, take):
    def program():
        shared, answered = make(), _thread.allocate_lock()  # the search sees neither that lock nor `jobs`
        answered.acquire()
        jobs.put(lambda: (give(shared), answered.release()))
        answered.acquire()
        take(shared)

    jobs = _queue.SimpleQueue()
    (thread := threading.Thread(target=lambda: [job() for job in iter(jobs.get, None)])).start()
    try:
        assert verdict(program) == "cut short"
    finally:
        jobs.put(None)
        thread.join()


@pytest.mark.parametrize(("status", "law"), [(0, None), (3, "crash")])
def test_a_hard_exit_ends_a_real_run_in_good_order(status, law):
    outcome = run(lambda: in_threads(lambda: os._exit(status)), trace="t.jsonl")
    assert outcome.summary["law"] == law


#: Like a native main loop, it goes on waiting after a signal.
NATIVE_LOOP = """
import ctypes, threading
libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(64)
libc.pthread_mutex_lock(mutex)
threading.Thread(target=lambda: {}).start()
libc.pthread_mutex_lock(mutex)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it calls the C library")
@pytest.mark.parametrize("other_thread", ["libc.pthread_mutex_unlock(mutex)", "None"], ids=["ends it", "does not"])
def test_a_native_loop_on_the_main_thread_is_named_whether_or_not_another_thread(other_thread, tmp_path):
    (tmp_path / "native.py").write_text(NATIVE_LOOP.format(other_thread))
    ran = in_process_of_its_own("explore", "native.py", "--json", FRENZY_WATCHDOG="0.3")
    assert (ran.status, ran.json["failure"]["law"]) == (1, "uncontrolled")
    assert "native main loop" in ran.json["failure"]["story"]


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="nothing is pinned here")
def test_the_program_sees_all_its_cores_and_musl_needs_no_scheduling_calls(monkeypatch):
    cores = len(os.sched_getaffinity(0))
    monkeypatch.delattr(os, "sched_getscheduler")
    assert outcomes(lambda: in_threads(lambda: len(os.sched_getaffinity(0)))[0]) == {cores}


@pytest.mark.skipif(sys.platform == "win32", reason="commands are programs there")
def test_an_installed_command_runs_by_its_name_and_a_process_pool_does_not_hang_it(tmp_path):
    script = tmp_path / "bin" / "serve"
    script.parent.mkdir()
    script.write_text(
        f"#!{sys.executable}\nimport concurrent.futures as futures\n"
        "if __name__ == '__main__':\n"
        "    pool = futures.ProcessPoolExecutor(1)\n    print(pool.submit(abs, -7).result())\n"
    )
    script.chmod(0o755)
    ran = in_process_of_its_own("run", "serve", PATH=str(script.parent))
    assert (ran.status, ran.out) == (0, "7\n")
    assert "not a Python script" in in_process_of_its_own("run", sys.executable).err


def ask_a_stopping_actor(*, daemon, joined=False):
    """In some orders the question reaches the mailbox after the actor's last look at it."""
    actor = pykka.ThreadingActor.start()

    def ask():
        with suppress(pykka.ActorDeadError):
            actor.ask("are you there?")

    thread = threading.Thread(target=ask, daemon=daemon)
    thread.start()
    actor.stop()
    if joined:
        thread.join()


@pytest.mark.parametrize(
    ("daemon", "joined", "expected"), [(True, False, "complete"), (True, True, "deadlock"), (False, False, "deadlock")]
)
def test_an_ask_that_is_never_answered_is_a_deadlock_only_if_the_process_would_wait_for_it(daemon, joined, expected):
    assert verdict(lambda: ask_a_stopping_actor(daemon=daemon, joined=joined)) == expected


@pytest.mark.parametrize(("daemon", "law"), [(True, None), (False, "deadlock")])
def test_a_recording_too_lets_only_a_daemon_wait_for_a_lost_answer(daemon, law):
    def program():
        actor = pykka.ThreadingActor.start()
        actor.stop()
        for thread in threading.enumerate():
            if thread.name.startswith("ThreadingActor"):
                thread.join()
        actor.is_alive = lambda: True  # as it was when `ask` looked
        threading.Thread(target=actor.ask, args=["are you there?"], daemon=daemon).start()
        time.sleep(0.5)  # the recorder looks for deadlocks several times meanwhile

    assert run(program).summary["law"] == law
