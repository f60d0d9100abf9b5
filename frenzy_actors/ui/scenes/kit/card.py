"""A card in the menu: a game with its options, or any other screen."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from pygame import Rect, Surface

from ....games.kit.arcade import Arcade
from ...desk import Desk
from ...kit import theme
from ...kit.canvas import Canvas
from ...kit.widgets import Act, Controls
from ...store.saves import Saves
from .demo import Demo
from .results import draw_stars

#: Something to show that is not a game. When it returns the menu comes back, unless `window.closed` is set.
Screen = Callable[[Desk], object]

ROW_HEIGHT = 30
ROW_GAP = 5


@dataclass(frozen=True)
class Form:
    """The middle of a card, filled a row at a time from the top. Keys must differ across the whole menu."""

    canvas: Canvas
    controls: Controls
    room: Rect

    def row(self) -> Rect:
        return self.canvas.cut_top(self.room, ROW_HEIGHT, ROW_GAP)

    def modes(self, *modes: tuple[str, str, bool, Act]) -> None:
        """Side by side. Each has a label, a key, whether it is chosen, and how to choose it."""
        rects = self.canvas.split(self.row(), *[1] * len(modes))
        for rect, (label, key, chosen, choose) in zip(rects, modes, strict=True):
            self.controls.button(self.canvas, rect, label, choose, (key,), chosen=chosen, size=15)

    def button(self, label: str, key: str, act: Act, name: str | None = None) -> None:
        self.controls.button(self.canvas, self.row(), label, act, (key,), size=15, name=name)

    def stepper(
        self, text: str, value: int, allowed: range, limit: str, keys: tuple[str, str], change: Callable[[int], object]
    ) -> None:
        """A number between two buttons. `limit` says why it goes no further."""
        less, middle, more = self.canvas.split(self.row(), 1, 1.7, 1)
        self.canvas.text(text, middle.center, anchor="center")
        for rect, label, key, wanted in ((less, "<", keys[0], value - 1), (more, ">", keys[1], value + 1)):
            objection = None if wanted in allowed else limit
            presses = (key, "=") if key == "+" else (key,)
            act = partial(change, wanted)
            self.controls.button(self.canvas, rect, label, act, presses, objection, size=15, name=f"step {key}")

    def note(self, text: str) -> None:
        self.canvas.text(text, self.row().center, 15, theme.MUTED, "center", self.room.width)

    def record(self, text: str) -> None:
        """The line just above the card's button."""
        at = (self.room.centerx, self.room.bottom - self.canvas.px(17))
        self.canvas.text(text, at, theme.BODY, theme.YELLOW, "center", self.room.width)


class Card(ABC):
    title: str
    #: Two short lines.
    blurb: str
    #: The word on its button.
    verb = "Play"
    #: The game that its picture shows being played.
    demo: Demo | None = None

    def __init__(self, saves: Saves) -> None:
        self.saves = saves

    def pictures(self, side: int) -> Sequence[Surface]:
        """Up to four, for the top of a card that has no game to show."""
        return ()

    def draw_picture(self, canvas: Canvas, rect: Rect) -> None:
        canvas.surface.fill(theme.SUNKEN, rect)
        canvas.in_a_row(self.pictures(canvas.px(66)), rect.center, canvas.px(66))

    def advance(self, seconds: float) -> None:
        if self.demo is not None:
            self.demo.advance(seconds)

    @abstractmethod
    def fill_in(self, form: Form) -> None:
        """Draw the options and the record."""

    @abstractmethod
    def choice(self) -> Arcade | Screen:
        """What its button starts, with the options as they stand."""

    def recall(self, game: Arcade) -> None:  # noqa: B027
        """This game, which may be another card's, has just been played."""


class CampaignCard(Card):
    """A card with levels, each opened by winning the one before. It begins at the highest."""

    last_level: int
    _picked: int | None = None

    @property
    @abstractmethod
    def campaign(self) -> str:
        """The name under which the opened levels and their stars are saved."""

    @property
    def stars_text(self) -> str:
        stars = sum(rating.stars for rating in self.saves.ratings(self.campaign).values())
        return "1 star" if stars == 1 else f"{stars} stars"

    @property
    def level(self) -> int:
        return min(self._picked or self.last_level, self._opened)

    @property
    def _opened(self) -> int:
        return min(self.last_level, self.saves.unlocked(self.campaign))

    def level_stepper(self, form: Form, keys: tuple[str, str]) -> None:
        limit = "Win a level to open the next" if self._opened < self.last_level else "There are no more"
        pick = partial(setattr, self, "_picked")
        form.stepper(f"Level {self.level}", self.level, range(1, self._opened + 1), limit, keys, pick)
        rating = self.saves.ratings(self.campaign).get(self.level)
        row = form.row()
        draw_stars(form.canvas, row.center, rating.stars if rating else 0, row.height)
