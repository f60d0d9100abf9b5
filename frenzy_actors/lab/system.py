"""Users' own actors: describe a system, then run, record, replay or explore it."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import msgspec

from ..runtime.actor import Actor, Cast
from ..runtime.errors import BadInput, quoted
from ..runtime.game import Game, Scenario
from ..runtime.laws import Laws
from ..runtime.messages import OUTSIDE, Delivery, Event, Message
from ..runtime.outcome import Outcome
from ..runtime.scheduler import Crash
from ..runtime.threads import ThreadScheduler
from ..runtime.virtual import VirtualScheduler
from ..trace.reader import Trace
from ..trace.replay import Replay
from ..trace.writer import TraceWriter, ensure_writable
from .catalogue import named_game
from .search import Search, search

_log = logging.getLogger("frenzy_actors")

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class System:
    """Your own actors, and the laws that they must keep."""

    name: str
    #: Makes the actors that a run begins with, by name. It is called anew for each run.
    actors: Callable[[], Mapping[str, Actor[Any]]]
    _: KW_ONLY
    laws: Callable[[], Laws] = Laws
    #: Every type of event that the actors announce, so that a trace can be read back.
    events: Sequence[type[Event]] = ()
    #: A run ends once nothing is left to deliver, or else at this time.
    seconds: float = 60.0


class SystemGame(Game):
    """A user's system, as the tools see it."""

    mode = "system"

    def __init__(self, system: System) -> None:
        self.name, self.events, self._system = system.name, system.events, system

    def cast(self) -> Cast:
        try:
            cast = dict(self._system.actors())
        except Exception as error:
            raise BadInput(f"{self.name}: actors() gave no actors by name: {type(error).__name__}: {error}") from error
        for name, actor in cast.items():
            if name in OUTSIDE:
                raise BadInput(f"{self.name}: no actor may be named {name!r}, which stands for the outside world")
            if not isinstance(actor, Actor) or hasattr(actor, "_context"):
                raise BadInput(f"{self.name}: actors() must make new Actor objects each time, and {name!r} is not one")
        return cast

    def laws(self) -> Laws:
        return self._system.laws()

    def vet(self, batch: Sequence[Delivery]) -> None:
        for delivery in batch:
            if not isinstance(delivery.to, str):
                raise TypeError(f"{delivery.sender} sent to an Address whose name is {delivery.to!r}, not a string")
            _vet(delivery.body, Message, f"{delivery.sender} sent")
            for event in delivery.events:
                _vet(event, Event, f"{delivery.to} announced")

    def scenario(self, random: Random, *, long: bool) -> Scenario:
        return Scenario(self, self._system.seconds)

    def must_have_made(self, trace: Trace) -> "SystemGame":
        if (trace.header.mode, trace.header.game) != (self.mode, self.name):
            raise BadInput(f"{trace.path}: this is a run of {quoted(trace.header.game)}, not of {quoted(self.name)}")
        return self


def _vet(value: object, kind: type, deed: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{deed} {value!r}, which is no {kind.__name__}")
    parts = [value]
    for part in parts:
        if isinstance(part, list | dict | set | frozenset | bytearray):  # changeable, or in no fixed order
            raise TypeError(f"{deed} a {type(value).__name__} that holds a {type(part).__name__}: use a tuple")
        if isinstance(part, msgspec.Struct | tuple):
            parts += part if isinstance(part, tuple) else msgspec.structs.astuple(part)


def run(system: System, *, seed: int = 0, virtual: bool = False, trace: FilePath | None = None) -> Outcome:
    """Run a system with a thread for each actor, or in virtual time, and record it if asked to."""
    game = SystemGame(system)
    scheduler = VirtualScheduler(game, seed) if virtual else ThreadScheduler(game, seed)
    scheduler.on_crash = _log_crash
    writer = None if trace is None else TraceWriter(Path(trace), scheduler, _log.warning)
    try:
        scheduler.advance(system.seconds, lambda: scheduler.drained)
    finally:
        outcome = scheduler.finish()
        if writer is not None:
            writer.close(outcome)
    return outcome


def replay(system: System, trace: FilePath) -> Outcome:
    """Run a system again in a trace's order. Raises `ReplayDiffers` where it parts from the record."""
    recorded = Trace(Path(trace), _log.warning)
    return Replay(SystemGame(system).must_have_made(recorded), recorded).run()


def explore(
    system: System | str,
    *,
    runs: int = 1000,
    seed: int = 0,
    trace: FilePath | None = None,
    executor: Executor | None = None,
) -> Search:
    """Play a system, or the built-in game of that name, on hostile schedules until a law breaks.

    A failure is shrunk, and recorded in `trace`. An executor that uses other processes must be able
    to pickle the system, so its `actors` and `laws` cannot be lambdas.
    """
    make_game = partial(named_game, system) if isinstance(system, str) else partial(SystemGame, system)
    make_game()  # so that a wrong name fails here, and not in a worker
    path = None if trace is None else Path(trace)
    if path is not None:
        ensure_writable(path)
    return search(make_game, runs, seed, path, executor, notify=_log.warning)


def _log_crash(crash: Crash) -> None:
    _log.error("%s crashed\n%s", crash.actor, crash.traceback)
