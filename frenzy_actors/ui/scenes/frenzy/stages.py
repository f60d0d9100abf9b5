"""How Waves builds: each wave brings a brighter board and more of the band, and a combo lights both up.

With reduced motion the colours and the light still build, but nothing drifts, spreads or runs.
"""

from functools import lru_cache

import pygame
from pygame import Color, Rect, Surface

from ....games.frenzy.waves.messages import WavesSnapshot
from ....games.frenzy.waves.rules import HIGHEST_COMBO
from ....games.kit.board import PLAYER
from ...audio.music import Layers
from ...kit import theme
from ...kit.canvas import Canvas, ease_out, shape
from ..kit.scene import Frame
from .pickups import HUES
from .pieces import Floor, GridPicture

#: The cells and the light of each wave. No floor is red, which is for the cells that an enemy is about to take.
STAGES = (
    ("#222a4e", "#4d68d8"),
    ("#173352", "#2f9bea"),
    ("#123a40", "#22c9c0"),
    ("#173822", "#4fdc6b"),
    ("#2d3319", "#c2dc3a"),
    ("#1d2360", "#6f86ff"),
    ("#2b1c58", "#a674ff"),
    ("#281538", "#e85cff"),
    ("#211d22", "#ff9a2e"),
    ("#131318", "#ffe27d"),
)
#: The wave in which each layer of the music comes in.
ENTRANCES = {"kick": 2, "hat": 3, "snare": 5, "drive": 7}
SPREAD_SECONDS = 0.8
#: A combo's light goes out over its last moments.
FADE_SECONDS = 0.5


def _stage(wave: int) -> tuple[str, str, float]:
    """Its cells, its light, and how far the game has built, from 0 to 1. After the last, the last five come round."""
    index = max(0, wave - 1)
    cells, light = STAGES[index if index < len(STAGES) else index % 5 - 5]
    return cells, light, min(1.0, index / (len(STAGES) - 1))


def floor_of(wave: int) -> Floor:
    cells, light, built = _stage(wave)
    lines = Color(cells).lerp(light, 0.08 + 0.3 * built) if built else Color(Floor.lines)
    return Floor(cells, f"#{lines.r:02x}{lines.g:02x}{lines.b:02x}", 0.1 * built)


def combo_hue(combo: int) -> str:
    return theme.PINK if combo == HIGHEST_COMBO else theme.ORANGE


def _heat(snapshot: WavesSnapshot, clock: float, *, fades: bool = True) -> float:
    """From 0 with no combo to 1 at the highest."""
    left = snapshot.combo_ends - clock
    if left <= 0 or snapshot.combo < 2 or snapshot.death is not None:
        return 0.0
    return (snapshot.combo - 1) / (HIGHEST_COMBO - 1) * (min(1.0, left / FADE_SECONDS) if fades else 1.0)


def music_layers(snapshot: WavesSnapshot) -> Layers:
    heat = _heat(snapshot, snapshot.clock)
    band = {layer: 1.0 for layer, wave in ENTRANCES.items() if snapshot.wave >= wave}
    return {**band, "arpeggio": min(1.0, 2 * heat), "chime": max(0.0, 2 * heat - 1)}


@lru_cache(maxsize=1)
def _sky(size: tuple[int, int], wave: int) -> Surface:
    _, light, built = _stage(wave)
    sky = Surface(size)
    for y in range(size[1]):
        sky.fill(Color(theme.BACKGROUND).lerp(light, 0.3 * built * (y / size[1]) ** 2), (0, y, size[0], 1))
    return sky


def draw_sky(frame: Frame, snapshot: WavesSnapshot, clock: float) -> None:
    """A glow behind everything, and sparks that rise from it."""
    canvas = frame.canvas
    area = canvas.area
    _, light, built = _stage(snapshot.wave)
    if not built:
        return
    canvas.surface.blit(_sky(area.size, snapshot.wave), area)
    for index in range(0 if frame.reduced_motion else round(150 * built)):
        # Multiples of an irrational number spread evenly, with no pattern to see.
        up = (index * 0.7549 + clock * (0.05 + 0.02 * (index % 7))) % 1
        at = (area.left + area.width * (index * 0.618034 % 1), area.bottom - area.height * up)
        canvas.put(_glow(light, canvas.px(7 + index % 3 * 3)), at, alpha=1 - up)


def draw_stage(frame: Frame, grid: GridPicture, snapshot: WavesSnapshot, clock: float) -> None:
    """The floor, which spreads from the middle over that of the wave before, and the light of the combo."""
    canvas = frame.canvas
    wave = snapshot.wave
    rim = HUES["freeze"] if snapshot.thaws is not None else _stage(wave)[1]
    spread = 1.0 if frame.reduced_motion or snapshot.death else ease_out((clock - snapshot.wave_began) / SPREAD_SECONDS)
    if spread < 1:
        grid.draw_floor(canvas, rim, floor_of(wave - 1))
    with canvas.clipped(grid.rect.scale_by(spread) if spread < 1 else canvas.area):
        grid.draw_floor(canvas, rim, floor_of(wave))
    if not (heat := _heat(snapshot, clock, fades=not frame.reduced_motion)):
        return
    with canvas.clipped(grid.rect):
        for piece in (each for each in snapshot.pieces if each.name == PLAYER):
            glow = _glow(theme.YELLOW, round(grid.side * (2 + snapshot.combo / 3)))
            canvas.put(glow, grid.cell_rect(piece.cell).center, alpha=0.36 * heat**0.5)
    _draw_rim(canvas, grid.rect, combo_hue(snapshot.combo) if snapshot.thaws is None else rim, heat)
    for index in range(0 if frame.reduced_motion else 2 * snapshot.combo):
        spot = _round(grid.rect.inflate(canvas.px(6), canvas.px(6)), index * 0.618034 + clock * 0.22)
        canvas.put(_glow(theme.YELLOW, canvas.px(15)), spot, alpha=min(1.0, 3 * heat))


def _glow(colour: str, side: int) -> Surface:
    return shape(
        '<radialGradient id="g" cx="50" cy="50" r="50" gradientUnits="userSpaceOnUse">'
        f'<stop offset="0.15" stop-color="{colour}"/><stop offset="1" stop-color="{colour}" stop-opacity="0"/>'
        '</radialGradient><circle cx="50" cy="50" r="50" fill="url(#g)"/>',
        (side, side),
    )


def _draw_rim(canvas: Canvas, rect: Rect, hue: str, heat: float) -> None:
    """Outside the cells, so that it is never taken for a threat."""
    for width, strength in ((11, 0.2), (8, 0.45), (5, 1.0)):
        reach = canvas.px(width * (0.6 + 0.4 * heat))
        colour = Color(theme.BACKGROUND).lerp(hue, strength * (0.5 + 0.5 * heat))
        pygame.draw.rect(canvas.surface, colour, rect.inflate(2 * reach, 2 * reach), reach, reach)


def _round(rect: Rect, along: float) -> tuple[float, float]:
    """The point this many laps around a rectangle."""
    corners = (rect.topleft, rect.topright, rect.bottomright, rect.bottomleft, rect.topleft)
    side, share = divmod(4 * along % 4, 1)
    x, y = pygame.Vector2(corners[int(side)]).lerp(corners[int(side) + 1], share)
    return x, y
