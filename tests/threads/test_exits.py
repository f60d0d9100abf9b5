"""An exit handler runs when its owner's work is over, which for a library is not at the end of a run."""

import sys
import threading
from pathlib import Path
from textwrap import dedent

import pytest

from frenzy_actors import explore, run
from tests.commands import in_process_of_its_own
from tests.pytest_support.running import session_of

LIBRARY = """
    import atexit, queue, threading, weakref
    from concurrent.futures import ThreadPoolExecutor
    from multiprocessing.pool import ThreadPool

    class Worker:
        def __init__(self, daemon):
            self.jobs = queue.Queue()
            threading.Thread(target=self.work, daemon=daemon).start()

        def work(self):
            for job in iter(self.jobs.get, None):
                job()
            self.jobs.task_done()

        def call(self, function):
            answer = queue.Queue()
            self.jobs.put(lambda: (answer.put(function()), self.jobs.task_done()))
            return answer.get()

        def stop(self):
            self.jobs.put(None)
            self.jobs.join()

    def note(name):
        with open("exits.txt", "a") as file:
            print(name, file=file)

    def executor(register):
        pool = ThreadPoolExecutor(1)
        register(lambda: (pool.shutdown(), note("executor")))
        return lambda function: pool.submit(function).result()

    def thread_pool():
        pool = ThreadPool(1)
        atexit.register(lambda: (pool.terminate(), note("thread_pool")))
        return pool.apply

    def worker(daemon):
        made = Worker(daemon)
        (atexit.register if daemon else threading._register_atexit)(lambda: (made.stop(), note("worker")))
        return made.call

    MAKERS = {
        "executor, atexit": lambda: executor(lambda handler: atexit.register(handler)),
        "executor, threading": lambda: executor(lambda handler: threading._register_atexit(handler)),
        "executor, finalize": lambda: executor(lambda handler: weakref.finalize(note, handler)),
        "thread_pool": thread_pool,
        "worker, daemon": lambda: worker(True),
        "worker, no daemon": lambda: worker(False),
    }
    shared = {}

    def compute(name):
        if name not in shared:
            shared[name] = MAKERS[name]()
        return shared[name](lambda: 42)

    class Flusher(threading.Thread):
        def __init__(self):
            super().__init__(daemon=True)
            self.asked, self.flushed = threading.Event(), threading.Event()
            atexit.register(lambda: (self.asked.set(), self.flushed.wait(), note("flushed")))

        def run(self):
            self.asked.wait()
            self.flushed.set()

    def regret():
        atexit.register(note, "unregistered")
"""


def install(folder):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "crunch.py").write_text(dedent(LIBRARY))


def exits_after(source):
    install("site-packages")
    opening = "import sys; sys.path.append('site-packages')\nimport atexit, crunch\nfrom frenzy_actors import *\n"
    ran = in_process_of_its_own("-c", opening + dedent(source), command=[sys.executable])
    assert (ran.status, ran.err) == (0, "")
    return Path("exits.txt").read_text().split()


@pytest.mark.parametrize("folder", ["site-packages", "src"])
@pytest.mark.slow
def test_what_one_test_starts_still_serves_the_next_and_is_closed_once_at_the_exit(tmp_path, folder):
    install(folder)
    source = """
        import crunch

        @pytest.mark.parametrize("again", [False, True])
        @pytest.mark.parametrize("name", crunch.MAKERS)
        def test_it(name, again):
            assert crunch.compute(name) == 42
            assert not os.path.exists("exits.txt")
    """
    session = session_of(tmp_path, source, "--frenzy-runs", "3", "-o", f"pythonpath={folder}")
    assert "12 passed" in session.output, session.output
    assert sorted(Path("exits.txt").read_text().split()) == [*["executor"] * 3, "thread_pool", "worker", "worker"]


def test_a_librarys_pool_outlives_searches_and_recordings():
    source = """
        for name in ("executor, atexit", "executor, threading", "executor, finalize"):
            assert run(lambda: crunch.compute(name)).failure is None
            assert explore(lambda: crunch.compute(name), runs=3).failure is None
        explore(crunch.regret, runs=2)
        atexit.unregister(crunch.note)
        crunch.note("last line")
    """
    assert exits_after(source) == ["last", "line", "executor", "executor", "executor"]


def test_a_librarys_handler_runs_with_the_run_if_its_thread_ends_with_that():
    source = """
        for daemon in (True, False):
            assert run(lambda: crunch.worker(daemon)).failure is None
            assert explore(lambda: crunch.worker(daemon), runs=1).failure is None
        assert explore(lambda: crunch.Flusher().start(), runs=1).failure is None
        crunch.note("last")
    """
    assert exits_after(source) == ["worker", "worker", "worker", "worker", "flushed", "last"]


def test_the_exit_does_not_wait_for_a_librarys_thread_that_a_failed_run_took_with_it():
    source = """
        assert explore(lambda: crunch.worker(True) / 0, runs=1).failure.law == "crash"
        assert explore(lambda: (crunch.worker(True), crunch.queue.Queue().get()), runs=1).failure.law == "deadlock"
        crunch.note("last")
    """
    assert exits_after(source)[-1] == "last"


@pytest.mark.parametrize("way", [lambda program: explore(program, runs=3), run], ids=["explore", "run"])
def test_a_handler_that_python_calls_before_it_waits_for_threads_may_release_one(way):
    def program():
        stop = threading.Event()
        threading.Thread(target=stop.wait).start()
        threading._register_atexit(stop.set)

    assert way(program).failure is None
