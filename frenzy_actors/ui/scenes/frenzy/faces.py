"""The faces and labels of Frenzy's pieces. Each looks where it is going, and shows what it thinks of its neighbours."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from pygame import Rect, Surface

from ....games.frenzy.rules import STEPS, Direction, Piece, distance, neighbour
from ...kit import theme
from ...kit.canvas import lettering, shape

Mood = Literal["calm", "fierce", "afraid", "pleased", "asleep", "eaten"]
Place = Literal["tag", "chin", "body"]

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
#: The middle and the width of a label in each place. A tag is off to one side, where no mark passes for a nose.
_PLACES: dict[Place, tuple[int, int, int]] = {"tag": (70, 73, 35), "chin": (50, 67, 37), "body": (50, 50, 55)}
_TAG = f'<rect x="47" y="50" width="46" height="46" rx="12" fill="#ffffff" stroke="{theme.INK}" stroke-width="3"/>'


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


@lru_cache(maxsize=512)
def label(text: str, side: int, place: Place) -> Surface:
    """To lay over a body of this size."""
    picture = shape(_TAG if place == "tag" else "", (side, side)).copy()
    x, y, width = (round(side * each / 100) for each in _PLACES[place])
    room = Rect(0, 0, width, width).move_to(center=(x, y))
    size = round(width * 1.2)
    ink = lettering(text, size, theme.INK).get_bounding_rect()
    # A small mark is enlarged, but keeps its height on the line, which is all that tells ' from , and - from _.
    drop = ink.centery - 0.58 * size if ink.height < 0.6 * width and not text.isalnum() else 0
    fills = width / max(1, *ink.size)
    scale = 1 if text.isalnum() else min(1.5, max(1, 0.8 * fills))
    line = lettering(text, int(size * min(scale, fills)), theme.INK)
    ink = line.get_bounding_rect()
    picture.blit(line, ink.move_to(center=(x, y + round(drop))).clamp(room), ink)
    return picture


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
