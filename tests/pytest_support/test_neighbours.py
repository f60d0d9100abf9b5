"""Other plugins and libraries, and pytests that are too old."""

import sys

import pytest

from tests.commands import posix_only

from .running import installed, session_of

SUITE = """
    import freezegun
    from hypothesis import given, settings, strategies

    class TestExamples:
        @settings(max_examples=3, database=None)
        @given(strategies.integers())
        def test_examples(self, number):
            seen = []
            together(lambda: seen.append(number))
            assert seen == [number]

    @pytest.mark.frenzy
    @settings(max_examples=2, database=None)
    @given(strategies.booleans())
    def test_examples_race(flag):
        assert count_to_two() == 2

    @freezegun.freeze_time("2001-02-03", tick=True)
    def test_frozen():
        began = time.time()
        together(lambda: time.sleep(500))
        assert (time.gmtime(began).tm_year, round(time.time() - began)) == (2001, 500)

    @pytest.mark.timeout(100)
    def test_each_run_has_the_whole_timeout():
        together(int)
        import signal
        print(signal.getitimer(signal.ITIMER_REAL)[0], file=open("left.txt", "a"), flush=True)
        signal.setitimer(signal.ITIMER_REAL, 50)

    @pytest.mark.timeout(0.3)
    def test_endless():
        together(int)
        while True:
            time.sleep(0.001)
            sum(range(50_000))

    @pytest.mark.timeout(60, method="thread", func_only=True)
    def test_a_timers_thread_is_not_the_tests():
        ran()
    """


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("neighbours")


@pytest.fixture(scope="module")
def suite(folder):
    return session_of(folder, SUITE, "--frenzy-runs=4", "--assert=plain")  # or pytest rewrites all of Hypothesis


@pytest.mark.slow
@pytest.mark.parametrize("test", ["test_examples", "test_frozen"])
def test_it_is_searched_and_stays_green(suite, test):
    assert (suite.outcome(test), "cannot be" in suite.said_of(test)) == ("PASSED", False), suite.output


@pytest.mark.slow
def test_a_race_is_found_under_hypothesis(suite):
    assert "The race:" in suite.failure("test_examples_race")


@posix_only
@pytest.mark.slow
def test_each_run_has_the_whole_timeout(suite, folder):
    left = [float(each) for each in (folder / "left.txt").read_text().split()]
    assert (len(left), min(left) > 60) == (4, True)


@posix_only
@pytest.mark.slow
def test_an_endless_test_fails_by_its_timeout_and_the_rest_go_on(suite):
    assert "Timeout" in suite.failure("test_endless")
    assert suite.runs["test_a_timers_thread_is_not_the_tests"] == 1
    assert "1 started no thread" in suite.summary


@posix_only
@pytest.mark.slow
def test_a_main_thread_that_never_comes_back_is_named_past_the_capture():
    source = """
        import ctypes
        def test_native():
            together(int)
            mutex, c = ctypes.create_string_buffer(128), ctypes.CDLL(None)
            c.pthread_mutex_init(mutex, None)
            c.pthread_mutex_lock(mutex)
            c.pthread_mutex_lock(mutex)
        """
    output = session_of(".", source, "--frenzy-runs=2", FRENZY_WATCHDOG="0.5").output
    assert "test_it.py::test_native is in native code that does not return" in output
    assert "no_frenzy" in output


@pytest.mark.slow
def test_it_lives_with_randomly_asyncio_and_cov():
    source = """
        import asyncio, random
        import pytest_asyncio

        @pytest.fixture(scope="module")
        def spool(tmp_path_factory):
            return tmp_path_factory.mktemp("spool")

        @pytest_asyncio.fixture
        async def number():
            yield await asyncio.to_thread(int, "4")

        def test_random_name(spool):
            (spool / str(random.random())).mkdir()
            together(int)

        @pytest.mark.asyncio
        async def test_async(number):
            ran()
            await asyncio.sleep(1000)
            assert await asyncio.to_thread(abs, -number) == 4

        @pytest.mark.asyncio
        async def test_async_race():
            assert await asyncio.to_thread(count_to_two) == 2

        def test_covered():
            import covered
            together(covered.on_a_thread)
        """
    path = installed(
        "site-packages", "pytest-randomly", "pytest-asyncio", "pytest-cov", f"pytest=={pytest.__version__}"
    )
    words = "--frenzy-runs=30", "--cov=covered", "--assert=plain"
    ran = session_of(".", source, *words, files={"covered.py": "def on_a_thread():\n    return 1\n"}, PYTHONPATH=path)
    got = [ran.outcome(f"test_{name}") for name in ("random_name", "async", "async_race", "covered")]
    assert got == ["PASSED", "PASSED", "FAILED", "PASSED"], ran.output
    assert ("cannot be repeated" in ran.said_of("test_random_name"), ran.runs["test_async"]) == (True, 30)
    assert ["covered.py", "2", "0", "100%"] in [line.split() for line in ran.output.splitlines()]


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="these pytests are older than this Python")
@pytest.mark.parametrize("version", ["6.2.5", "8.1.2"])
def test_an_old_pytest_is_untouched_unless_we_are_used(version):
    more = {"PYTHONPATH": installed("site-packages", f"pytest=={version}"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    more["PYTEST_PLUGINS"] = "frenzy_actors.pytest_plugin"
    plain, marked = "@pytest.mark.no_frenzy\ndef test_it(): together(int)", "@pytest.mark.frenzy\ndef test_it(): ..."
    assert "1 passed in" in session_of(".", plain, **more).output
    for ran in (session_of(".", plain, "--frenzy-runs=2", **more), session_of(".", marked, **more)):
        assert (ran.output.count("needs pytest 8.2 or later"), "Traceback" in ran.output) == (1, False), ran.output
