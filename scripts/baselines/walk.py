"""What the baselines share, so that all do the same work: the board, the walk and the count."""

import random
import time
from collections.abc import Container, Iterator
from itertools import cycle
from typing import Protocol

Cell = tuple[int, int]


class Counted(Protocol):
    @property
    def moves(self) -> int: ...

    @property
    def population(self) -> int: ...


def stairs() -> Iterator[Cell]:
    return cycle([(random.choice((-1, 1)), 0), (0, random.choice((-1, 1)))])


def free_cell(size: int, taken: Container[Cell]) -> Cell:
    while (cell := (random.randrange(size), random.randrange(size))) in taken:
        pass
    return cell


def observe(board: Counted, seconds: float) -> dict[str, float]:
    """Watch a board that other threads are changing."""
    began, first = time.perf_counter(), board.moves
    populations = []
    while time.perf_counter() - began < seconds:
        time.sleep(0.1)
        populations.append(board.population)
    rate = (board.moves - first) / (time.perf_counter() - began)
    return {"moves_per_second": rate, "mean_enemies": sum(populations) / len(populations)}
