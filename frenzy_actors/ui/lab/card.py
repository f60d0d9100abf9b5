"""The lab's card in the menu."""

from collections.abc import Sequence

from pygame import Surface

from ...lab.puzzles import PUZZLES
from ..canvas import art
from ..card import Card, Form, Screen
from ..saves import Saves
from .contents import TITLE, Contents, Scenes
from .puzzle_page import stars_of


class LabCard(Card):
    title = TITLE
    blurb = "Be the scheduler, and break real programs by hand."
    verb = "Enter"

    def __init__(self, saves: Saves, scenes: Scenes) -> None:
        super().__init__(saves)
        self._scenes = scenes

    def pictures(self, side: int) -> Sequence[Surface]:
        return [art(name, (side, side)) for name in ("robot", "envelope", "piggy")]

    def fill_in(self, form: Form) -> None:
        earned = {puzzle.title: stars_of(self.saves, puzzle) for puzzle in PUZZLES.values()}
        unsolved = [title for title, stars in earned.items() if not stars]
        form.note(f"{len(earned) - len(unsolved)} of {len(earned)} puzzles solved")
        if unsolved:
            form.note(f"Next: {unsolved[0]}")
        form.record(f"Stars: {sum(earned.values())} of {3 * len(earned)}")

    def choice(self) -> Screen:
        return lambda desk: Contents(desk, self._scenes).watch()
