"""No actors: one thread an enemy, and one lock around the board."""

import threading

from .walk import Cell, free_cell, observe, stairs


class Board:
    def __init__(self, size: int) -> None:
        self.size = size
        self.lock = threading.Lock()
        self.go = threading.Event()
        self.occupants: dict[Cell, object] = {}
        self.moves = 0

    @property
    def population(self) -> int:
        with self.lock:
            return len(self.occupants)

    def spawn(self) -> None:
        cell, enemy = free_cell(self.size, self.occupants), object()
        self.occupants[cell] = enemy
        threading.Thread(target=self.walk, args=(enemy, cell), daemon=True).start()

    def walk(self, enemy: object, cell: Cell) -> None:
        self.go.wait()
        for across, down in stairs():
            with self.lock:
                if self.occupants.get(cell) is not enemy:
                    return
                del self.occupants[cell]
                cell = ((cell[0] + across) % self.size, (cell[1] + down) % self.size)
                ate = cell in self.occupants
                self.occupants[cell] = enemy
                self.moves += 1
                if ate:
                    self.spawn()


def run(enemies: int, size: int, seconds: float) -> dict[str, float]:
    board = Board(size)
    for _ in range(enemies):
        board.spawn()
    with board.lock:  # or the first to wake would run while the rest were still being woken
        board.go.set()
    observe(board, 1.0)
    return observe(board, seconds)
