"""A face for each actor, by its name, and the lab's small icons."""

import re
from zlib import crc32

from pygame import Surface

from ..kit import theme
from ..kit.canvas import art, shape
from ..scenes.color_wars.field import HUES, token
from ..scenes.frenzy.pieces import body
from ..scenes.kit.results import star

INK = "#43261a"

_FACES = {
    "chef": ("chef", "cook", "kitchen"),
    "basic-1": ("mouse", "pip"),
    "helmet-1": ("courier",),
    "ice": ("editor",),
    "sporty-1": ("squeak", "customer", "guest"),
    "single": ("waiter", "ann", "cat"),
    "double": ("bob", "coordinator"),
    "plate": ("plate",),
    "piggy": ("account",),
    "bank": ("bank",),
    "database": ("north", "south", "database"),
    "card": ("card",),
    "shop": ("shop",),
    "board": ("board", "screen"),
    "hole": ("spawner",),
    "vacuum": ("vacuum",),
    "cheese": ("tally",),
    "robot": ("main", "bot", "script", "view", "thread", "dice"),
}
_BY_NAME = {name: face for face, names in _FACES.items() for name in names}
_CATS = ("single", "double", "ice", "chef")
_MICE = ("basic-1", "helmet-1", "sporty-1")

_ICONS = {
    "timer": f'<circle cx="50" cy="50" r="43" fill="#ffffff" stroke="{INK}" stroke-width="10"/>'
    f'<path d="M50 26v26l18 10" fill="none" stroke="{INK}" stroke-width="10" stroke-linecap="round"/>',
    "lose": f'<circle cx="50" cy="50" r="45" fill="#d9483b" stroke="{INK}" stroke-width="7"/>'
    '<path d="M33 33 67 67M67 33 33 67" stroke="#ffffff" stroke-width="13" stroke-linecap="round"/>',
    "held": f'<path d="M31 46V32a19 19 0 0 1 38 0v14" fill="none" stroke="{INK}" stroke-width="11"/>'
    f'<rect x="16" y="44" width="68" height="50" rx="10" fill="{INK}"/>',
    "key": f'<circle cx="50" cy="50" r="45" fill="{theme.YELLOW}" stroke="{INK}" stroke-width="7"/>',
}


def icon(name: str, side: int) -> Surface:
    return shape(_ICONS[name], (side, side))


def stars(count: int, side: int) -> list[Surface]:
    return [star(number < count, side) for number in range(3)]


def portrait(name: str, side: int) -> Surface:
    last = name.rpartition("/")[2]
    kind = re.split(r"[-_#\d]", last.lower())[0]
    serial = int(digits[1]) - 1 if (digits := re.search(r"(\d{1,6})$", last)) else 0
    if kind in ("player", "enemy"):
        return body(None if kind == "player" else "stairs", side)
    for colour in HUES:
        if colour == kind:
            return token(colour, side)
    if kind in ("mouse", "cat"):
        faces = _MICE if kind == "mouse" else _CATS
        return art(faces[serial % len(faces)], (side, side))
    # Several of one kind share its face, and their names tell them apart.
    return art(_BY_NAME.get(kind) or _CATS[crc32(kind.encode(errors="replace")) % len(_CATS)], (side, side))
