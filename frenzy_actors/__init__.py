"""Arcade games on pykka actors, and the tools to run, record, replay and explore your own.

The names below and the `frenzy` commands are the public interface. Every module is internal.
"""

from functools import partial, wraps
from typing import Any

from . import api
from .api import replay, run
from .runtime.actor import Actor
from .runtime.errors import BadInput
from .runtime.laws import Laws, Violation
from .runtime.messages import Address, Crashed, Event, Message
from .runtime.outcome import Outcome
from .runtime.release import RELEASE as __version__
from .search.system import System
from .search.verdict import Failure, Search
from .trace.replay import ReplayDiffers

__all__ = [
    "Actor",
    "Address",
    "BadInput",
    "Crashed",
    "Event",
    "Failure",
    "Laws",
    "Message",
    "Outcome",
    "ReplayDiffers",
    "Search",
    "System",
    "Violation",
    "__version__",
    "explore",
    "replay",
    "run",
]


@wraps(api.explore)
def explore(system: System | str, **options: Any) -> Search:
    if not isinstance(system, str):
        return api.explore(system, **options)
    from .games.catalogue import named_game  # only now: the toolkit knows no game, and loads none

    return api.explore(api.BuiltIn(partial(named_game, system)), **options)
