"""The kitchen of Cats vs. Mice, and everything on its floor."""

import math
from functools import lru_cache

from pygame import Rect, Surface

from ...games.cats_vs_mice import rules
from ...games.cats_vs_mice.messages import CatsSnapshot, CatState, Flourish, MouseState
from ...games.cats_vs_mice.rules import COLUMNS, ROWS, TILE
from .. import theme
from ..canvas import art, ease_out, lettering, shape
from ..scene import Frame
from ..tiles import Tiles

#: The room around the floor, in tiles.
LEFT, RIGHT, TOP = 1.75, 1.0, 0.69
ACT_SECONDS, FLOURISH_SECONDS = 0.35, 0.55

_BURST = '<path d="M50 4 59 34 88 20 70 46 97 60 66 63 72 95 50 71 27 94 34 63 3 59 31 46 13 19 41 34z" fill="{}"/>'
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


class Kitchen:
    def __init__(self, space: Rect) -> None:
        side = self.side = max(8, int(min(space.width / (LEFT + COLUMNS + RIGHT), space.height / (TOP + ROWS))))
        self.rect = Rect(0, 0, round(LEFT * side) + round((COLUMNS + RIGHT) * side), round(TOP * side) + ROWS * side)
        self.rect.center = space.center
        floor = Rect(
            self.rect.left + round(LEFT * side),
            self.rect.top + round(TOP * side),
            COLUMNS * side,
            ROWS * side,
        )
        self.tiles = Tiles(floor, COLUMNS, ROWS)
        self.spots: dict[str, Rect] = {}

    def draw(self, frame: Frame, snapshot: CatsSnapshot) -> None:
        canvas = frame.canvas
        canvas.surface.blit(_backdrop(self.side), self.rect)
        # Pieces are drawn on their way from where the last beat found them to where it left them.
        along = frame.progress(snapshot.beat_at, rules.BEAT_SECONDS / (2 if snapshot.double_speed else 1))
        clock = 0.0 if frame.reduced_motion else (snapshot.beat + along) * rules.BEAT_SECONDS
        with canvas.clipped(self.rect):
            for cat in snapshot.cats:
                self._draw_cat(frame, cat, clock)
            for mouse in sorted(snapshot.mice, key=lambda mouse: (mouse.rows[0], -mouse.length)):
                self._draw_mouse(frame, mouse, along)
            for vacuum in snapshot.vacuums:
                x = 0 if vacuum.x is None else vacuum.was + (vacuum.x - vacuum.was) * along
                shake = 0 if vacuum.x is None else math.sin(clock * 40) * 0.015
                where = self._at(x, vacuum.row + 0.55 + shake)
                self.spots[vacuum.name] = canvas.put(self._sprite("vacuum", 0.72), where, "midright")
            for shot in snapshot.shots:
                x = shot.was + (shot.x - shot.was) * along
                hop = 0 if frame.reduced_motion else abs(math.sin(x / TILE * math.pi)) * 0.08
                canvas.put(self._sprite(shot.kind, 0.3), self._at(x, shot.row + 0.62 - hop))
            for cell, amount in snapshot.piles:
                self._draw_pile(frame, self.tiles.cell_rect(cell), amount, clock)
            for flourish in snapshot.flourishes:
                if (done := frame.progress(flourish.at, FLOURISH_SECONDS)) < 1:
                    self._draw_flourish(frame, flourish, done)

    def _at(self, x: float, row: float) -> tuple[float, float]:
        return self.tiles.rect.left + x * self.side / TILE, self.tiles.rect.top + row * self.side

    def _sprite(self, name: str, tiles: float) -> Surface:
        side = round(self.side * tiles)
        return art(name, (side, side))

    def _draw_cat(self, frame: Frame, cat: CatState, clock: float) -> None:
        canvas, tile = frame.canvas, self.tiles.cell_rect(cat.cell)
        acting = frame.progress(cat.acted_at, ACT_SECONDS) < 1
        drop = (1 - ease_out(frame.progress(cat.placed_at, 0.2))) * 0.35
        breath = math.sin(clock * 2.2 + cat.cell[0] + 2 * cat.cell[1]) * 0.012
        at = (tile.centerx, tile.centery - (drop + breath) * self.side)
        sprite = self._sprite(cat.kind + "-act" * acting, 0.96)
        canvas.put(sprite, at, alpha=0.3 + 0.7 * cat.hp / rules.CAT_HP)
        self.spots[cat.name] = tile.inflate(-self.side // 3, -self.side // 6)
        if rules.CATS[cat.kind].behaviour == "pounce":
            for rise in (clock / 2 % 1, (clock / 2 + 0.5) % 1):
                where = (
                    tile.left + (0.66 + 0.2 * rise) * self.side,
                    tile.top + (0.4 - 0.35 * rise) * self.side,
                )
                canvas.put(self._sprite("zzz", 0.22), where, alpha=1 - rise**3)

    def _draw_mouse(self, frame: Frame, mouse: MouseState, along: float) -> None:
        canvas, kind = frame.canvas, rules.MICE[mouse.kind]
        x = mouse.was + (mouse.x - mouse.was) * along
        own = int(mouse.name.rpartition("-")[2])  # so that a pack neither hides itself nor walks in step
        stride = 1 if frame.reduced_motion else 1 + int(x / (40 if kind.spread else 45) + own) % 2
        pose = "bite" if frame.progress(mouse.bit_at, ACT_SECONDS) < 1 else stride
        size = 2.1 if kind.spread else 0.78
        left, middle = self._at(x, mouse.rows[0] + 0.5 + (0 if kind.spread else (own * 2 % 5 - 2) * 0.06))
        picture = self._sprite(f"{mouse.kind}-{pose}", size)
        alpha = 0.5 + 0.5 * mouse.hp / kind.hp
        spot = self.spots[mouse.name] = canvas.put(picture, (left - 0.04 * picture.width, middle), "midleft", alpha)
        if mouse.speed < kind.speed:
            canvas.put(self._sprite("frost", size * 0.85), spot.center)

    def _draw_pile(self, frame: Frame, tile: Rect, amount: int, clock: float) -> None:
        canvas, side = frame.canvas, self.side
        x, y = tile.right - 0.27 * side, tile.bottom - (0.25 + 0.025 * math.sin(clock * 4)) * side
        canvas.put(
            shape('<circle cx="50" cy="50" r="50" fill="#ffffff" fill-opacity="0.6"/>', (side * 6 // 10,) * 2),
            (x, y),
        )
        for layer in range(min(3, amount // rules.CHEESE_DROP)):
            canvas.put(self._sprite("cheese", 0.48), (x - layer * 0.04 * side, y - layer * 0.13 * side))
        if amount > rules.CHEESE_DROP:
            canvas.put(lettering(str(amount), side // 6, theme.INK), (x, y + 0.05 * side))

    def _draw_flourish(self, frame: Frame, flourish: Flourish, done: float) -> None:
        canvas, kind = frame.canvas, flourish.kind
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
            y -= (0.3 + 0.5 * ease_out(done)) * self.side
            canvas.put(self._sprite("cheese", 0.36), (x - 0.25 * self.side, y), alpha=2 - 2 * done)
            canvas.put(lettering(f"+{flourish.amount}", self.side // 4, "#6b3d00"), (x, y), "midleft", 2 - 2 * done)
        elif kind not in _BURSTS:
            size = (0.3 if kind in ("bite", "placed") else 0.55) + 0.35 * grown
            low = 0.3 * self.side * (kind == "placed")
            canvas.put(self._sprite("smoke", size), (x, y + low - 0.15 * self.side * done), alpha=1 - done)
