"""The kitchen of Cats vs. Mice, and everything on its floor."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter

from pygame import BLEND_RGBA_MULT, RLEACCEL, Rect, Surface

from ....games.cats_vs_mice import rules
from ....games.cats_vs_mice.messages import CatsSnapshot, CatState, Flourish, MouseState, ShotState
from ....games.cats_vs_mice.rules import COLUMNS, ROWS, TILE
from ....games.kit.board import Cell
from ...kit import theme
from ...kit.canvas import art, ease_out, lettering, shape
from ..kit.scene import Frame
from ..kit.tiles import Tiles

#: The room around the floor, in tiles.
LEFT = 1.75
RIGHT = 1.0
TOP = 0.69
ACT_SECONDS = 0.35
DROP_SECONDS = 0.2
FLOURISH_SECONDS = 0.55
FLINCH_SECONDS = 0.18
#: Mice whose noses are within this of the first one's hide each other, and are counted as a pack.
PACK_LENGTH = TILE // 2
STRIDE = TILE / 27
#: Opacity comes in twentieths.
OPAQUE = 20

Blit = tuple[Surface, tuple[float, float]]

_BURST = '<path d="M50 4 59 34 88 20 70 46 97 60 66 63 72 95 50 71 27 94 34 63 3 59 31 46 13 19 41 34z" fill="{}"/>'
#: The tile that is pointed at. It has no tint, since a pale cat is a hurt one.
_CORNERS = "".join(
    f'<path d="M5 24V5h19M76 5h19v19M95 76v19H76M24 95H5V76" fill="none" stroke="{colour}" stroke-width="{width}" '
    'stroke-linecap="round" stroke-linejoin="round"/>'
    for colour, width in (("#ffffff", 9), ("#1f6fd6", 5))
)
_BURSTS = {"yarn": "#ff5a5a", "snowball": "#8fd8ff", "pounce": theme.YELLOW}


@lru_cache(maxsize=2)
def _backdrop(side: int) -> Surface:
    left, top = round(LEFT * side), round(TOP * side)
    picture = Surface((left + round((COLUMNS + RIGHT) * side), top + ROWS * side))
    picture.fill("#c99a66")
    for row in range(ROWS):
        y = top + row * side
        picture.fill("#d8b183" if row % 2 else "#d1a876", (0, y, left, side))
        for column in range(COLUMNS):
            picture.fill("#ecd0a0" if (row + column) % 2 else "#f8e8c8", (left + column * side, y, side, side))
        picture.fill("#b07a48" if row % 2 else "#a87242", (left + COLUMNS * side, y, side * 2, side))
        picture.blit(art("hole", (side, side)), (left + COLUMNS * side, y))
    wall = art("wall", (picture.width + side, side))
    picture.blit(wall, (0, top - wall.height))
    picture.blit(art("feast", (side, ROWS * side)), (0, top))
    return picture


@lru_cache(maxsize=512)
def _faded(name: str, side: int, opacity: int) -> Surface:
    picture = art(name, (side, side)).copy()
    picture.fill((255, 255, 255, 255 * opacity // OPAQUE), special_flags=BLEND_RGBA_MULT)
    picture.set_alpha(255, RLEACCEL)  # skips the clear parts, and copies the solid ones
    return picture


def packs(mice: Iterable[MouseState]) -> list[list[MouseState]]:
    """Groups of two or more, each with its leader first. A boss is in none."""
    groups: list[list[MouseState]] = []
    for mouse in sorted((each for each in mice if len(each.rows) == 1), key=attrgetter("rows", "x")):
        if groups and groups[-1][0].rows == mouse.rows and mouse.x - groups[-1][0].x <= PACK_LENGTH:
            groups[-1].append(mouse)
        else:
            groups.append([mouse])
    return [group for group in groups if len(group) > 1]


class Kitchen:
    def __init__(self, space: Rect) -> None:
        side = max(8, int(min(space.width / (LEFT + COLUMNS + RIGHT), space.height / (TOP + ROWS))))
        self.side = side
        self.rect = Rect(0, 0, round(LEFT * side) + round((COLUMNS + RIGHT) * side), round(TOP * side) + ROWS * side)
        self.rect.center = space.center
        floor = Rect(
            self.rect.left + round(LEFT * side),
            self.rect.top + round(TOP * side),
            COLUMNS * side,
            ROWS * side,
        )
        self.tiles = Tiles(floor, COLUMNS, ROWS)
        self.wall = Rect(self.rect.topleft, (self.rect.width, floor.top - self.rect.top))
        self.spots: dict[str, Rect] = {}

    def draw(self, frame: Frame, snapshot: CatsSnapshot, lit: Cell | None) -> None:
        canvas = frame.canvas
        self.spots = {}
        canvas.surface.blit(_backdrop(self.side), self.rect)
        # Pieces are drawn on their way from where the last beat found them to where it left them.
        along = frame.progress(snapshot.beat_at, rules.BEAT_SECONDS / (2 if snapshot.double_speed else 1))
        clock = 0.0 if frame.reduced_motion else (snapshot.beat + along) * rules.BEAT_SECONDS
        with canvas.clipped(self.rect):
            canvas.surface.fblits([*self._cats(frame, snapshot.cats, clock), *self._mice(frame, snapshot.mice, along)])
            for vacuum in snapshot.vacuums:
                x = 0 if vacuum.x is None else vacuum.was + (vacuum.x - vacuum.was) * along
                shake = 0 if vacuum.x is None else math.sin(clock * 40) * 0.015
                where = self._at(x, vacuum.row + 0.55 + shake)
                self.spots[vacuum.name] = canvas.put(self._sprite("vacuum", 0.72), where, "midright")
            canvas.surface.fblits(self._shots(frame, snapshot.shots, along))
            if lit is not None:
                canvas.put(shape(_CORNERS, (self.side, self.side)), self.tiles.cell_rect(lit).center)
            self._draw_gauges(frame, snapshot.mice)
            for cell, amount in snapshot.piles:
                self._draw_pile(frame, self.tiles.cell_rect(cell), amount, clock)
            for flourish in snapshot.flourishes:
                if (
                    frame.now - flourish.at < FLOURISH_SECONDS
                    and (done := frame.progress(flourish.at, FLOURISH_SECONDS)) < 1
                ):
                    self._draw_flourish(frame, flourish, done)
                    if flourish.kind in ("pounce", "vacuum"):
                        canvas.shake(self.rect, 5, 2 * done)

    def _at(self, x: float, row: float) -> tuple[float, float]:
        return self.tiles.rect.left + x * self.side / TILE, self.tiles.rect.top + row * self.side

    def _sprite(self, name: str, tiles: float) -> Surface:
        side = round(self.side * tiles)
        return art(name, (side, side))

    # There can be hundreds of these, so each only says what goes where, and one call draws them all.

    def _cats(self, frame: Frame, cats: Iterable[CatState], clock: float) -> Iterator[Blit]:
        side = self.side
        left, top = self.tiles.rect.topleft
        for cat in cats:
            column, row = cat.cell
            lift = math.sin(clock * 2.2 + column + 2 * row) * 0.012
            if frame.now - cat.placed_at < DROP_SECONDS:
                lift += (1 - ease_out(frame.progress(cat.placed_at, DROP_SECONDS))) * 0.35
            x, y = left + column * side, top + row * side
            pose = "-act" if frame.now - cat.acted_at < ACT_SECONDS else ""
            yield _faded(cat.kind + pose, side, 6 + 14 * cat.hp // rules.CAT_HP), (x, y - lift * side)
            self.spots[cat.name] = Rect(x + side // 6, y, side * 2 // 3, side)
            if rules.CATS[cat.kind].behaviour == "pounce":
                for rise in (clock / 2 % 1, (clock / 2 + 0.5) % 1):
                    letter = _faded("zzz", side // 5, round(OPAQUE * (1 - rise**3)))
                    yield letter, (x + (0.56 + 0.2 * rise) * side, y + (0.3 - 0.35 * rise) * side)

    def _mice(self, frame: Frame, mice: Iterable[MouseState], along: float) -> Iterator[Blit]:
        side = self.side
        left, top = self.tiles.rect.topleft
        walking = not frame.reduced_motion
        for mouse in sorted(mice, key=attrgetter("rows")):
            kind = rules.MICE[mouse.kind]
            x = mouse.was + (mouse.x - mouse.was) * along
            own = int(mouse.name.removeprefix("mouse-"))  # so that a pack neither hides itself nor walks in step
            stride = int(x / STRIDE + own) % 2 if walking else 0
            pose = "bite" if frame.now - mouse.bit_at < ACT_SECONDS else 1 + stride
            size = side * 21 // 10 if kind.spread else side * 78 // 100
            sway = 0.0 if kind.spread else (own * 2 % 5 - 2) * 0.06
            corner = (left + x * side / TILE - 0.04 * size, top + (mouse.rows[0] + 0.5 + sway) * side - size / 2)
            self.spots[mouse.name] = Rect(corner, (size, size))
            if 0 <= frame.now - mouse.hit_at < FLINCH_SECONDS:
                corner = (corner[0] + 0.09 * side * (1 - frame.progress(mouse.hit_at, FLINCH_SECONDS)), corner[1])
            yield _faded(f"{mouse.kind}-{pose}", size, 10 + 10 * mouse.hp // kind.hp), corner
            if mouse.speed < kind.speed:
                yield _faded("frost", size, OPAQUE), corner

    def _shots(self, frame: Frame, shots: Iterable[ShotState], along: float) -> Iterator[Blit]:
        size = self.side * 3 // 10
        hop = 0 if frame.reduced_motion else 0.08
        for shot in shots:
            x = shot.was + (shot.x - shot.was) * along
            left, top = self._at(x, shot.row + 0.76 - abs(math.sin(x / TILE * math.pi)) * hop)
            yield _faded(shot.kind, size, OPAQUE), (left - size / 2, top - size / 2)

    def _draw_gauges(self, frame: Frame, mice: Sequence[MouseState]) -> None:
        """A health bar for each boss, and on each pack how many it has."""
        canvas = frame.canvas
        side = self.side
        for mouse in sorted(mice, key=lambda mouse: -mouse.x):  # the leader's on top
            if (kind := rules.MICE[mouse.kind]).spread:
                bar = Rect(0, 0, side * 1.3, max(6, side // 7))
                bar.midtop = self.spots[mouse.name].midtop
                bar.clamp_ip(self.rect.inflate(-side // 8, -side // 8))
                canvas.box(bar.inflate(4, 4), theme.INK, radius=bar.height)
                canvas.bar(bar, mouse.hp / kind.hp, theme.RED if mouse.hp * 3 < kind.hp else theme.GREEN)
        for pack in packs(mice):
            nose = self.spots[pack[0].name]
            words = lettering(f"x{len(pack)}", side // 4, theme.TEXT)
            plate = words.get_rect().inflate(side // 7, 0)
            plate.midtop = (nose.left + side // 5, self.tiles.rect.top + pack[0].rows[0] * side)
            plate.clamp_ip(self.rect)
            canvas.box(plate, theme.INK, radius=7)
            canvas.put(words, plate.center)

    def _draw_pile(self, frame: Frame, tile: Rect, amount: int, clock: float) -> None:
        canvas = frame.canvas
        side = self.side
        x, y = tile.right - 0.27 * side, tile.bottom - (0.25 + 0.025 * math.sin(clock * 4)) * side
        canvas.put(
            shape('<circle cx="50" cy="50" r="50" fill="#ffffff" fill-opacity="0.6"/>', (side * 6 // 10,) * 2),
            (x, y),
        )
        for layer in range(min(3, amount // rules.CHEESE_DROP)):
            canvas.put(self._sprite("cheese", 0.48), (x - layer * 0.04 * side, y - layer * 0.13 * side))
        if amount > rules.CHEESE_DROP:
            canvas.tag(str(amount), (x, tile.bottom), theme.TEXT, 12)

    def _draw_flourish(self, frame: Frame, flourish: Flourish, done: float) -> None:
        canvas = frame.canvas
        kind = flourish.kind
        grown = round(ease_out(done) * 6) / 6  # in steps, so that few sizes are ever drawn
        x, y = self._at(flourish.x, flourish.row + 0.55)
        if kind in _BURSTS:
            side = round(self.side * (0.25 + 0.25 * grown) * (3.4 if kind == "pounce" else 1))
            canvas.put(
                shape(_BURST.format(_BURSTS[kind]), (side, side)),
                (x, y),
                alpha=1 - done * (1 if kind == "pounce" else 2),
            )
        if kind == "pounce":
            canvas.put(self._sprite("sleepy-act", 1.1), (x, y - 0.3 * self.side * grown), alpha=2 - 2 * done)
        elif kind == "collected":
            canvas.tag(f"+{flourish.amount}", (x, y - 0.3 * ease_out(done) * self.side), theme.YELLOW, theme.BODY)
        elif kind not in _BURSTS:
            size = (0.3 if kind in ("bite", "placed") else 0.55) + 0.35 * grown
            low = 0.3 * self.side if kind == "placed" else 0.0
            canvas.put(self._sprite("smoke", size), (x, y + low - 0.15 * self.side * done), alpha=1 - done)
