"""The dialogs that every game has: the pause menu, the help and the settings."""

from collections.abc import Sequence
from functools import partial

from pygame import Rect

from ..desk import Desk
from ..kit import keyboard, theme
from ..kit.canvas import Canvas, lettering
from ..kit.widgets import ENTER, HELP_KEYS, Act, Controls
from ..scenes.kit.scene import AnyScene, Frame
from ..store.library import LATEST
from ..store.saves import LOUDEST

#: In two columns.
_EVERY_GAME = (
    (("P or Space", "Pause"), ("Esc", "Pause, with a menu")),
    (("Hold Z or Backspace", "Turn time back, unranked"), ("Trigger", "The same, on a gamepad's left")),
    (("B", "Slow motion, after a loss"), ("T", "Watch this run")),
    (("I", "Inspect the actors"), ("M, F, V", "Sound, full screen, reduced motion")),
)


def _open(canvas: Canvas, controls: Controls, width: float, height: float) -> Rect:
    controls.clear()
    controls.no_steering()
    canvas.wash(canvas.area, theme.VEIL)
    return canvas.dialog(canvas.area, width, height)


def draw_pause_menu(frame: Frame, heading: str, back: Act, settings: Act, help_: Act, restart: Act | None) -> None:
    canvas = frame.canvas
    controls = frame.controls
    room = _open(canvas, controls, 360, 378 if restart is None else 426)
    canvas.text(heading, canvas.cut_top(room, 44, gap=10).center, theme.TITLE, theme.YELLOW, "center", room.width)
    row = partial(canvas.cut_top, room, 40)
    controls.button(canvas, row(), "Back to the game", back, ("escape", *ENTER, "p", "space"), primary=True, size=18)
    if restart is not None:
        controls.button(canvas, row(), "Restart", restart, ("r",), asks=frame.asks("Restart this game?"))
    frame.watch_button(row(), "Watch and rewind")
    controls.button(canvas, row(), "Settings", settings, ("o",))
    controls.button(canvas, row(), "Help", help_, HELP_KEYS)
    controls.button(canvas, row(), "Menu", frame.to_menu, ("g",), asks=frame.asks("Leave this game for the menu?"))
    frame.quit_button(row())


def draw_help(frame: Frame, scene: AnyScene, title: str, back: Act, settings: Act) -> None:
    canvas = frame.canvas
    controls = frame.controls
    rows: list[Sequence[tuple[str, str]]] = []
    if scene.playable:
        ways_out = (("G", "The menu of games"), (controls.cap("q"), "Quit"))
        rows = [*([key] for key in (*scene.keys, ("Gamepad", scene.pad))), (), *_EVERY_GAME, ways_out]
    room = _open(canvas, controls, 840, 216 + 24 * len(rows))
    opening = "How to play" if scene.playable else "About"
    way_back = "Back to the game" if scene.playable else "Back"
    canvas.text(f"{opening} {title}", canvas.cut_top(room, 30).midleft, 24, theme.YELLOW)
    canvas.paragraph(scene.how_to_play, canvas.cut_top(room, 70), 15, theme.TEXT)
    for keys in rows:
        row = canvas.cut_top(room, 24 if keys else 12, gap=0)
        for (key, meaning), left in zip(keys, (0, 450), strict=False):
            key_at, meaning_at = (row.left + canvas.px(x) for x in (left, left + (80 if left else 200)))
            canvas.text(keyboard.localized(key), (key_at, row.centery), 15, theme.YELLOW)
            canvas.text(meaning, (meaning_at, row.centery), 15, theme.MUTED, width=row.right - meaning_at)
    done, options, leave = canvas.split(canvas.cut_bottom(room, theme.BUTTON_HEIGHT), 2, 1, 1)
    controls.button(canvas, done, way_back, back, ("escape", *ENTER, *HELP_KEYS), primary=True)
    controls.button(canvas, options, "Settings", settings, ("o",))
    frame.quit_button(leave)


def draw_settings(canvas: Canvas, controls: Controls, desk: Desk, back: Act) -> None:
    room = _open(canvas, controls, 560, 392)
    settings = desk.saves.settings
    canvas.text("Settings", canvas.cut_top(room, 44, gap=10).center, theme.TITLE, theme.YELLOW, "center")
    row = partial(canvas.cut_top, room, 40)
    button = partial(controls.button, canvas)
    for name, volume, keys in (("music", settings.music, "12"), ("effects", settings.effects, "34")):
        label, less, meter, more = canvas.split(row(), 1.1, 1, 2.6, 1)
        canvas.text(name.title(), label.midleft, 18, theme.DISABLED if settings.muted else theme.TEXT)
        for rect, sign, key, wanted in ((less, "Less", keys[0], volume - 1), (more, "More", keys[1], volume + 1)):
            limit = None if 0 <= wanted <= LOUDEST else f"That is as {'loud' if volume else 'quiet'} as it goes"
            button(rect, sign, partial(desk.set_volume, name, wanted), (key,), limit, name=f"{sign} {name}")
        _draw_meter(canvas, meter, volume, theme.DISABLED if settings.muted else theme.GREEN)
    sound, screen = canvas.split(row(), 1, 1)
    button(sound, "Sound", desk.toggle_sound, ("m",), checked=not settings.muted)
    button(screen, "Full screen", desk.toggle_screen, ("f", "f11"), checked=settings.full_screen)
    motion, record = canvas.split(row(), 1, 1)
    button(motion, "Reduced motion", desk.toggle_motion, ("v",), checked=settings.reduced_motion)
    button(record, "Record runs", desk.toggle_recording, ("r",), checked=settings.record_runs)
    note = f"The latest {LATEST} runs are kept, and those behind a record. A change counts from the next run."
    canvas.paragraph(note, room.inflate(-canvas.px(120), 0), 14, centred=True)
    button(canvas.cut_bottom(room, 42), "Back", back, ("escape", *ENTER), primary=True, size=18)


def _draw_meter(canvas: Canvas, rect: Rect, volume: int, colour: str) -> None:
    width = rect.width / LOUDEST
    for step in range(LOUDEST):
        bar = Rect(0, 0, width * 0.66, rect.height * (0.25 + 0.06 * step))
        bar.midbottom = (round(rect.left + (step + 0.5) * width), rect.bottom - canvas.px(4))
        canvas.box(bar, colour if step < volume else theme.BACKGROUND, radius=3)


def draw_countdown(canvas: Canvas, count: int) -> None:
    """See-through, since the player needs to study the board under it."""
    x, y = canvas.area.center
    canvas.put(lettering(str(count), canvas.px(150), theme.INK), (x + canvas.px(3), y + canvas.px(3)), alpha=0.45)
    canvas.put(lettering(str(count), canvas.px(150), theme.YELLOW), (x, y), alpha=0.7)
