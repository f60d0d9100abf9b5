"""A test that counts on signals, hooks or the real clock gets the result that it has without the plugin."""

import sys

import pytest

from .running import session_of

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="it uses POSIX signals")]

SUITE = """
    import _thread, signal

    def test_own_excepthook(monkeypatch):
        seen = []
        monkeypatch.setattr(threading, "excepthook", seen.append)
        together(lambda: 1 / 0)
        assert len(seen) == 1

    @pytest.mark.parametrize(
        "send",
        [lambda: os.kill(os.getpid(), signal.SIGINT), lambda: signal.raise_signal(2), _thread.interrupt_main],
        ids=["kill", "raise", "main"],
    )
    def test_ctrl_c(send):
        timer = threading.Timer(0.05, send)
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            for _ in range(50_000):
                time.sleep(0.001)
        timer.join()

    def test_file_times(tmp_path):
        together(lambda: time.sleep(2))
        (tmp_path / "new").write_text("")
        assert time.time() - (tmp_path / "new").stat().st_mtime < 1.9

    def test_real_time_catches_up(calls=[]):
        together(lambda: time.sleep(0.01))
        calls.append(time.time())
        assert len(calls) != 2  # as a file's age may be wrong in one run, and right by the next

    def test_alarm_ends_a_long_sleep():
        def ring(number, frame):
            raise TimeoutError
        together(int)
        before = signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        try:
            with pytest.raises(TimeoutError):
                time.sleep(100)
        finally:
            signal.alarm(0)
            signal.signal(signal.SIGALRM, before)

    @pytest.mark.xfail(strict=True)
    def test_strict_xfail_that_passes_in_real_time():
        def compute():
            end = time.process_time() + 0.2
            while time.process_time() < end:
                pass
        began = time.monotonic()
        together(compute)
        assert time.monotonic() - began > 0.1

    cache, settings, guard, tables = {}, None, threading.Lock(), None

    def test_cold_start_is_too_slow():
        def load():
            if not cache:
                end = time.process_time() + 0.2
                while time.process_time() < end:
                    pass
                cache["key"] = 1
        began = time.monotonic()
        together(load)
        assert time.monotonic() - began < 0.1

    def test_lazy_singleton():
        def get():
            global settings
            if settings is None:
                settings = object()
            got.append(settings)
        got = []
        together(get, get)
        assert got[0] is got[1]

    def test_makes_a_folder_on_first_use():
        def get():
            global tables
            with guard:
                if tables is None:
                    os.mkdir(f"tables-{os.getpid()}")
                    tables = 1
        together(get, get)

    def test_sees_what_an_earlier_test_made():
        assert tables == 1

    @pytest.mark.frenzy(prove=True)
    class TestProofs:
        @pytest.mark.frenzy(runs=1)
        def test_own_runs(self):
            count_to_two()

        @pytest.mark.frenzy(watch=False)
        def test_unwatched(self):
            together(int, int)

    @pytest.mark.parametrize("key", [os.environ["SHOP_TOKEN"]])
    def test_secret_parameter(key):
        assert count_to_two() == 2
"""
SECRET = "plumcake7731"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("as-usual")


@pytest.fixture(scope="module")
def session(folder):
    return session_of(folder, SUITE, "--frenzy-runs", "30", "--frenzy-report", "reports", SHOP_TOKEN=SECRET)


@pytest.mark.parametrize(
    "test",
    [
        "own_excepthook",
        "ctrl_c[kill]",
        "ctrl_c[raise]",
        "ctrl_c[main]",
        "file_times",
        "real_time_catches_up",
        "alarm_ends_a_long_sleep",
        "makes_a_folder_on_first_use",
        "sees_what_an_earlier_test_made",
    ],
)
def test_a_sound_test_passes(session, test):
    assert session.outcome(f"test_{test}") == "PASSED"


def test_a_strict_xfail_that_is_red_as_usual_stays_red(session):
    assert session.outcome("test_strict_xfail_that_passes_in_real_time") == "FAILED"


@pytest.mark.parametrize("test", ["cold_start_is_too_slow", "lazy_singleton"])
def test_each_run_starts_afresh(session, test):
    assert session.outcome(f"test_{test}") == "FAILED"


def test_a_class_that_demands_a_proof_gets_one_from_every_method(session):
    assert session.outcome("test_own_runs") == "FAILED"


def test_a_proof_with_no_watching_says_so(session):
    assert "not watched" in session.said_of("test_unwatched")


def test_a_secret_in_a_tests_name_is_in_no_file_and_the_trace_replays(session, folder):
    files = list((folder / "reports").glob("test_secret*"))
    assert len(files) == 2
    assert not any(SECRET in each.name + each.read_text() for each in files)
    trace = next(each for each in files if each.suffix == ".jsonl")
    again = session_of(folder, SUITE, f"--frenzy-replay={trace}", SHOP_TOKEN=SECRET)
    assert again.outcome(f"test_secret_parameter[{SECRET}]") == "FAILED"
