"""Frenzy, on threads. You are the board, and each piece's thread.

Around you: the player and each enemy have a thread, which calls play() with that
piece's steps. A step is (across, down), to a neighbouring cell, and the grid wraps
round. A piece that steps onto another eats it. Tell the screen of each meal, and then
of the move. It judges them in the order in which it is told. The steps of a piece that
has been eaten never run out, and any piece may think for long before its next step.

The laws: no two pieces share a cell. Nobody is eaten twice, and an eaten piece neither
moves nor eats. An eaten piece's thread ends. Nobody waits for ever. Every other piece
makes all its steps, and no piece keeps the others from moving, even while it thinks.
"""

from collections.abc import Iterable
from typing import Any

Cell = tuple[int, int]


class Board:
    def __init__(self, size: Cell, cells: dict[str, Cell], screen: Any) -> None:
        self.size = size
        self.screen = screen
        # Where each living piece is, and who is on each cell.
        self.cells = dict(cells)
        self.grid = {cell: name for name, cell in cells.items()}

    def beside(self, cell: Cell, step: Cell) -> Cell:
        return (cell[0] + step[0]) % self.size[0], (cell[1] + step[1]) % self.size[1]

    def play(self, name: str, steps: Iterable[Cell]) -> None:
        for step in steps:
            here = self.cells.get(name)
            if here is None:
                return
            there = self.beside(here, step)
            prey = self.grid.get(there)
            if prey is not None:
                self.screen.ate(name, prey)
                del self.cells[prey]
            del self.grid[here]
            self.grid[there] = name
            self.cells[name] = there
            self.screen.moved(name, there)
