"""The lab's first page: the puzzles with their stars, a part of the course at a time."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from pygame import Rect

from ...core.errors import BadInput
from ...lab.course import Course, our_course
from ...lab.puzzle import Playable
from ..desk import Desk
from ..kit import theme
from ..kit.canvas import Canvas
from ..kit.page import Page, prose
from ..kit.widgets import ARROWS, ENTER
from ..paused.portraits import stars
from ..paused.stage import SHELVES
from ..scenes.kit.results import star
from ..scenes.kit.scene import AnyScene
from .puzzle_page import PuzzlePage, cover, stars_of, topic_of

Scenes = Mapping[tuple[str, str], Callable[[Any], AnyScene]]

TITLE = "Race lab"
ACROSS = 5
DOWN = 3


class _Row(NamedTuple):
    part: str
    #: Empty for a chapter's later rows.
    heading: str
    puzzles: Sequence[Playable]


class Contents(Page):
    def __init__(self, desk: Desk, scenes: Scenes, way_out: str = "Menu", course: Course | None = None) -> None:
        super().__init__(desk.window)
        self._desk = desk
        self._scenes = scenes
        self._way_out = way_out
        course = course or our_course()
        self._parts = list(course.parts)
        self._puzzles = list(course.puzzles.values())
        self._rows = [
            _Row(part, "" if first else chapter, puzzles[first : first + ACROSS])
            for part, chapters in course.parts.items()
            for chapter, puzzles in chapters.items()
            for first in range(0, len(puzzles), ACROSS)
        ]
        self.chosen = self._first_unsolved(self._puzzles)
        #: Whether the chosen puzzle is to be played, once this frame's events are done with.
        self.opening = False
        desk.show(TITLE)

    def open(self, puzzle: Playable) -> None:
        self.chosen = puzzle
        self.opening = True

    def page_of(self, puzzle: Playable) -> PuzzlePage:
        game = puzzle.game
        return PuzzlePage(self._desk, puzzle, None if game is None else self._scenes[game.name, game.mode](game))

    def advance(self, seconds: float) -> bool:
        while self.opening and not self._window.closed:
            try:
                page = self.page_of(self.chosen)
                _ = self.chosen.fewest_moves  # solving it now shows whether it can be played
            except BadInput as error:  # a teacher's puzzle that cannot be played
                self.controls.refuse(str(error))
                self.opening = False
                break
            self._desk.show(f"{TITLE}: {self.chosen.title}")
            self.visit(page)
            self.opening = page.wants_next and self.chosen is not self._puzzles[-1]
            self._move(self.opening, 0)
            self._desk.show(TITLE)
        return False

    def compose(self, canvas: Canvas) -> None:
        controls = self.controls
        room = canvas.column(1100)
        current = self._row_of_chosen()
        room.inflate_ip(0, min(0, canvas.px(600) - room.height))
        self._draw_head(canvas, canvas.cut_top(room, 48, gap=2), current.part)
        keys, play, leave = canvas.split(canvas.cut_bottom(room, 36), 3, 1, 1)
        rows = [each for each in self._rows if each.part == current.part]
        first = next(index for index, each in enumerate(rows) if each is current) // DOWN * DOWN
        shown = rows[first : first + DOWN]
        height = min(200, room.height / canvas.scale / len(shown) - 26)
        for row in shown:
            canvas.text(row.heading, canvas.cut_top(room, 24, gap=0).midleft, 15, theme.MUTED)
            rects = canvas.split(canvas.cut_top(room, height, gap=2), *[1] * ACROSS)
            for puzzle, rect in zip(row.puzzles, rects, strict=False):
                self._draw_puzzle(canvas, rect, puzzle)
        if len(shown[-1].puzzles) < ACROSS:
            canvas.box(rects[-1], theme.SUNKEN, theme.PANEL)
            note = "Then fix them! To see which puzzles have an exercise, run: frenzy lab list"
            prose(canvas, note, canvas.inside(rects[-1], 12), 14, theme.MUTED)
        more = " Down has more." if first + DOWN < len(rows) else ""
        advice = f"You are the scheduler. Click a puzzle, or pick one with the arrows.{more}"
        canvas.text(advice, keys.midleft, 14, theme.MUTED, width=keys.width)
        controls.button(canvas, play, "Play", partial(self.open, self.chosen), (*ENTER, "space"), primary=True)
        controls.button(canvas, leave, self._way_out, self.leave, ("escape", "g"))
        for key, way in ARROWS.items():
            controls.key((key,), partial(self._move, *way), repeats=True)
        controls.wheel(canvas.area, lambda rows: self._move(0, 1 if rows > 0 else -1))
        controls.key(("q",), self.quit)
        controls.key(("f", "f11"), self._desk.toggle_screen)

    def _draw_head(self, canvas: Canvas, head: Rect, current: str) -> None:
        title = canvas.text(TITLE, head.midleft, 38, theme.YELLOW)
        tab = Rect(title.right + canvas.px(24), head.top + canvas.px(6), canvas.px(150), canvas.px(36))
        for number, part in enumerate(self._parts, 1):
            self.controls.button(
                canvas, tab, part, partial(self._turn_to, part), (str(number),), chosen=part == current
            )
            tab = tab.move(tab.width + canvas.px(theme.GAP), 0)
        earned = sum(stars_of(self._desk.saves, each) for each in self._puzzles)
        total = canvas.text(f"{earned} of {3 * len(self._puzzles)}", head.midright, theme.LARGE, anchor="midright")
        canvas.put(star(True, canvas.px(28)), (total.left - canvas.px(6), head.centery - canvas.px(2)), "midright")

    def _draw_puzzle(self, canvas: Canvas, rect: Rect, puzzle: Playable) -> None:
        self.controls.plate(canvas, rect, puzzle.name, partial(self.open, puzzle), chosen=puzzle is self.chosen)
        room = canvas.inside(rect, 6)
        saves = self._desk.saves
        words = canvas.cut_bottom(room, 60, gap=2)
        canvas.box(room, SHELVES[0], radius=7)
        side = min(room.height - canvas.px(6), canvas.px(74))
        canvas.in_a_row(cover(puzzle, side), room.center, side * 1.15)
        number = str(self._place(puzzle) + 1)
        canvas.text(number, (room.left + canvas.px(7), room.top + canvas.px(12)), theme.SMALL, "#80603f")
        canvas.text(puzzle.title, canvas.cut_top(words, 23, 0).center, theme.BODY, theme.TEXT, "center", words.width)
        topic = topic_of(saves, puzzle)
        canvas.text(topic, canvas.cut_top(words, 16, 0).center, theme.SMALL, theme.MUTED, "center", words.width)
        canvas.in_a_row(stars(stars_of(saves, puzzle), canvas.px(19)), words.center, canvas.px(22))

    def _first_unsolved(self, puzzles: Sequence[Playable]) -> Playable:
        return next((each for each in puzzles if not stars_of(self._desk.saves, each)), puzzles[0])

    def _turn_to(self, part: str) -> None:
        self.chosen = self._first_unsolved([each for row in self._rows if row.part == part for each in row.puzzles])

    def _place(self, puzzle: Playable) -> int:
        return self._puzzles.index(puzzle)

    def _row_of_chosen(self) -> _Row:
        return next(row for row in self._rows if self.chosen in row.puzzles)

    def _move(self, across: int, down: int) -> None:
        row = self._row_of_chosen()
        if down and 0 <= (index := self._rows.index(row) + down) < len(self._rows):
            below = self._rows[index].puzzles
            self.chosen = below[min(row.puzzles.index(self.chosen), len(below) - 1)]
        elif 0 <= (index := self._place(self.chosen) + across) < len(self._puzzles):
            self.chosen = self._puzzles[index]
