"""Color Wars' hardest moments, each small enough for the search to play in every order.

All input is sent at time 0. It may be late by any amount, so it lands at every point of the run.
"""

from collections.abc import Callable

from ...actors.messages import Message
from ...actors.program import Cue
from ...actors.searchable import Case, Searchable
from ..kit.board import PLAYER, Pause, Restart, Resume
from .messages import Place
from .rules import Layout, Options

#: All three colours are one step from the middle.
JUNCTION = Layout((".#.", "###"), blue=(1, 0), pink=(0, 1))
ORANGE = Place((2, 1))


def hardest_moments(make: Callable[[Options], Searchable]) -> list[Case]:
    def case(title: str, *inputs: Message) -> Case:
        return Case(make(Options(board=JUNCTION)), 0, 1.0, [Cue(0.0, PLAYER, each) for each in inputs], title)

    return [
        case("three colours reach a junction", ORANGE),
        case("a pause amid a round", ORANGE, Pause(), Resume()),
        case("a restart amid a round", ORANGE, Restart()),
    ]
