"""A whole board as dots. Only the pieces that have landed since the last picture are drawn again."""

import math
from itertools import repeat, takewhile

from pygame import Surface

from ....games.frenzy.messages import FrenzySnapshot
from ...kit.widgets import Position

FLOOR = "#0d1126"


class Dots:
    def __init__(self, size: int, colour: str) -> None:
        self._size = size
        self._colour = colour
        self._begin(1)

    def _begin(self, span: int) -> None:
        self._picture = Surface((span, span))
        #: A dot's side, and where each column or row begins.
        self.side = max(2 if span > self._size else 1, span // self._size - 1)
        self.pixels = [index * span // self._size for index in range(self._size)]
        self._dot = Surface((self.side, self.side))
        self._blank = Surface((self.side, self.side))
        self._dot.fill(self._colour)
        self._blank.fill(FLOOR)
        self._places: dict[str, Position] = {}
        self._drawn_at = math.inf

    def picture(self, snapshot: FrenzySnapshot, span: int) -> Surface:
        if span != self._picture.width:
            self._begin(span)
        since = self._drawn_at
        places = self._places
        landed = list(takewhile(lambda piece: piece.since >= since, reversed(snapshot.pieces)))
        gone = [meal.victim for meal in takewhile(lambda meal: meal.at >= since, reversed(snapshot.meals))]
        stale = [places.pop(name) for name in (*gone, *(piece.name for piece in landed)) if name in places]
        if snapshot.at < since or len(places) + len(landed) != len(snapshot.pieces):  # rewound, or a crash
            self._picture.fill(FLOOR)
            places.clear()
            landed = list(snapshot.pieces)
            stale = []
        pixels = self.pixels
        fresh = {piece.name: (pixels[piece.cell[0]], pixels[piece.cell[1]]) for piece in landed}
        places.update(fresh)
        self._picture.fblits(zip(repeat(self._blank), stale))
        self._picture.fblits(zip(repeat(self._dot), fresh.values()))
        self._drawn_at = snapshot.at
        return self._picture
