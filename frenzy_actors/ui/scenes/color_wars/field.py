"""Color Wars' field: grey lines, and colour flowing along them."""

import math
from collections.abc import Collection
from functools import lru_cache
from random import Random

from pygame import Color, Rect, Surface

from ....games.color_wars.messages import ColorWarsSnapshot, Prospect
from ....games.color_wars.rules import LINE, ROUND_SECONDS, Colour, line_cells, neighbours, stars
from ....games.kit.board import Cell
from ...kit import theme
from ...kit.canvas import Size, shape
from ..kit.scene import Frame
from ..kit.tiles import Tiles
from .backdrops import Backdrop, backdrop_of

HUES: dict[Colour, str] = {"orange": theme.ORANGE, "blue": theme.BLUE, "pink": theme.PINK}
#: About how many ornaments a ground with no lines on it would have.
ORNAMENTS = 130
LARGEST_CELL = 56
LEAST_TOKEN = 24
SHIMMER_SECONDS = 1.6

_MARKS: dict[Colour, str] = {
    "orange": '<circle cx="50" cy="50" r="19" fill="#7a3a00"/>',
    "blue": '<path d="M28 72 72 28" stroke="#0b3e78" stroke-width="14" stroke-linecap="round"/>',
    "pink": '<path d="M50 27v46M27 50h46" stroke="#7d1457" stroke-width="13" stroke-linecap="round"/>',
}
_HINTED = '<rect width="100" height="100" fill="#fff0a0"/><path d="M50 24 76 50 50 76 24 50z" fill="#b68a00"/>'
_STAR = "M0-36 10-11 37-9 16 8 23 35 0 20-23 35-16 8-37-9-10-11z"
#: For a start that wins one star, two and three: its colour, the stars' size, and their middles.
_WINS = (
    ("#2fa866", 0.75, ((50, 50),)),
    ("#8df5b8", 0.68, ((30, 32), (70, 68))),
    (theme.YELLOW, 0.62, ((50, 28), (26, 71), (74, 71))),
)


def swatch(colour: Colour, side: int) -> Surface:
    return shape(
        f'<rect width="100" height="100" fill="{HUES[colour]}"/><g opacity="0.55">{_MARKS[colour]}</g>',
        (side, side),
    )


def token(colour: Colour, side: int) -> Surface:
    """Where a colour starts."""
    disc = f'<circle cx="50" cy="50" r="44" fill="{HUES[colour]}" stroke="#ffffff" stroke-width="9"/>'
    return shape(disc + _MARKS[colour], (side, side))


@lru_cache(maxsize=4)
def lines_of(rows: tuple[str, ...]) -> Collection[Cell]:
    return dict.fromkeys(line_cells(rows))


@lru_cache(maxsize=3)
def _scenery(rows: tuple[str, ...], side: int, backdrop: Backdrop, size: Size, corner: Cell) -> Surface:
    """The ground and the grey lines, whose first cell is at `corner`."""
    picture = Surface(size)
    lines = lines_of(rows)
    random = Random(len(rows) + len(lines_of(rows)))
    picture.fill(backdrop.ground)
    left, top = corner
    taken = set(lines)
    for y in range(-(top // side), (size[1] - top) // side - 1):
        for x in range(-(left // side), (size[0] - left) // side - 1):
            block = {(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)}
            if taken.isdisjoint(block) and random.random() < min(0.25, ORNAMENTS * side**2 / math.prod(size)):
                taken |= block | {near for cell in block for near in neighbours(cell)}
                ornament = shape(random.choice(backdrop.ornaments), (min(2 * side, size[1] // 9),) * 2)
                picture.blit(ornament, ornament.get_rect(center=(left + (x + 1) * side, top + (y + 1) * side)))
    shadow = Color(backdrop.ground).lerp("#000000", 0.45)
    darker = Color(backdrop.lines).lerp(backdrop.ground, 0.1)
    for x, y in lines:
        picture.fill(shadow, (left + x * side, top + y * side + max(1, side // 6), side, side))
    for x, y in lines:
        picture.fill(backdrop.lines if (x + y) % 2 else darker, (left + x * side, top + y * side, side, side))
    return picture


def draw_field(
    frame: Frame, ground: Rect, tiles: Tiles, snapshot: ColorWarsSnapshot, least_token: int = LEAST_TOKEN
) -> None:
    canvas = frame.canvas
    side = tiles.side
    corner = (tiles.rect.left - ground.left, tiles.rect.top - ground.top)
    rows = snapshot.rows
    if snapshot.cut is not None:  # or every ornament would move at the cut
        x, y = snapshot.cut
        rows = (*rows[:y], rows[y][:x] + LINE + rows[y][x + 1 :], *rows[y + 1 :])
    canvas.surface.blit(_scenery(rows, side, backdrop := backdrop_of(snapshot.level), ground.size, corner), ground)
    if snapshot.cut is not None:
        canvas.surface.fill(backdrop.ground, tiles.cell_rect(snapshot.cut))
    for cell in snapshot.hint:
        canvas.put(shape(_HINTED, (side, side)), tiles.cell_rect(cell).center)
    mapped = snapshot.phase != "racing" and snapshot.phase != "won" and snapshot.prospects
    if mapped:
        _draw_map(frame, tiles, snapshot.prospects)
    flowed = frame.progress(snapshot.round_at, ROUND_SECONDS)
    fronts = {each.colour: each.cells for each in snapshot.fillings[-6:] if each.round == snapshot.round - 1}
    for filling in () if mapped else snapshot.fillings:
        picture = swatch(filling.colour, side)
        if filling.round < snapshot.round or flowed == 1 or not filling.round:
            canvas.surface.fblits([(picture, tiles.cell_rect(cell).topleft) for cell in filling.cells])
            continue
        for cell in filling.cells:  # the newest cells fill from the side that the colour came from
            for source in set(neighbours(cell)).intersection(fronts.get(filling.colour, ())):
                rect = tiles.cell_rect(cell)
                lag = round((1 - flowed) * side)
                with canvas.clipped(rect.move((source[0] - cell[0]) * lag, (source[1] - cell[1]) * lag)):
                    canvas.surface.blit(picture, rect)
    for colour in HUES:
        if (start := snapshot.start(colour)) is not None:
            canvas.put(token(colour, token_side(frame, tiles, least_token)), tiles.cell_rect(start).center)


def draw_shimmer(frame: Frame, tiles: Tiles, snapshot: ColorWarsSnapshot) -> None:
    """After a win, light runs out along orange's cells from its start, twice."""
    along = frame.progress(snapshot.round_at, SHIMMER_SECONDS)
    own = [each for each in snapshot.fillings if each.colour == "orange"]
    for filling in own[1:] if 0 < along < 1 else ():
        glow = 1 - 4 * abs(filling.round / len(own) - (along * 2 % 1 * 1.5 - 0.25))
        for cell in filling.cells if glow > 0 else ():
            frame.canvas.wash(tiles.cell_rect(cell), f"#fff6c8{30 * math.ceil(7 * glow):02x}")


def token_side(frame: Frame, tiles: Tiles, least: int = LEAST_TOKEN) -> int:
    return max(round(tiles.side * 1.15), frame.canvas.px(least))


def _winning_start(earned: int, side: int) -> Surface:
    colour, scale, middles = _WINS[earned - 1]
    marks = (f'<path d="{_STAR}" transform="translate({x} {y}) scale({scale})" fill="#12331f"/>' for x, y in middles)
    tile = f'<rect width="100" height="100" fill="{colour}" stroke="#12331f" stroke-width="6"/>'
    return shape(tile + "".join(marks), (side, side))


def _draw_map(frame: Frame, tiles: Tiles, prospects: tuple[Prospect, ...]) -> None:
    most = max(each.cells for each in prospects)
    best = max((each.cells for each in prospects if each.wins), default=0)
    for each in prospects:
        rect: Rect = tiles.cell_rect(each.cell)
        if each.wins:
            frame.canvas.surface.blit(_winning_start(stars(each.cells, best), tiles.side), rect)
        else:
            frame.canvas.surface.fill(Color("#343050").lerp("#c8a8b0", each.cells / most), rect)
