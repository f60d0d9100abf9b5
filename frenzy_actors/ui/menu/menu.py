"""The menu: a row of cards, each with its game being played by a bot in virtual time."""

import time
from collections.abc import Callable
from functools import partial

from pygame import Rect

from ...games.kit.arcade import Arcade
from ...games.reel import Rewind
from ..desk import Desk
from ..kit import theme
from ..kit.canvas import Canvas
from ..kit.widgets import Controls, Question
from ..lab.card import LabCard
from ..play.overlays import draw_settings
from ..scenes.catalogue import GAME_CARDS, SCENES
from ..scenes.kit.card import Card, Form, Screen
from ..store.saves import Saves
from .runs_page import TITLE, RunsPage

#: From the left.
CARDS: list[Callable[[Saves], Card]] = [*GAME_CARDS, partial(LabCard, scenes=SCENES)]
#: With more, the whole menu is drawn smaller.
CARDS_AT_FULL_SIZE = 4
#: The games on the cards move this often, which is half as often as a game that is played.
DEMO_SECONDS = 0.03


class Menu:
    def __init__(self, desk: Desk, just_played: Arcade | None = None) -> None:
        self.controls = Controls()
        self._desk = desk
        self._chosen: Arcade | Screen | None = None
        self._in_settings = False
        self._cards = [card(desk.saves) for card in CARDS]
        self._first = self._cards[0]
        if just_played is not None:  # so that its record is the one on show
            for card in self._cards:
                card.recall(just_played)
            self._first = next((card for card in self._cards if just_played.title.startswith(card.title)), self._first)

    def leave(self) -> None:
        self._desk.window.closed = True

    def choose(self) -> Arcade | Rewind | None:
        """Show the menu, and any other screen that it opens, until the player picks a game or quits."""
        while (chosen := self._wait_for_choice()) is not None and not isinstance(chosen, Arcade):
            if chosen is not _pick_a_run:
                self._desk.play_music(None)
            if isinstance(rewind := chosen(self._desk), Rewind):
                return rewind
            self._chosen = None
        return chosen

    def _wait_for_choice(self) -> Arcade | Screen | None:
        window = self._desk.window
        self._desk.show("Frenzy Actors")
        refusal = None
        stale = True
        moved_at = time.monotonic()
        while not (self._chosen or window.closed):
            still = self._desk.saves.settings.reduced_motion or window.minimized
            if not still and (seconds := time.monotonic() - moved_at) >= DEMO_SECONDS:
                stale = True
                moved_at = moved_at + seconds
                for card in self._cards:
                    card.advance(min(seconds, 0.25))
            if stale or refusal != self.controls.refusal:
                refusal = self.controls.refusal
                self.draw()
                window.flip()
            self._desk.play_music(None if window.minimized else "menu")
            window.wait_for_frame()
            stale = window.poll(self.controls, self.draw)  # so each of several quick keys sees the last's effect
        return self._chosen

    def draw(self) -> None:
        surface = self._desk.window.surface
        controls = self.controls
        surface.fill(theme.BACKGROUND)
        crowding = max(1, len(self._cards) / CARDS_AT_FULL_SIZE)
        canvas = Canvas(surface, surface.get_rect(), (round(theme.DESIGN[0] * crowding), theme.DESIGN[1]))
        controls.clear()
        controls.first = self._first.title
        room = canvas.column(1060 * crowding)
        room.inflate_ip(0, min(0, canvas.px(600) - room.height))
        head = canvas.cut_top(room, 46, gap=6)
        title = canvas.text("Frenzy Actors", (head.left + canvas.px(6), head.centery), 40, theme.YELLOW)
        motto_at = (title.right + canvas.px(20), head.centery + canvas.px(7))
        canvas.text("Games in which every piece is an actor on its own thread", motto_at, 17, theme.MUTED)
        foot = canvas.cut_bottom(room, 36, gap=10)
        rects = canvas.split(room, *[1] * len(self._cards))
        for number, (card, rect) in enumerate(zip(self._cards, rects, strict=True), 1):
            self._draw_card(canvas, rect, card, str(number))
        self._draw_foot(canvas, foot)
        if self._in_settings:
            draw_settings(canvas, controls, self._desk, self._toggle_settings)
        controls.draw_question(canvas, canvas.area)
        if controls.refusal is not None:
            canvas.tag(controls.refusal, (room.centerx, head.bottom), theme.YELLOW, theme.BODY)

    def _draw_foot(self, canvas: Canvas, row: Rect) -> None:
        controls = self.controls
        desk = self._desk
        runs, settings, sound, leave = canvas.split(row, 1, 1, 1, 1)
        desk.setting_keys(controls)
        controls.button(canvas, runs, "Watch a run", partial(setattr, self, "_chosen", _pick_a_run), ("t",))
        controls.button(canvas, settings, "Settings", self._toggle_settings, ("s",))
        controls.button(canvas, sound, "Sound", desk.toggle_sound, ("m",), checked=not desk.saves.settings.muted)
        controls.button(canvas, leave, "Quit", self.leave, ("q",))
        controls.key(("escape",), partial(controls.ask, Question("Quit Frenzy Actors?", "Quit", self.leave, "Stay")))

    def _draw_card(self, canvas: Canvas, rect: Rect, card: Card, key: str) -> None:
        canvas.box(rect, theme.PANEL, radius=16)
        room = canvas.inside(rect, 12)
        picture = canvas.cut_top(room, room.height / canvas.scale - 304, gap=6)
        with canvas.clipped(picture):
            card.draw_picture(canvas, picture)
        canvas.round_off(picture, theme.PANEL)
        canvas.text(card.title, canvas.cut_top(room, 32, gap=0).center, 26, anchor="center")
        canvas.paragraph(card.blurb, canvas.cut_top(room, 42, gap=6), 15, centred=True, shrinks=True)
        button = canvas.cut_bottom(room, 44, gap=0)
        card.fill_in(Form(canvas, self.controls, room))
        choose = partial(self._pick, card)
        self.controls.button(canvas, button, card.verb, choose, (key,), primary=True, size=theme.LARGE, name=card.title)

    def _toggle_settings(self) -> None:
        self._in_settings = not self._in_settings

    def _pick(self, card: Card) -> None:
        self._chosen = card.choice()
        self._first = card


def _pick_a_run(desk: Desk) -> Rewind | None:
    desk.show(TITLE)
    (page := RunsPage(desk)).watch()
    return page.rewind
