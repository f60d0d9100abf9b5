"""A run that a person drives, a move at a time. A position is named by the moves that lead to it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from ..core.choice import Choice, Step
from ..core.errors import BadInput
from .picture import Picture

Moves = Sequence[Choice]


class Diverged(BadInput):
    def __init__(self, step: str) -> None:
        super().__init__(f"The program is not deterministic: the same moves no longer lead to {step}")


class Position(NamedTuple):
    #: The moves that could come next.
    moves: Moves
    won: bool
    #: Equal for positions whose steps differ only in the order of those that commute.
    key: Hashable


class Driver(ABC):
    @abstractmethod
    def position(self, moves: Moves) -> Position:
        """Only what a search needs."""

    @abstractmethod
    def picture(self, moves: Moves) -> Picture: ...

    @abstractmethod
    def trace(self, moves: Moves) -> bytes: ...

    def searching(self) -> AbstractContextManager[object]:
        """A block in which many calls of `position` are faster."""
        return nullcontext()


def order_of(steps: Iterable[Step]) -> Hashable:
    """Each step, with how many had written before it to each thing that it touched."""
    written: Counter[Hashable] = Counter()
    order = []
    for step in steps:
        order.append((step.name, step.fault, frozenset((each, written[each]) for each in (*step.reads, *step.writes))))
        written.update(step.writes)
    return frozenset(order)
