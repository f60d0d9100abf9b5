"""What a command does for a user's own pieces while they play: it tells of their faults, and reloads their files."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial

from ..actors.messages import Delivery
from ..actors.schedulers.live import Live
from ..actors.schedulers.threads import ThreadScheduler
from ..core.errors import printable
from ..core.record import RUNTIME
from ..games.frenzy.events import Fault
from ..games.frenzy.game import Frenzy
from ..games.frenzy.own.messages import Reloaded
from ..games.frenzy.own.reloading import reloading
from ..games.kit.board import BOARD
from .kit.report import notify

#: A crowd of enemies has the same fault many times over, so each is told once, and no more than these.
MOST_TOLD = 20


@contextmanager
def tending(scheduler: Live) -> Iterator[None]:
    """What the pieces print goes to standard error, so that it cannot spoil a summary."""
    game = scheduler.program
    with ExitStack() as leaving:
        if isinstance(game, Frenzy) and game.kennel is not None:
            told: set[object] = set()
            scheduler.journal.readers.append(partial(_tell_of_faults, told))
            leaving.enter_context(redirect_stdout(sys.stderr))
            if isinstance(scheduler, ThreadScheduler):
                leaving.enter_context(reloading(game.kennel, partial(_tell_of_reload, scheduler, told)))
        yield


def _tell_of_faults(told: set[object], batch: Sequence[Delivery]) -> None:
    for delivery in batch:
        for event in delivery.events:
            if type(event) is Fault and len(told) < MOST_TOLD and (event.text, event.sequel) not in told:
                told.add((event.text, event.sequel))
                notify(printable(str(event)))


def _tell_of_reload(scheduler: ThreadScheduler, told: set[object], news: str) -> None:
    told.clear()
    notify(news)
    scheduler.post(RUNTIME, BOARD, Reloaded(news))
