"""The pieces that a camera has in view. An enemy's size, colour and number all show its worth."""

import math
from collections.abc import Callable, Mapping

from pygame import Rect

from ....games.frenzy.messages import FrenzySnapshot
from ....games.frenzy.rules import STEPS, Direction, Motion, Piece, neighbour
from ....games.frenzy.swarm import rules
from ....games.kit.board import PLAYER
from ...kit import theme
from ...kit.canvas import Canvas, Point, ease_out, lettering, shape
from ..kit.scene import Frame
from .camera import Camera
from .faces import Mood, face, moods
from .pieces import (
    BIRTH_SECONDS,
    GLIDE_SECONDS,
    GREEN,
    GULP_SECONDS,
    PAINTS,
    PLAYER_GLIDE_SECONDS,
    POP_SECONDS,
    arrow,
    body,
)

#: For each rank: its paint, and its side in cells.
RANK_PAINTS = (GREEN, PAINTS["dodger"], PAINTS["runner"], PAINTS["spiral"], PAINTS["charger"])
RANK_CELLS = (0.9, 1.08, 1.25, 1.48, 1.8)
PLAYER_CELLS = 1.2
#: Of all the board's latest meals, so many are looked at. More than this seldom fall within one pop.
MEALS_DRAWN = 100

_CROWN = (
    '<path d="M14 78 8 26l24 20 18-32 18 32 24-20-6 52z" '
    f'fill="{theme.YELLOW}" stroke="#b67c00" stroke-width="7" stroke-linejoin="round"/>'
)


def hue(worth: int) -> str:
    return RANK_PAINTS[rules.rank(worth)][1]


def draw_enemy(
    canvas: Canvas, at: Point, side: int, motion: Motion, worth: int, mood: Mood, looking: Direction | None
) -> None:
    x, y = at
    wide = round(side * 1.16) if motion == "runner" else side  # or a diamond's corners leave no room for the number
    canvas.put(body(motion, wide, RANK_PAINTS[rules.rank(worth)]), at)
    canvas.put(face(mood, looking, side), (x, y + (0.1 * side if worth == 1 else 0)))
    if worth > 1:
        share = min(0.42, 0.14 + 0.44 / len(str(worth)))
        canvas.put(lettering(str(worth), round(side * share), theme.INK), (x, y + 0.16 * side))
    if worth >= rules.GIANT:
        canvas.put(shape(_CROWN, (round(side * 0.42),) * 2), (x, y - 0.45 * side))


def draw_crowd(
    frame: Frame,
    camera: Camera,
    snapshot: FrenzySnapshot,
    worths: Mapping[str, int],
    mood_of: Callable[[Piece], Mood | None] = lambda piece: None,
) -> None:
    """Clip it to the camera's `rect`. The small go over the large, and the marks of the next steps over all."""
    canvas = frame.canvas
    pieces = camera.visible(snapshot.pieces)
    pieces.sort(key=lambda piece: (piece.name == PLAYER, -worths.get(piece.name, 1), piece.name))
    felt = moods(pieces, camera.size)
    meals = [meal for meal in snapshot.meals[-MEALS_DRAWN:] if frame.progress(meal.at, POP_SECONDS) < 1]
    gulps = {meal.eater: frame.progress(meal.at, GULP_SECONDS) for meal in meals}
    aims = {piece.name: neighbour(piece.cell, piece.next, camera.size) for piece in pieces if piece.next}
    taken = {piece.cell for piece in pieces if piece.name != PLAYER}
    for cell in aims.values():
        canvas.wash(camera.cell_rect(cell), theme.RED + "48")
    arrows = []
    for piece in pieces:
        worth = worths.get(piece.name, 1)
        gulp = gulps.get(piece.name, 1.0)
        cells = PLAYER_CELLS if piece.motion is None else RANK_CELLS[rules.rank(worth)]
        swell = 1 + 0.3 * math.sin(math.pi * gulp**0.6)
        if piece.came is None:
            swell *= 0.2 + 0.8 * ease_out(frame.progress(piece.since, BIRTH_SECONDS))
        side = round(camera.side * cells * round(swell * 7) / 7)  # in steps, so that few sizes are drawn
        x, y = _place(frame, camera, piece, snapshot.interval_ms / 1000)
        mood = mood_of(piece) or ("pleased" if gulp < 1 else felt.get(piece.name, "calm"))
        if piece.motion is None:
            threatened = piece.cell in aims.values()  # its own red cell is hidden under it
            camera.ring(canvas, (x, y), 1.6, theme.RED if threatened else theme.YELLOW, 1 if threatened else 0.4)
            canvas.put(body(None, side), (x, y))
            canvas.put(face(mood, piece.came, side), (x, y))
            canvas.put(lettering(piece.label, round(side * 0.44), theme.INK), (x, y + 0.17 * side))
        else:
            draw_enemy(canvas, (x, y), side, piece.motion, worth, mood, piece.next)
        if piece.next is not None and aims[piece.name] not in taken:  # where it would hide a number
            across, down = STEPS[piece.next]
            reach = camera.side * min(0.9, 0.14 + cells / 2)
            arrows.append((arrow(piece.next, camera.side), (x + across * reach, y + down * reach)))
        if spot := Rect(x - camera.side // 2, y - camera.side // 2, camera.side, camera.side).clip(camera.rect):
            camera.spots[piece.name] = spot
    for picture, at in arrows:
        canvas.put(picture, at)
    for meal in meals:
        if meal.eater != PLAYER and meal.eater in camera.spots:
            camera.pop(canvas, meal.cell, hue(worths.get(meal.eater, 1)), frame.progress(meal.at, POP_SECONDS))


def _place(frame: Frame, camera: Camera, piece: Piece, pace: float) -> Point:
    x, y = camera.cell_rect(piece.cell).center
    if piece.came is None or not pace:
        return x, y
    seconds = PLAYER_GLIDE_SECONDS if piece.motion is None else min(pace, GLIDE_SECONDS)
    behind = camera.side * (1 - ease_out(frame.progress(piece.since, seconds)))
    across, down = STEPS[piece.came]
    return x - across * behind, y - down * behind
