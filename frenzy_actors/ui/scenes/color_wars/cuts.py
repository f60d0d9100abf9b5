"""The window of Cuts: Color Wars', with scissors."""

from collections.abc import Iterator
from functools import partial

from pygame import Rect, Surface

from ....actors.messages import Message
from ....games.color_wars.messages import ColorWarsSnapshot, Cut
from ....games.kit.board import Cell
from ...audio.sounds import Sound
from ...kit import theme
from ...kit.canvas import ease_out, shape
from ..kit.scene import Frame
from .field import token_side
from .scene import ColorWarsScene

SNIP_SECONDS = 0.5

_BLADES = (
    '<path d="M37 60 68 20M63 60 32 20" stroke="{0}" stroke-width="8" stroke-linecap="round"/>'
    '<circle cx="33" cy="69" r="10" fill="none" stroke="{0}" stroke-width="6"/>'
    '<circle cx="67" cy="69" r="10" fill="none" stroke="{0}" stroke-width="6"/>'
)
_GAP = f'<path d="M28 28 72 72M72 28 28 72" stroke="{theme.RED}" stroke-width="13" stroke-linecap="round"/>'
_RING = f'<circle cx="50" cy="50" r="45" fill="none" stroke="{theme.TEXT}" stroke-width="6"/>'


def scissors(side: int) -> Surface:
    disc = f'<circle cx="50" cy="50" r="46" fill="{theme.TEXT}" stroke="{theme.RED}" stroke-width="7"/>'
    return shape(disc + _BLADES.format(theme.INK), (side, side))


class CutsScene(ColorWarsScene):
    hint = "Click a cell to cut it out, and then another to place orange."
    how_to_play = (
        "No start wins these boards as they stand. First cut one cell out of the lines, to send a rival the long "
        "way round or shut it in. Then place orange. Each cell goes to the nearest start, and orange needs "
        "strictly more cells than each rival."
    )
    keys = (
        ("Click, or arrows and Enter", "Cut a cell out, and then place orange"),
        ("X", "Switch between cutting and placing"),
        ("R", "Retry, which takes the cut back"),
        *ColorWarsScene.keys[-3:],
    )
    pad = "The cross picks a cell and A cuts or places; X switches, and Y is a hint"
    _wants_to_cut = True

    def sounds(self, before: ColorWarsSnapshot, after: ColorWarsSnapshot) -> Iterator[Sound]:
        yield from super().sounds(before, after)
        if after.cut is not None and before.cut is None:
            yield "snip"

    def _is_cutting(self, snapshot: ColorWarsSnapshot) -> bool:
        return self._wants_to_cut and snapshot.cut is None

    def _order(self, cell: Cell, snapshot: ColorWarsSnapshot) -> Message:
        return Cut(cell) if self._is_cutting(snapshot) else super()._order(cell, snapshot)

    def _tool(self, side: int, snapshot: ColorWarsSnapshot) -> Surface:
        return scissors(side) if self._is_cutting(snapshot) else super()._tool(side, snapshot)

    def _prompt(self, snapshot: ColorWarsSnapshot) -> tuple[str, str]:
        if self._is_cutting(snapshot):
            return "Make your cut", "Cut one cell out, to keep a rival from the cells that you want."
        return "Now place", super()._prompt(snapshot)[1]

    def _draw_choices(self, frame: Frame, row: Rect, snapshot: ColorWarsSnapshot) -> None:
        if snapshot.phase != "choosing":
            self._wants_to_cut = True
            return
        toggle = partial(setattr, self, "_wants_to_cut", not self._wants_to_cut)
        objection = "There is only one cut: Retry takes it back" if snapshot.cut else None
        frame.controls.button(
            frame.canvas, row, "Cut first", toggle, ("x", "pad x"), objection, checked=self._is_cutting(snapshot)
        )

    def _draw_field(self, frame: Frame, snapshot: ColorWarsSnapshot) -> None:
        super()._draw_field(frame, snapshot)
        canvas = frame.canvas
        tiles = self.tiles
        side = token_side(frame, self.tiles)
        mapped = snapshot.phase == "lost" and snapshot.prospects  # the map assumes its own cut, and no other
        if snapshot.cut is not None and not mapped:
            at = tiles.cell_rect(snapshot.cut).center
            along = frame.progress(snapshot.cut_at, SNIP_SECONDS)
            canvas.put(shape(_GAP, (side, side)), at)
            canvas.put(shape(_RING, (round(side * (1 + round(6 * ease_out(along)) / 4)),) * 2), at, alpha=1 - along)
        if (
            snapshot.best_cut is not None
            and snapshot.phase in ("lost", "choosing")
            and (mapped or snapshot.cut != snapshot.best_cut)
        ):
            canvas.put(scissors(side), tiles.cell_rect(snapshot.best_cut).center)
