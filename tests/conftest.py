import os
import signal
import threading

import pykka
import pytest
from hypothesis import settings

from frenzy_actors.cli.main import main
from frenzy_actors.threads.record import threads as recorded_threads

from .commands import Ran

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

os.environ["SDL_AUDIODRIVER"] = "dummy"
# A shell starts a background job with Ctrl-C ignored, and our own child processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the long searches and other slow tests, as CI does")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("a slow test: give --slow")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """No test touches the real saves or the real display, or leaves a file in the checkout."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FRENZY_HOME", str(tmp_path / "home"))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def no_actor_is_left():
    before = set(threading.enumerate())
    yield
    assert pykka.ActorRegistry.get_all() == []
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive(), thread.name


@pytest.fixture(autouse=True)
def earlier_native_threads_do_not_count(monkeypatch):
    """SDL and numpy leave some in this process, and the recorder calls no deadlock that one of them might end."""
    count = recorded_threads.native_threads
    before = count()
    monkeypatch.setattr(recorded_threads, "native_threads", lambda: count() - max(before, 0))


@pytest.fixture
def frenzy(capsys):
    """Runs the command in this process."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as leaving:
            status = leaving.code
        return Ran(status, *capsys.readouterr())

    return run
