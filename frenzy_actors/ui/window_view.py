"""The view actor in a window: a game's scene, with the foot bar and overlays that every game has."""

from collections.abc import Callable
from dataclasses import replace

from pygame import Rect

from ..actors.schedulers.live import RealTime
from ..games.arcade import Arcade
from ..games.board import BoardSnapshot, Pause, Resume
from . import keyboard, theme
from .canvas import Canvas
from .desk import Desk
from .inspector import WIDTH, Inspector
from .scene import FOOT_HEIGHT, AnyScene, Frame
from .view import View
from .widgets import Controls

_EVERY_GAME = (
    ("P or Space", "Pause"),
    ("Tab, Enter", "Pick a button, and press it"),
    ("I", "Inspect the actors; comma and full stop scroll them"),
    ("G", "Leave for the menu of games"),
)


class WindowView(View):
    def __init__(
        self,
        game: Arcade,
        scheduler: RealTime,
        scene: AnyScene,
        desk: Desk,
        *,
        sets_records: bool,
        on_flip: Callable[[float], None] = lambda snapshot_at: None,
    ) -> None:
        super().__init__(game, scheduler, desk.saves if sets_records else None)
        self.look_seconds = scene.look_seconds
        self.wants_menu = False
        self.next_game: Arcade | None = None
        self.controls = Controls()
        self._scene = scene
        self._desk = desk
        self._on_flip = on_flip
        self._helping = self._paused_for_dialog = False
        self.inspector: Inspector | None = None
        self._drawn: tuple[BoardSnapshot | None, str | None] = (None, None)
        self._animate_until = 0.0
        desk.show(game.title)

    def present(self) -> None:
        window, snapshot = self._desk.window, self.snapshot
        # Events wait until the first frame has declared the controls that they are meant for.
        had_input = self._drawn[0] is not None and window.poll(self.controls)
        if window.closed:
            self.leave()
        self._pause_for_dialog()
        now = self._scheduler.now()
        before, notice_before = self._drawn
        notice = self.controls.refusal or self.notice
        if snapshot is not None:
            if snapshot is not before:
                self._animate_until = now + self._scene.linger_seconds
                self._sound(before, snapshot)
            if had_input or now < self._animate_until or notice != notice_before or self.inspector:
                plain = not (had_input or notice or notice_before or self.inspector or self._in_dialog)
                if not (plain and self._scene.touch_up(self._frame(snapshot, now), snapshot)):
                    self.draw(snapshot, now, notice)
                window.flip()
                self._on_flip(snapshot.at)
                self._drawn = (snapshot, notice)

    def rest(self) -> None:
        self._desk.window.wait_for_frame(self._scheduler.reserve_cpu_after)

    def draw(self, snapshot: BoardSnapshot, now: float, notice: str | None) -> None:
        frame, scene = self._frame(snapshot, now), self._scene
        canvas, surface = frame.canvas, frame.canvas.surface
        foot = Rect(canvas.area.bottomleft, (surface.width, surface.height - canvas.area.height))
        surface.fill(theme.BACKGROUND)
        self.controls.clear()
        scene.draw(frame, snapshot)
        scene.name_piece(canvas, self.controls.pointer)
        if notice is not None:
            canvas.tag(notice, (foot.centerx, foot.top - canvas.px(24)), theme.YELLOW, theme.BODY)
        whole = Canvas(surface, surface.get_rect(), (scene.design[0], scene.design[1] + FOOT_HEIGHT))
        self._draw_foot(replace(frame, canvas=whole), foot, scene.hint if snapshot.status == "running" else "")
        if self.inspector is not None:
            dock = Rect(canvas.area.topright, (surface.width - canvas.area.width, canvas.area.height))
            self.inspector.draw(Canvas(surface, surface.get_rect()), self.controls, dock, scene.spots)
        if self._helping:
            self._draw_help(replace(frame, canvas=whole), surface.get_rect())
        self.controls.draw_question(whole, surface.get_rect())

    def _frame(self, snapshot: BoardSnapshot, now: float) -> Frame:
        surface, scene, saves = self._desk.window.surface, self._scene, self._desk.saves
        design = (scene.design[0], scene.design[1] + FOOT_HEIGHT)
        canvas = Canvas(surface, surface.get_rect(), design)
        canvas.area.height -= canvas.px(FOOT_HEIGHT)
        if self.inspector is not None:
            canvas.area.width -= Canvas(surface, surface.get_rect()).px(WIDTH)
            canvas = Canvas(surface, canvas.area, scene.design)
        best, calm = saves.best(self._game.score_key), saves.settings.reduced_motion
        return Frame(
            canvas,
            self.controls,
            now,
            self._scheduler.seed,
            send=self.forward,
            quit=self.leave,
            best=best,
            reduced_motion=calm,
            switch=self._switch,
            ledger=self.ledger,
            under_way=scene.under_way(snapshot),
        )

    def _sound(self, before: BoardSnapshot | None, after: BoardSnapshot) -> None:
        if before is not None and self._scene.playable and not self._desk.saves.settings.muted:
            for sound in dict.fromkeys(self._scene.sounds(before, after)):
                self._desk.speaker.play(sound)

    def _draw_foot(self, frame: Frame, foot: Rect, hint: str) -> None:
        canvas, controls, desk, small = frame.canvas, self.controls, self._desk, theme.SMALL
        canvas.surface.fill(theme.PANEL, foot)
        row = canvas.inside(foot, 5)
        buttons = Rect(row.right - canvas.px(384), row.top, canvas.px(384), row.height)
        hint_at = (row.left + canvas.px(8), row.centery)
        canvas.text(_on_this_keyboard(hint), hint_at, small, theme.MUTED, width=buttons.left - hint_at[0])
        sound, inspect, help_, menu = canvas.split(buttons, 1.25, 1.1, 0.9, 0.95)
        unmuted = not desk.saves.settings.muted
        if self._scene.playable:
            controls.button(canvas, sound, "Sound", desk.toggle_sound, ("m",), checked=unmuted, size=small)
        controls.button(canvas, inspect, "Inspect", self._inspect, ("i",), chosen=bool(self.inspector), size=small)
        controls.button(canvas, help_, "Help", self._help, ("h", "f1", "?"), size=small)
        self._menu_button(frame, menu, small)
        controls.key(("f", "f11"), desk.toggle_screen)
        controls.key(("v",), desk.toggle_motion)

    def _draw_help(self, frame: Frame, whole: Rect) -> None:
        canvas, controls = frame.canvas, self.controls
        keys = (*self._scene.keys, *_EVERY_GAME, (controls.cap("q"), "Quit")) if self._scene.playable else ()
        controls.clear()
        canvas.wash(whole, theme.VEIL)
        room = canvas.dialog(whole, 760, 276 + 23 * len(keys))
        opening, way_back = ("How to play", "Back to the game") if self._scene.playable else ("About", "Back")
        canvas.text(f"{opening} {self._game.title}", canvas.cut_top(room, 30).midleft, 24, theme.YELLOW)
        canvas.paragraph(self._scene.how_to_play, canvas.cut_top(room, 86), 15, theme.TEXT)
        for key, meaning in keys:
            left, right = canvas.split(canvas.cut_top(room, 23, gap=0), 1, 2.6)
            canvas.text(_on_this_keyboard(key), left.midleft, 15, theme.YELLOW)
            canvas.text(meaning, right.midleft, 15, theme.MUTED, width=right.width)
        canvas.cut_top(room, 8)
        self._desk.settings_row(canvas, controls, canvas.cut_top(room, theme.BUTTON_HEIGHT))
        back, menu, leave = canvas.split(canvas.cut_top(room, theme.BUTTON_HEIGHT), 2, 1, 1)
        controls.button(canvas, back, way_back, self._help, ("escape", "h", "f1", "?"), primary=True)
        self._menu_button(frame, menu, theme.BODY)
        frame.quit_button(leave)

    def _menu_button(self, frame: Frame, rect: Rect, size: float) -> None:
        objection = None if self._scene.playable else "The menu is for games"
        asks = frame.asks("Leave this game for the menu?")
        self.controls.button(frame.canvas, rect, "Menu", self._to_menu, ("g",), objection, size=size, asks=asks)

    def _help(self) -> None:
        self._helping = not self._helping
        self._pause_for_dialog()

    @property
    def _in_dialog(self) -> bool:
        return self._helping or self.controls.question is not None

    def _pause_for_dialog(self) -> None:
        """Pause while a dialog shows, and resume afterward unless the player had paused."""
        if self._in_dialog and not self._paused_for_dialog and self.snapshot is not None and not self.snapshot.paused:
            self._paused_for_dialog = True
            self.forward(Pause())
        elif self._paused_for_dialog and not self._in_dialog:
            self._paused_for_dialog = False
            self.forward(Resume())

    def _inspect(self) -> None:
        if self.inspector is not None:
            self.inspector.close()
        self.inspector = None if self.inspector else Inspector(self._scheduler)

    def _switch(self, game: Arcade) -> None:
        self.next_game = game
        self.leave()

    def _to_menu(self) -> None:
        self.wants_menu = True
        self.leave()


def _on_this_keyboard(text: str) -> str:
    return text.replace("WASD", keyboard.steering_caps()) if "WASD" in text else text
