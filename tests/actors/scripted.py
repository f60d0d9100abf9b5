"""An actor whose handlers a test gives as functions."""

import time
from types import SimpleNamespace

from frenzy_actors import Actor, Crashed, Event, Laws, Message, System
from frenzy_actors.actors.schedulers import clock
from frenzy_actors.actors.schedulers.threads import shutdown


class Say(Message):
    what: object = None


class Heard(Event):
    who: str
    what: object


class Scripted(Actor):
    """Does `opening` at the start, and `then` for each message after announcing it."""

    def __init__(self, opening=lambda self: None, then=lambda self, message: None):
        super().__init__()
        self.opening, self.then = opening, then

    def on_start(self):
        self.opening(self)

    def receive(self, message):
        self.announce(Heard(self.name, message.actor if isinstance(message, Crashed) else message.what))
        self.then(self, message)


class Expendable(Scripted):
    expendable = True


def pair(opening, then=lambda self, message: None, **options):
    """A system in which `a` opens and `b` listens."""
    return System("pair", lambda: {"a": Scripted(opening), "b": Scripted(then=then)}, events=[Heard], **options)


def never(*beginning):
    """Laws that break if the things heard begin with these."""

    class Never(Laws):
        heard = ()

        def see(self, event):
            self.heard += (event.what,)
            if self.heard == beginning:
                self.broken("never", f"heard {beginning}")

    return Never


def noting(heard):
    class Noting(Laws):
        def see(self, event):
            heard.append(event.what)

    return Noting


def raising(error):
    raise error


def _standing_until(condition, read):
    """A clock that stands at 0 until it first finds the condition true."""
    began = []

    def now():
        if not began and condition():
            began.append(read())
        return read() - began[0] if began else 0

    return now


def run_clock_stands_until(monkeypatch, condition):
    """On threads no timer comes due before then, however busy the machine is."""
    monkeypatch.setattr(clock, "perf_counter_ns", _standing_until(condition, time.perf_counter_ns))


def shutdown_waits_until(monkeypatch, condition):
    """On threads the time that mail has to land begins only then."""
    patient = SimpleNamespace(monotonic=_standing_until(condition, time.monotonic), sleep=time.sleep)
    monkeypatch.setattr(shutdown, "time", patient)
