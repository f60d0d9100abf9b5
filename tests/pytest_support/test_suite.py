"""Under --frenzy-runs a green test stays green unless it has a race, and the summary says what was not searched."""

import re

import pytest

from tests.commands import posix_only

from .running import session_of

pytestmark = pytest.mark.slow

RUNS = 20
SUITE = """
    import gc, random, signal, subprocess, sys, uuid, weakref
    from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

    calls, jobs, worker, switch, first_time = [], queue.Queue(), [], [], [True]

    @pytest.fixture(scope="class")
    def pool():
        with ThreadPoolExecutor(1) as pool:
            pool.submit(int).result()
            yield pool

    @pytest.fixture(scope="module")
    def spool(tmp_path_factory):
        return tmp_path_factory.mktemp("spool")

    def test_no_thread():
        ran()
        assert gc.isenabled()

    def test_no_thread_fails():
        ran()
        assert False

    def test_fails_the_first_time_only():
        time.monotonic()
        assert not (first_time and first_time.pop())

    def test_healthy():
        ran()
        together(int, int)

    @pytest.mark.no_frenzy
    def test_opted_out():
        ran()
        assert threading.active_count() == 1
        together(int)

    def test_state_left():
        together(int)
        calls.append(1)
        assert calls == [1]

    def test_state_flips():
        together(int)
        switch.pop() if switch else switch.append(1)
        assert switch

    class TestPool:
        def test_fixtures_thread(self, pool):
            ran()
            assert pool.submit(abs, -1).result(timeout=60) == 1

        @pytest.mark.frenzy
        def test_marked_with_fixtures_thread(self, pool):
            assert pool.submit(abs, -1).result(timeout=60) == 1

    def test_process_pool():
        ran()
        with ProcessPoolExecutor(1) as processes:
            assert processes.submit(abs, -1).result() == 1

    def in_another_process(*job):
        with ProcessPoolExecutor(1) as processes:
            return processes.submit(*job).result()

    def test_hidden_process_pool():
        assert in_another_process(abs, -1) == 1

    def test_needs_real_time():
        before = os.times().elapsed
        together(lambda: time.sleep(0.5))
        assert os.times().elapsed - before > 0.45

    @pytest.mark.parametrize("number", [1, 2])
    def test_random_names(spool, number):
        together(int)
        (spool / uuid.uuid4().hex).mkdir()

    def test_race():
        assert count_to_two() == 2, "an update was lost"

    def test_race_beside_random_names(spool):
        (spool / str(random.random())).mkdir()
        assert count_to_two() == 2, "an update was lost"

    def test_race_after_filling_a_cache(cache=[]):
        if not cache:
            with threading.Lock():
                cache.append(1)
        assert count_to_two() == 2, "an update was lost"

    def test_race_with_a_daemon():
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        assert count_to_two() == 2, "an update was lost"

    def test_never_joins():
        done = []
        threading.Thread(target=done.append, args=[1]).start()
        assert done

    def test_always_hangs():
        together(threading.Event().wait)

    def test_a_hook_fails_it(request):
        request.node.complaint = count_to_two() != 2 and "the hook saw a lost update"

    @pytest.mark.filterwarnings("ignore")
    def test_crash():
        together(lambda: 1 / 0)

    def ask_the_worker():
        if not worker:
            serve = lambda: [reply.put(7) for reply in iter(jobs.get, None)]
            worker.append(threading.Thread(target=serve, daemon=True))
            worker[0].start()
        jobs.put(reply := queue.Queue())
        return reply.get(timeout=60)

    def test_starts_the_worker():
        assert ask_the_worker() == 7

    def test_uses_the_worker():
        assert ask_the_worker() == 7
    """
CONFTEST = """
    import pytest

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(item, call):
        report = yield
        if call.when == "call" and getattr(item, "complaint", None):
            report.outcome, report.longrepr = "failed", item.complaint
        return report
    """


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    return session_of(folder, SUITE, f"--frenzy-runs={RUNS}", files={"conftest.py": CONFTEST})


@pytest.mark.parametrize("test", ["no_thread", "no_thread_fails", "opted_out", "fixtures_thread", "process_pool"])
def test_a_test_that_is_not_for_us_runs_once(suite, test):
    assert suite.runs[f"test_{test}"] == 1
    assert suite.outcome(f"test_{test}") == ("FAILED" if "fails" in test else "PASSED"), suite.output


def test_a_test_with_threads_runs_on_every_schedule(suite):
    assert (suite.runs["test_healthy"], suite.outcome("test_healthy")) == (RUNS, "PASSED")


@pytest.mark.parametrize(
    ("test", "why"),
    [
        ("opted_out", "had the no_frenzy marker"),
        ("state_left", "cannot be repeated"),
        ("state_flips", "cannot be repeated"),
        ("fixtures_thread", "cannot be controlled: .* its fixture pool"),
        ("process_pool", "cannot be controlled: .* process pool"),
        ("hidden_process_pool", "cannot be controlled: .* process pool"),
        ("starts_the_worker", "cannot be (repeated|controlled)"),
        ("uses_the_worker", "cannot be controlled"),
        pytest.param("needs_real_time", "cannot be controlled: it passes as usual", marks=posix_only),
    ],
)
def test_what_cannot_be_searched_stays_green_and_is_named(suite, test, why):
    assert suite.outcome(f"test_{test}") == "PASSED", suite.output
    assert re.match(why, suite.said_of(f"test_{test}")), suite.summary


def test_two_tests_do_not_draw_the_same_random_name(suite):
    assert (suite.outcome("test_random_names[2]"), suite.said_of("test_random_names[2]")) == ("PASSED", "")


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("race", "an update was lost"),
        ("race_beside_random_names", "an update was lost"),
        ("race_after_filling_a_cache", "an update was lost"),
        ("race_with_a_daemon", "an update was lost"),
        ("never_joins", "assert done"),
        ("always_hangs", "Deadlock"),
        ("a_hook_fails_it", "the hook saw a lost update"),
    ],
)
def test_a_race_is_not_excused(suite, test, words):
    assert suite.outcome(f"test_{test}") == "FAILED", suite.output
    assert words in suite.failure(f"test_{test}")
    assert "--frenzy-replay" in suite.failure(f"test_{test}")


def test_a_second_run_does_not_hide_a_failure(suite):
    assert suite.outcome("test_fails_the_first_time_only") == "FAILED"


def test_with_the_marker_a_test_that_cannot_be_controlled_fails(suite):
    assert "has the frenzy marker, but cannot be controlled" in suite.failure(
        "TestPool.test_marked_with_fixtures_thread"
    )


def test_the_summary_counts_each_test_once(suite):
    assert re.search(r"11 tests searched, on \d+ schedules: 7 failed, 0 proved, 4 passed with no proof", suite.summary)
    assert "13 tests not searched" in suite.summary
    assert "2 started no thread" in suite.summary
    assert "ZeroDivisionError" in suite.said_of("test_crash")
