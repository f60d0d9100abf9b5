"""The bar at the foot of a game's window. Notices go here, where they cover nothing."""

from pygame import Rect

from ..desk import Desk
from ..kit import keyboard, theme
from ..kit.canvas import lettering, text_width
from ..kit.widgets import HELP_KEYS, Act
from ..scenes.kit.scene import AnyScene, Frame

BUTTONS_WIDTH = 384


class Foot:
    def __init__(self, frame: Frame, top: int) -> None:
        canvas = frame.canvas
        self._frame = frame
        self._rect = Rect(0, top, canvas.area.width, canvas.area.height - top)
        row = canvas.inside(self._rect, 5)
        width = canvas.px(BUTTONS_WIDTH)
        self._buttons = Rect(row.right - width, row.top, width, row.height)
        self._words = Rect(row.topleft, (row.width - width - canvas.px(theme.GAP), row.height))

    def draw_buttons(self, desk: Desk, scene: AnyScene, inspect: Act, inspecting: bool, help_: Act) -> None:
        frame = self._frame
        small = theme.SMALL
        canvas = frame.canvas
        controls = frame.controls
        canvas.surface.fill(theme.PANEL, self._rect)
        rects = canvas.split(self._buttons, 1.25, 1.1, 0.9, 0.95)
        if scene.playable:
            audible = not desk.saves.settings.muted
            controls.button(canvas, rects[0], "Sound", desk.toggle_sound, ("m",), checked=audible, size=small)
        controls.button(canvas, rects[1], "Inspect", inspect, ("i",), chosen=inspecting, size=small)
        controls.button(canvas, rects[2], "Help", help_, HELP_KEYS, size=small)
        objection = None if scene.playable else "The menu is for games"
        asks = frame.asks("Leave this game for the menu?")
        controls.button(canvas, rects[3], "Menu", frame.to_menu, ("g",), objection, size=small, asks=asks)

    def draw_hint(self, hint: str, *, rewound: bool) -> None:
        canvas = self._frame.canvas
        left = self._words.left
        if rewound:
            left = self._draw_plate("Rewound: unranked", theme.BLUE).right
        at = (left + canvas.px(8), self._words.centery)
        width = self._words.right - at[0]
        hint = keyboard.localized(hint)
        while ". " in hint and text_width(hint, canvas.px(theme.SMALL)) > width:
            hint = hint[: hint.rindex(". ") + 1]  # a sentence is left out, and not cut short
        canvas.text(hint, at, theme.SMALL, theme.MUTED, width=width)

    def draw_offer(self, offer: str) -> None:
        self._draw_plate(offer, theme.BLUE)

    def draw_notice(self, notice: str) -> None:
        self._draw_plate(notice, theme.YELLOW)

    def _draw_plate(self, text: str, colour: str) -> Rect:
        canvas = self._frame.canvas
        room = self._words
        words = lettering(text, canvas.px(15), theme.INK, room.width - canvas.px(20))
        plate = Rect(room.topleft, (words.width + canvas.px(20), room.height))
        canvas.box(plate, colour, radius=7)
        canvas.put(words, plate.center)
        return plate
