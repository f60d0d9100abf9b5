"""Plays every order of one case, and says whether that is a proof. Whatever claims one goes through here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..core.choice import Chooser
from ..core.engine import Knowledge, Run
from .dpor import Exhaustive


@dataclass(frozen=True)
class Exhausted:
    #: How many distinct orders were played.
    orders: int
    #: False if `play` stopped it.
    is_done: bool
    #: Why it would be no proof even when done.
    incomplete_reason: str | None


def exhaust(
    play: Callable[[Chooser], Run[Any] | None], knowledge: Knowledge, probe: Callable[[], Chooser | None] = lambda: None
) -> Exhausted:
    """`play` plays one run, or returns None to stop. `probe` may give a chooser for a run out of turn."""
    chooser = Exhaustive()
    reason = None
    while not chooser.done:
        out_of_turn = probe()
        run = play(out_of_turn or chooser)
        if run is None:
            return Exhausted(chooser.orders, False, reason or chooser.incomplete_reason)
        reason = reason or run.incomplete_reason
        if run.needs_restart:
            chooser = Exhaustive()
        elif out_of_turn is None:
            chooser.finish_run(run.blocked)
    return Exhausted(chooser.orders, True, reason or chooser.incomplete_reason or knowledge.incomplete_reason)
