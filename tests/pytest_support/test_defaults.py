"""With nothing but --frenzy-runs, the plugin passes no race that it saw and no test that fails without it."""

import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from .running import pytest_says, session_of

pytestmark = pytest.mark.slow

SUITE = """
    from concurrent.futures import ThreadPoolExecutor

    pool, visits, first_time = ThreadPoolExecutor(1), [], [True]

    def evict_twice():
        cache = {"key": 1}
        def evict():
            if "key" in cache:
                del cache["key"]
        together(evict, evict)

    def compute_for(seconds):
        end = time.process_time() + seconds
        while time.process_time() < end:
            pass

    def test_crash_in_some_orders():
        evict_twice()

    def test_crash_in_the_first_order_only():
        items = []
        together(lambda: items.pop(), lambda: items.append(1))

    def test_crash_beside_one_on_purpose():
        together(lambda: 1 / 0)
        evict_twice()

    def test_crash_on_purpose():
        together(lambda: 1 / 0, int)

    def test_crash_of_whoever_comes_second():
        tickets = queue.Queue()
        tickets.put(1)
        def take():
            tickets.get_nowait()
        together(take, take)

    def test_crash_in_the_first_run_only():
        together(lambda: first_time and 1 / (first_time.pop() - 1))

    @pytest.mark.frenzy(allow_crashes=True, runs=20)
    def test_crash_that_is_allowed():
        evict_twice()

    def test_slow_alone():
        ran()
        began = time.perf_counter()
        compute_for(0.05)
        assert time.perf_counter() - began < 0.01

    def test_slow_on_a_thread():
        began = time.monotonic()
        together(lambda: compute_for(0.02))
        assert time.monotonic() - began < 0.01

    def test_slow_for_its_sleep():
        done = threading.Event()
        def work():
            began = time.monotonic()
            compute_for(0.01)
            if time.monotonic() - began > 0.005:  # in real time, it must be late however busy the machine is
                time.sleep(3)
            done.set()
        threading.Thread(target=work, daemon=True).start()
        assert done.wait(0.002)

    def test_slow_and_leaves_state():
        visits.append(1)
        began = time.monotonic()
        together(lambda: compute_for(0.02))
        assert time.monotonic() - began < 0.01
        assert len(visits) == 1

    @pytest.mark.timeout(1)
    def test_slow_for_its_timeout():
        together(int)
        time.sleep(100)

    def test_alone_in_real_time(tmp_path):
        ran()
        before = os.times().elapsed
        time.sleep(0.2)
        (tmp_path / "new").touch()
        assert os.times().elapsed - before > 0.15
        assert abs((tmp_path / "new").stat().st_mtime - time.time()) < 30

    def test_alone_on_an_event_loop():
        import asyncio
        ran()
        before = os.times().elapsed
        asyncio.run(asyncio.sleep(0.2))
        assert os.times().elapsed - before > 0.15

    def test_the_clock_goes_on_as_a_thread_starts():
        time.sleep(0.1)
        before = time.monotonic(), time.time()
        together(int)
        assert 0 <= time.monotonic() - before[0] < 30
        assert 0 <= time.time() - before[1] < 30

    def test_an_hours_sleep():
        time.sleep(3600)

    def test_uses_the_modules_pool():
        assert pool.submit(abs, -1).result() == 1

    def test_races_on_the_modules_pool():
        order = []
        done = pool.submit(lambda: order.append("worker"))
        order.append("main")
        done.result()
        assert order == ["worker", "main"]
    """


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    session = session_of(folder, "\n    import sys" + SUITE, "--frenzy-runs=20", "--junitxml=junit.xml")
    session.folder = folder
    return session


@pytest.mark.parametrize(
    ("test", "error"),
    [("in_some_orders", "KeyError"), ("in_the_first_order_only", "IndexError"), ("beside_one_on_purpose", "KeyError")],
)
def test_a_crash_that_comes_only_in_some_orders_fails_the_test_and_replays(suite, test, error):
    assert suite.outcome(f"test_crash_{test}") == "FAILED", suite.output
    failure = suite.failure(f"test_crash_{test}")
    assert f"crashed: {error}" in failure
    assert "only in some orders" in failure
    assert "not deterministic" not in failure
    again = pytest_says(*shlex.split(re.search(r"Replay it: +pytest (.*)", failure)[1]), folder=suite.folder)
    assert re.search(rf"Run 1 failed.*crashed: {error}", again, re.DOTALL), again


@pytest.mark.parametrize("test", ["on_purpose", "of_whoever_comes_second", "in_the_first_run_only", "that_is_allowed"])
def test_a_crash_that_no_order_avoids_is_allowed_and_listed(suite, test):
    assert suite.outcome(f"test_crash_{test}") == "PASSED", suite.output
    assert "crashed" in suite.said_of(f"test_crash_{test}")


@pytest.mark.parametrize("test", ["alone", "on_a_thread", "for_its_sleep", "and_leaves_state", "for_its_timeout"])
def test_a_test_that_only_virtual_time_would_pass_stays_red(suite, test):
    assert suite.outcome(f"test_slow_{test}") == "FAILED", suite.output


def test_a_test_with_no_thread_runs_once_in_real_time(suite):
    assert (suite.outcome("test_alone_in_real_time"), suite.runs["test_alone_in_real_time"]) == ("PASSED", 1)
    assert (suite.outcome("test_alone_on_an_event_loop"), suite.runs["test_alone_on_an_event_loop"]) == ("PASSED", 1)
    assert (suite.outcome("test_the_clock_goes_on_as_a_thread_starts"), suite.output.count("goes_on")) == ("PASSED", 1)


def test_a_test_that_counts_on_virtual_time_is_named(suite):
    assert suite.outcome("test_an_hours_sleep") == "PASSED"
    assert "waits for 3,600 s, so it was run only in virtual time" in suite.said_of("test_an_hours_sleep")


def test_the_run_on_real_threads_does_not_keep_later_tests_from_being_searched(suite):
    assert suite.outcome("test_uses_the_modules_pool") == "PASSED"
    assert "The race:" in suite.failure("test_races_on_the_modules_pool"), suite.output


def properties_in(path):
    cases = ElementTree.parse(path).iter("testcase")
    return {case.get("name"): {each.get("name"): each.get("value") for each in case.iter("property")} for case in cases}


def test_junit_xml_says_what_became_of_each_test(suite):
    told = properties_in(suite.folder / "junit.xml")
    assert told["test_crash_on_purpose"] == {
        "frenzy_schedules": "20",
        "frenzy_result": "sampled",
        "frenzy_reason": "passed on a sample, which is no proof",
    }
    assert told["test_crash_in_some_orders"]["frenzy_result"] == "failed"
    assert told["test_alone_in_real_time"]["frenzy_result"] == "not searched"
    assert told["test_alone_in_real_time"]["frenzy_reason"] == "started no thread"


LOST_UPDATE = """
    def test_it():
        total = [0]
        def add():
            total[0] += 1
        add()
        together(add, add)
        assert total == [3]
    """


def test_two_runs_are_enough_for_a_data_race_and_one_says_that_it_saw_it():
    assert session_of(".", LOST_UPDATE, "--frenzy-runs=2").outcome("test_it") == "FAILED"
    once = session_of(".", LOST_UPDATE, "--frenzy-runs=1")
    assert once.outcome("test_it") == "PASSED"
    assert "saw a data race, and no run was left to try it" in once.said_of("test_it")


def test_a_test_that_must_be_proved_fails_with_no_proof_and_says_why():
    source = """
        @pytest.mark.frenzy(prove=True)
        def test_small(): count_to_two()

        @pytest.mark.frenzy(prove=True)
        def test_alone(): pass

        @pytest.mark.frenzy(prove=True, runs=2)
        def test_too_few_runs(): count_to_two()

        @pytest.mark.frenzy(prove=True, seconds=0)
        def test_no_time(): count_to_two()
        """
    ran = session_of(".", source, "--frenzy-strategy=random", "--junitxml=junit.xml", "-n", "1")
    told = properties_in("junit.xml")
    assert [told[f"test_{name}"]["frenzy_result"] for name in ("small", "alone")] == ["proved"] * 2, ran.output
    assert "no proof: it reached its limit of 2 runs" in ran.failure("test_too_few_runs")
    assert "no proof: it spent its 0 s" in ran.failure("test_no_time")


#: Each run takes a second by the plugin's clock, so that nothing here depends on the machine's speed.
TICKING = """
    from pathlib import Path
    from frenzy_actors.threads import real

    clock = real.clock
    real.clock = lambda: clock() / 1e6 + len(Path("ran.txt").read_text().split())
    """
CROWD = """
    @pytest.mark.frenzy(runs={runs})
    def test_it():
        ran()
        lock, total = threading.Lock(), [0]
        def add():
            for _ in range(3):
                with lock:
                    seen = total[0]
                with lock:
                    total[0] = seen + 1
        together(*[add] * 8)
        assert total[0] > {least}
    """


def test_a_budget_ends_a_search_and_the_summary_says_so():
    ran = session_of(".", CROWD.format(runs=1000, least=0), "--frenzy-seconds=7", files={"conftest.py": TICKING})
    assert (ran.outcome("test_it"), ran.runs["test_it"]) == ("PASSED", 7)
    assert "(7 schedules); its budget of 7 s was spent" in ran.said_of("test_it")


@pytest.mark.parametrize(("words", "most"), [(["--frenzy-seconds=15"], 20), ([], 35)], ids=["given", "default"])
def test_shrinking_ends_in_time_and_the_failure_stands(words, most):
    """With no limit, this failure takes hundreds of runs to shrink."""
    source = CROWD.format(runs=1000, least="0 and total[0] in (3, 24)")
    ran = session_of(".", source, *words, files={"conftest.py": TICKING})
    assert ran.runs["test_it"] <= most
    assert "Shrinking ran out of time" in ran.failure("test_it")
    assert "Replay it" in ran.failure("test_it")


def test_with_no_budget_a_long_search_is_whole_and_not_silent():
    ran = session_of(".", CROWD.format(runs=70, least=0), files={"conftest.py": TICKING})
    assert ran.runs["test_it"] == 70
    assert re.findall(r"still searching test_it.py::test_it, after (\d+) runs", ran.output) == ["20", "60"]


def test_the_summary_names_a_test_as_it_is_typed_from_a_folder_below_the_root():
    Path("pytest.ini").write_text("[pytest]")
    Path("tests").mkdir()
    Path("tests/test_below.py").write_text("import threading\ndef test_it(): threading.Thread().start()")
    output = pytest_says("--frenzy-runs=2", "-vv", folder="tests")
    assert "\n  test_below.py::test_it: passed on a sample" in output, output


@pytest.mark.parametrize("name", ["_pytest.skipping.evaluate_skip_marks", "_pytest.skipping.xfailed_key"])
def test_a_pytest_that_lacks_a_private_name_is_refused_in_one_line(name):
    ran = session_of(
        ".", "def test_it(): ran()", "--frenzy-runs=2", files={"conftest.py": f"import _pytest\ndel {name}"}
    )
    assert f"has no {name.removeprefix('_pytest.')}, which Frenzy Actors needs" in ran.output
    assert ("Traceback" in ran.output, ran.runs) == (False, {})
