"""The faces of Frenzy's pieces. Each looks where it is going, and shows what it thinks of its neighbours."""

from collections.abc import Iterable
from typing import Literal

from pygame import Surface

from ....games.frenzy.rules import STEPS, Direction, Piece, distance, neighbour
from ...kit import theme
from ...kit.canvas import shape

Mood = Literal["calm", "fierce", "afraid", "pleased", "asleep", "eaten"]

_EYES = (36.5, 63.5)
_HEIGHT = 32
_STROKE = f'fill="none" stroke="{theme.INK}" stroke-width="6" stroke-linecap="round"'
#: For the moods with no open eye: one eye's path, from its middle.
_CLOSED: dict[Mood, str] = {
    "pleased": "m-9 5q9-16 18 0",
    "asleep": "m-9 0q9 10 18 0",
    "eaten": "m-7-7 14 14m0-14-14 14",
}
_BROWS: dict[Mood, str] = {
    "fierce": f'<path d="M24 16 47 27M76 16 53 27" {_STROKE}/>',
    "afraid": '<path d="M88 2c-12 16-12 26 0 26s12-10 0-26z" fill="#bfeaff" stroke="#2b6f9e" stroke-width="3"/>',
}


def face(mood: Mood, looking: Direction | None, side: int) -> Surface:
    if mood in _CLOSED:
        return shape("".join(f'<path d="M{x} {_HEIGHT}{_CLOSED[mood]}" {_STROKE}/>' for x in _EYES), (side, side))
    across, down = STEPS[looking] if looking else (0, 0)
    white = 14.5 if mood == "afraid" else 11.5
    pupil = 4 if mood == "afraid" else 6.2
    eyes = (
        f'<circle cx="{x}" cy="{_HEIGHT}" r="{white}" fill="#ffffff" stroke="{theme.INK}" stroke-width="2.5"/>'
        f'<circle cx="{x + 5 * across}" cy="{_HEIGHT + 5 * down}" r="{pupil}" fill="{theme.INK}"/>'
        for x in _EYES
    )
    return shape("".join(eyes) + _BROWS.get(mood, ""), (side, side))


def moods(pieces: Iterable[Piece], size: int) -> dict[str, Mood]:
    """Of those that are not calm. A piece is fierce if its next step is a meal, and afraid if it may be one."""
    standing = {piece.cell: piece for piece in pieces}
    player = next((piece for piece in standing.values() if piece.motion is None), None)
    felt: dict[str, Mood] = {}
    for piece in standing.values():
        prey = piece.next and standing.get(neighbour(piece.cell, piece.next, size))
        if prey:
            felt[piece.name] = "fierce"
            felt.setdefault(prey.name, "afraid")
        elif player is not None and piece is not player and distance(piece.cell, player.cell, size) <= 2:
            felt.setdefault(piece.name, "fierce" if piece.motion in ("hunter", "charger") else "afraid")
    return felt
