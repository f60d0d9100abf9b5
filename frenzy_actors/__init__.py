"""Arcade games on pykka actors, and the tools to run, record, replay and explore your own.

The names below and the `frenzy` commands are the public interface. Every module is internal.
"""

from .lab.search import Failure, Search
from .lab.system import System, explore, replay, run
from .runtime.actor import Actor
from .runtime.errors import BadInput
from .runtime.laws import Laws, Violation
from .runtime.messages import Address, Crashed, Event, Message
from .runtime.outcome import Outcome
from .runtime.release import RELEASE as __version__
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
