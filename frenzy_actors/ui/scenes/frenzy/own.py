"""What the window shows of a user's own pieces: their names, and their faults."""

from collections.abc import Callable, Mapping

from pygame import Rect

from ....games.frenzy.game import Frenzy
from ....games.frenzy.messages import FrenzySnapshot, Mishap
from ....games.frenzy.rules import BOT
from ....games.kit.board import Cell
from ...kit import theme
from ..kit.scene import Frame

NAME_SECONDS = 1.0
FAULT_SECONDS = 3.0
#: With more pieces than this in view, names would hide the board.
MOST_NAMES = 20

_FAULTS = {"crash": ("Crashed", theme.RED), "late": ("Late", theme.ORANGE), "hang": ("Hung", theme.PINK)}


def draw_own(
    frame: Frame, game: Frenzy, snapshot: FrenzySnapshot, spots: Mapping[str, Rect], cell_rect: Callable[[Cell], Rect]
) -> None:
    """A piece bears its name as it appears. A fault stays with its piece, or where that was taken off."""
    if not game.has_foreign_actors:
        return
    canvas = frame.canvas
    fresh = {each.piece: each for each in snapshot.mishaps if frame.now - each.at < FAULT_SECONDS}
    for piece in snapshot.pieces if len(spots) <= MOST_NAMES and snapshot.death is None else ():
        is_new = piece.came is None and frame.now - piece.since < NAME_SECONDS
        if is_new and piece.name in spots and piece.name not in fresh and (kind := game.kind_of(piece)):
            canvas.tag(kind, spots[piece.name].midtop)
    for name, mishap in fresh.items():
        spot = spots.get(name) or cell_rect(mishap.cell)
        if spot.colliderect(canvas.area):
            colour = _FAULTS[mishap.kind][1]
            canvas.box(spot.inflate(canvas.px(4), canvas.px(4)), colour + "30", colour, radius=8)
            canvas.tag(_in_short(mishap), (spot.centerx, spot.top - canvas.px(4)), colour)


def lost_bot(snapshot: FrenzySnapshot) -> str | None:
    """Why the game ended, if it was because the user's bot was taken off."""
    if snapshot.death is None or snapshot.death.eater != BOT:
        return None
    last = [each for each in snapshot.mishaps if each.piece == snapshot.death.victim]
    return _in_short(last[-1]) if last else "Your bot was taken off"


def _in_short(mishap: Mishap) -> str:
    return f"{_FAULTS[mishap.kind][0]} at {mishap.text.partition(': ')[0]}"
