"""The lab's card in the menu."""

from collections.abc import Sequence

from pygame import Surface

from ...lab.course import our_course
from ..kit.canvas import art
from ..paused.stage import SHELVES
from ..scenes.kit.card import Card, Form, Screen
from ..store.saves import Saves
from .contents import TITLE, Contents, Scenes
from .puzzle_page import cover, stars_of


class LabCard(Card):
    title = TITLE
    blurb = "Be the scheduler, and break real programs by hand."
    verb = "Open"

    def __init__(self, saves: Saves, scenes: Scenes) -> None:
        super().__init__(saves)
        self._scenes = scenes

    def pictures(self, side: int) -> Sequence[Surface]:
        return [art(name, (side, side)) for name in ("robot", "envelope", "piggy")]

    def fill_in(self, form: Form) -> None:
        puzzles = our_course().puzzles
        earned = {puzzle.title: stars_of(self.saves, puzzle) for puzzle in puzzles.values()}
        unsolved = [title for title, stars in earned.items() if not stars]
        canvas = form.canvas
        row = form.row().union(form.row())
        canvas.box(row, SHELVES[0])
        coming = next((each for each in puzzles.values() if each.title in unsolved), puzzles["sandwich"])
        canvas.in_a_row(cover(coming, canvas.px(54)), row.center, canvas.px(64))
        form.note(f"{len(earned) - len(unsolved)} of {len(earned)} puzzles solved")
        if unsolved:
            form.note(f"Next: {unsolved[0]}")
        form.record(f"Stars: {sum(earned.values())} of {3 * len(earned)}")

    def choice(self) -> Screen:
        return lambda desk: Contents(desk, self._scenes).watch()
