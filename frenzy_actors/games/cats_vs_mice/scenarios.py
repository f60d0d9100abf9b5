"""Cats vs. Mice's hardest moments, each small enough for the search to play in every order.

All input is sent at time 0. It may be late by any amount, so it lands at every point of the run.
"""

from collections.abc import Callable

from ...actors.messages import Message
from ...actors.program import Cue
from ...actors.searchable import Case, Searchable
from ..kit.board import PLAYER, Pause, Restart, Resume
from .level import Entry, Level, Options
from .messages import Cage, Place

#: Enough cheese for one cat, and a mouse that enters beside it.
LEVEL = Level("One purse", 100, (Entry(0, "basic", 0),))
CAT = Place("single", (8, 0))
FIRST_BEAT = 0.05
TWO_BEATS = 0.15


def hardest_moments(make: Callable[[Options], Searchable]) -> list[Case]:
    def case(title: str, seconds: float, *inputs: Message) -> Case:
        return Case(make(Options(LEVEL)), 0, seconds, [Cue(0.0, PLAYER, each) for each in inputs], title)

    return [
        case("two purchases from one purse", FIRST_BEAT, CAT, Place("single", (8, 1))),
        case("a cat is caged amid a beat", TWO_BEATS, CAT, Cage(CAT.cell)),
        case("a pause amid a beat", TWO_BEATS, Pause(), Resume()),
        case("a restart amid a beat", FIRST_BEAT, CAT, Restart()),
    ]
