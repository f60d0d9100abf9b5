"""The menu: a row of cards, above the settings. No actors run while it shows."""

from functools import partial

from pygame import Rect

from ..games.arcade import Arcade
from . import theme
from .canvas import Canvas
from .card import Card, Form, Screen
from .desk import Desk
from .showcase import CARDS
from .widgets import Controls

#: With more, the whole menu is drawn smaller.
CARDS_AT_FULL_SIZE = 4


class Menu:
    def __init__(self, desk: Desk, just_played: Arcade | None = None) -> None:
        self.controls = Controls()
        self._desk = desk
        self._chosen: Arcade | Screen | None = None
        self._cards = [card(desk.saves) for card in CARDS]
        if just_played is not None:  # so that its record is the one on show
            for card in self._cards:
                card.recall(just_played)

    def leave(self) -> None:
        self._desk.window.closed = True

    def choose(self) -> Arcade | None:
        """Show the menu, and any other screen that a card opens, until the player picks a game or quits."""
        while (chosen := self._wait_for_choice()) is not None and not isinstance(chosen, Arcade):
            chosen(self._desk)
            self._chosen, self.controls = None, Controls()  # the old controls never saw the key come up
        return chosen

    def _wait_for_choice(self) -> Arcade | Screen | None:
        window = self._desk.window
        self._desk.show("Frenzy Actors")
        refusal, had_input = None, True
        while not (self._chosen or window.closed):
            if had_input or refusal != self.controls.refusal:
                refusal = self.controls.refusal
                self.draw()
                window.flip()
            window.wait_for_frame()
            had_input = window.poll(self.controls, self.draw)  # so each of several quick keys sees the last's effect
        return self._chosen

    def draw(self) -> None:
        surface, controls = self._desk.window.surface, self.controls
        surface.fill(theme.BACKGROUND)
        crowding = max(1, len(self._cards) / CARDS_AT_FULL_SIZE)
        canvas = Canvas(surface, surface.get_rect(), (round(theme.DESIGN[0] * crowding), theme.DESIGN[1]))
        controls.clear()
        room = canvas.column(1040 * crowding)
        room.inflate_ip(0, min(0, canvas.px(576) - room.height))
        canvas.text("Frenzy Actors", canvas.cut_top(room, 50, gap=0).center, 42, theme.YELLOW, "center")
        motto = "Games in which every piece is an actor on its own thread"
        canvas.text(motto, canvas.cut_top(room, 22, gap=10).center, theme.BODY, theme.MUTED, "center")
        rects = canvas.split(canvas.cut_top(room, 448, gap=10), *[1] * len(self._cards))
        for number, (card, rect) in enumerate(zip(self._cards, rects, strict=True), 1):
            self._draw_card(canvas, rect, card, str(number))
        settings, leave = canvas.split(canvas.cut_top(room, 36), 4, 1)
        self._desk.settings_row(canvas, controls, settings)
        controls.button(canvas, leave, "Quit", self.leave, ("q",))
        if controls.refusal is not None:
            canvas.tag(controls.refusal, (room.centerx, rects[0].top - canvas.px(4)), theme.YELLOW, theme.BODY)

    def _draw_card(self, canvas: Canvas, rect: Rect, card: Card, key: str) -> None:
        canvas.box(rect, theme.PANEL, radius=16)
        room = canvas.inside(rect, 12)
        canvas.in_a_row(card.pictures(canvas.px(54)), canvas.cut_top(room, 62, gap=4).center, canvas.px(53))
        canvas.text(card.title, canvas.cut_top(room, 32, gap=2).center, 26, anchor="center")
        canvas.paragraph(card.blurb, canvas.cut_top(room, 42, gap=10), 15, centred=True, shrinks=True)
        room.height -= canvas.px(44)
        button = Rect(room.bottomleft, (room.width, canvas.px(44)))
        card.fill_in(Form(canvas, self.controls, room))
        choose = partial(self._pick, card)
        self.controls.button(canvas, button, card.verb, choose, (key,), primary=True, size=theme.LARGE, name=card.title)

    def _pick(self, card: Card) -> None:
        self._chosen = card.choice()
