import threading

import pytest

from frenzy_actors.core.process import watchdog


class Stopper(watchdog.Watch):
    def __init__(self):
        self.stop = threading.Event()

    def progress(self): ...

    def give_up_if_overdue(self, seconds, busy): ...

    def interrupted(self):
        self.stop.set()


def test_ctrl_c_while_the_jobs_thread_is_starting_still_stops_the_job(monkeypatch):
    def start(thread):
        threading.Thread.start(thread)
        raise KeyboardInterrupt

    monkeypatch.setattr(watchdog.StandIn, "start", start)
    monkeypatch.setattr(watchdog, "is_traced", lambda: False)
    watch = Stopper()
    with pytest.raises(KeyboardInterrupt):
        watchdog.run_watched(lambda: watch.stop.wait(5), lambda thread: watch, "job")
    assert watch.stop.is_set()
