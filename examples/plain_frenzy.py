"""Frenzy in plain pykka, with a race: an enemy looks at a cell, and only then steps there."""

import random
import sys

import pykka

CELLS = 6


class Board(pykka.ThreadingActor):
    """A ring of cells. A piece that lands on another eats it."""

    def __init__(self, places: dict[str, int]) -> None:
        super().__init__()
        self.places = places

    def ahead(self, piece: str, step: int) -> tuple[int, str | None] | None:
        """The cell that a step leads to and who is there, or None if the piece has been eaten."""
        if piece not in self.places:
            return None
        cell = (self.places[piece] + step) % CELLS
        return cell, next((other for other, place in self.places.items() if place == cell), None)

    def land(self, piece: str, cell: int, meal: str | None) -> None:
        self.places.pop(meal or "", None)
        self.places[piece] = cell
        assert len(set(self.places.values())) == len(self.places), "two pieces share a cell"

    def move(self, piece: str, step: int) -> None:
        """The fix: look and step in one message."""
        if ahead := self.ahead(piece, step):
            self.land(piece, *ahead)


class Enemy(pykka.ThreadingActor):
    def walk(self, name: str, board: pykka.ActorProxy[Board], steps: list[int], careful: bool) -> None:
        for step in steps:
            if careful:
                board.move(name, step).get()
            elif ahead := board.ahead(name, step).get():
                board.land(name, *ahead).get()


def play(careful: bool = False) -> list[str]:
    places = {"ant": 0, "bee": 2, "cat": 4}
    board = Board.start(dict(places)).proxy()
    routes = {name: random.choices((-1, 1), k=2) for name in places}
    pykka.get_all([Enemy.start().proxy().walk(name, board, route, careful) for name, route in routes.items()])
    survivors = sorted(board.places.get())
    pykka.ActorRegistry.stop_all()
    return survivors


if __name__ == "__main__":
    print("Left on the board:", *play(careful="--careful" in sys.argv))
