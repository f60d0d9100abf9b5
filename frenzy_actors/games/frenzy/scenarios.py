"""Frenzy's hardest moments, each small enough for the search to play in every order.

All input is sent at time 0. It may be late by any amount, so it lands at every point of the run.
"""

from collections.abc import Callable
from dataclasses import replace

from ...actors.messages import Message
from ...actors.program import Cue
from ...actors.searchable import Case, Searchable
from ..kit.board import PLAYER, Pause, Restart, Resume
from .messages import Move, Spawn
from .rules import SMALLEST, Options

#: With this seed the player starts at PLAYER_CELL, the first enemy steps right and the second steps left.
SEED = 6
PLAYER_CELL = (4, 6)
ONE_TURN = 0.9


def hardest_moments(make: Callable[[Options], Searchable], *, pack: bool = False) -> list[Case]:
    def case(title: str, *inputs: Message) -> Case:
        return Case(make(Options(SMALLEST)), SEED, ONE_TURN, [Cue(0.0, PLAYER, each) for each in inputs], title)

    if pack:  # a user's enemies may talk, and that makes far more orders
        return [
            case("two enemies meet", Spawn((1, 0)), Spawn((2, 0))),
            replace(case("three enemies meet", Spawn((0, 0)), Spawn((2, 0)), Spawn((4, 0))), seconds=0.1),
        ]
    column, row = PLAYER_CELL
    return [
        case("two enemies step onto one cell", Spawn((1, 0)), Spawn((3, 0))),
        case("two enemies step onto each other", Spawn((1, 0)), Spawn((2, 0))),
        case("the player and an enemy step onto each other", Spawn((column - 1, row)), Move("left")),
        case("a click, the end and a restart", Spawn(PLAYER_CELL), Spawn((1, 0)), Restart()),
        case("a pause amid moves", Spawn((1, 0)), Spawn((3, 0)), Pause(), Resume()),
    ]
