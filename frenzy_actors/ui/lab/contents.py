"""The lab's first page: every puzzle, with its stars."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from pygame import Rect

from ...lab.puzzle import Puzzle
from ...lab.puzzles import CHAPTERS, PUZZLES
from .. import theme
from ..canvas import Canvas
from ..desk import Desk
from ..page import Page, prose
from ..paused.portraits import stars
from ..paused.stage import SHELVES
from ..results import star
from ..scene import AnyScene
from ..widgets import ARROWS, ENTER
from .puzzle_page import PuzzlePage, cover, stars_of

Scenes = Mapping[tuple[str, str], Callable[[Any], AnyScene]]

TITLE = "Race lab"
ACROSS = 5


class Contents(Page):
    def __init__(self, desk: Desk, scenes: Scenes, way_out: str = "Menu") -> None:
        super().__init__(desk.window)
        self._desk, self._scenes, self._way_out = desk, scenes, way_out
        self._puzzles = list(PUZZLES.values())
        self.chosen = next((each for each in self._puzzles if not stars_of(desk.saves, each)), self._puzzles[0])
        #: Whether the chosen puzzle is to be played, once this frame's events are done with.
        self.opening = False
        desk.show(TITLE)

    def open(self, puzzle: Puzzle) -> None:
        self.chosen, self.opening = puzzle, True

    def page_of(self, puzzle: Puzzle) -> PuzzlePage:
        game = puzzle.game
        return PuzzlePage(self._desk, puzzle, None if game is None else self._scenes[game.name, game.mode](game))

    def advance(self, seconds: float) -> bool:
        while self.opening and not self._window.closed:
            self._desk.show(f"{TITLE}: {self.chosen.title}")
            self.visit(page := self.page_of(self.chosen))
            self.opening = page.wants_next and self.chosen is not self._puzzles[-1]
            self._move(self.opening)
            self._desk.show(TITLE)
        return False

    def compose(self, canvas: Canvas) -> None:
        controls, room = self.controls, canvas.column(1100)
        room.inflate_ip(0, min(0, canvas.px(600) - room.height))
        head = canvas.cut_top(room, 48, gap=2)
        title = canvas.text(TITLE, head.midleft, 38, theme.YELLOW)
        motto = "You are the scheduler. Deliver the mail in an order that breaks the law."
        canvas.text(motto, (title.right + canvas.px(18), head.centery + canvas.px(4)), theme.BODY, theme.MUTED)
        earned = sum(stars_of(self._desk.saves, each) for each in self._puzzles)
        total = canvas.text(f"{earned} of {3 * len(self._puzzles)}", head.midright, theme.LARGE, anchor="midright")
        canvas.put(star(True, canvas.px(28)), (total.left - canvas.px(6), head.centery - canvas.px(2)), "midright")
        keys, play, leave = canvas.split(canvas.cut_bottom(room, 36), 3, 1, 1)
        height = room.height / canvas.scale / len(CHAPTERS) - 26
        for chapter, puzzles in CHAPTERS.items():
            canvas.text(chapter, canvas.cut_top(room, 24, gap=0).midleft, 15, theme.MUTED)
            rects = canvas.split(canvas.cut_top(room, height, gap=2), *[1] * ACROSS)
            for puzzle, rect in zip(puzzles, rects, strict=False):
                self._draw_puzzle(canvas, rect, puzzle)
        canvas.box(rects[-1], theme.SUNKEN, theme.PANEL)
        note = "Then fix them! Each puzzle in the first two rows has an exercise. See: frenzy lab list"
        prose(canvas, note, canvas.inside(rects[-1], 12), 14, theme.MUTED)
        canvas.text("Click a puzzle, or pick one with the arrows.", keys.midleft, 14, theme.MUTED)
        controls.button(canvas, play, "Play", partial(self.open, self.chosen), (*ENTER, "space"), primary=True)
        controls.button(canvas, leave, self._way_out, self.leave, ("escape", "g"))
        for key, (across, down) in ARROWS.items():
            controls.key((key,), partial(self._move, across + ACROSS * down), repeats=True)
        controls.key(("q",), self.quit)
        controls.key(("f", "f11"), self._desk.toggle_screen)

    def _draw_puzzle(self, canvas: Canvas, rect: Rect, puzzle: Puzzle) -> None:
        self.controls.plate(canvas, rect, puzzle.name, partial(self.open, puzzle), chosen=puzzle is self.chosen)
        room = canvas.inside(rect, 6)
        words = canvas.cut_bottom(room, 60, gap=2)
        canvas.box(room, SHELVES[0], radius=7)
        side = room.height - canvas.px(6)
        canvas.in_a_row(cover(puzzle, side), room.center, side * 1.15)
        number = str(self._puzzles.index(puzzle) + 1)
        canvas.text(number, (room.left + canvas.px(7), room.top + canvas.px(12)), theme.SMALL, "#80603f")
        canvas.text(puzzle.title, canvas.cut_top(words, 23, 0).center, theme.BODY, theme.TEXT, "center", words.width)
        canvas.text(puzzle.topic, canvas.cut_top(words, 16, 0).center, theme.SMALL, theme.MUTED, "center", words.width)
        canvas.in_a_row(stars(stars_of(self._desk.saves, puzzle), canvas.px(19)), words.center, canvas.px(22))

    def _move(self, places: int) -> None:
        index = self._puzzles.index(self.chosen) + places
        if 0 <= index < len(self._puzzles) + 1:
            self.chosen = self._puzzles[min(index, len(self._puzzles) - 1)]
