"""Plain pykka: each enemy makes a blocking `ask` of the board for each move."""

import threading
from typing import Any

import pykka

from .walk import Cell, free_cell, observe, stairs


class Enemy(pykka.ThreadingActor):
    use_daemon_thread = True

    def __init__(self, board: pykka.ActorRef[Any], go: threading.Event) -> None:
        super().__init__()
        self.board, self.go = board, go

    def on_start(self) -> None:
        self.go.wait()
        for step in stairs():
            if not self.board.ask((self.actor_urn, step)):
                break
        self.stop()


class Board(pykka.ThreadingActor):
    use_daemon_thread = True

    def __init__(self, size: int, go: threading.Event, boards: list["Board"]) -> None:
        super().__init__()
        self.size, self.go = size, go
        self.cells: dict[str, Cell] = {}
        self.occupants: dict[Cell, str] = {}
        self.moves = 0
        boards.append(self)

    @property
    def population(self) -> int:
        return len(self.cells)

    def on_receive(self, message: Any) -> bool:
        if message == "spawn":
            self.spawn()
            return True
        enemy, (across, down) = message
        if enemy not in self.cells:
            return False
        column, row = self.cells[enemy]
        del self.occupants[column, row]
        cell = ((column + across) % self.size, (row + down) % self.size)
        victim = self.occupants.get(cell)
        self.cells[enemy], self.occupants[cell] = cell, enemy
        self.moves += 1
        if victim is not None:
            del self.cells[victim]
            self.spawn()
        return True

    def spawn(self) -> None:
        cell = free_cell(self.size, self.occupants)
        enemy = Enemy.start(self.actor_ref, self.go).actor_urn
        self.cells[enemy], self.occupants[cell] = cell, enemy


def run(enemies: int, size: int, seconds: float) -> dict[str, float]:
    go = threading.Event()
    boards: list[Board] = []
    board = Board.start(size, go, boards)
    for _ in range(enemies):
        board.ask("spawn")
    go.set()
    observe(boards[0], 1.0)  # let every thread wake before the count begins
    return observe(boards[0], seconds)
