"""Arcade games on pykka actors, and the tools to run, record, replay and explore your own.

The names below, those in `frenzy_actors.pieces` and the `frenzy` commands are the public interface. Every other module
is internal.
"""

import importlib
from typing import TYPE_CHECKING

from .core.release import RELEASE as __version__

if TYPE_CHECKING:
    from .actors.actor import Actor
    from .actors.laws import Laws
    from .actors.messages import Address, Crashed, Event, Message
    from .actors.system import System
    from .api import arena, explore, replay, run, thread_safe
    from .checker.verdict import ThreadSafety, Unsafe
    from .contest.ranking import Standing
    from .core.errors import BadInput
    from .core.outcome import Outcome, ReplayDiffers, Violation
    from .search.verdict import Failure, Search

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
    "Standing",
    "System",
    "ThreadSafety",
    "Unsafe",
    "Violation",
    "__version__",
    "arena",
    "explore",
    "replay",
    "run",
    "thread_safe",
]

#: Each name is loaded when it is first used, since pytest imports this package at every start, for its plugin.
_HOMES = {
    "contest.ranking": ("Standing",),
    "api": ("arena", "explore", "replay", "run", "thread_safe"),
    "checker.verdict": ("ThreadSafety", "Unsafe"),
    "actors.actor": ("Actor",),
    "core.errors": ("BadInput",),
    "actors.laws": ("Laws",),
    "actors.messages": ("Address", "Crashed", "Event", "Message"),
    "core.outcome": ("Outcome", "ReplayDiffers", "Violation"),
    "actors.system": ("System",),
    "search.verdict": ("Failure", "Search"),
}

if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                from .core.process.tuning import no_collections

                with no_collections():  # modules are many objects and no garbage
                    globals()[name] = getattr(importlib.import_module(f".{home}", __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
