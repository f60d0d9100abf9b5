"""The list of kept runs, from which the player picks one to watch."""

from functools import partial

from pygame import Rect

from ...core.errors import BadInput
from ...games.reel import RecordedReel, Rewind, played_game
from ...trace.reader import Trace
from ..desk import Desk
from ..kit import theme
from ..kit.canvas import Canvas
from ..kit.page import Page
from ..kit.widgets import ENTER, draw_thumb
from ..replay.playback import Playback
from ..scenes.kit.results import play_mark, star
from ..store.library import LATEST, MEGABYTE, MOST_IN_ALL, KeptRun

ROWS = 11
TITLE = "Kept runs"


class RunsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.window)
        self.runs = desk.library.runs()
        self.chosen = 0
        #: Set if the viewer leaves in order to play on from one of them.
        self.rewind: Rewind | None = None
        self._desk = desk
        self._titles = [_title_of(run) for run in self.runs]
        self._top = 0
        self._opening = False

    def advance(self, seconds: float) -> bool:
        self._desk.play_music(None if self._window.minimized else "menu")
        if self._opening:
            self._opening = False
            run = self.runs[self.chosen]
            since = self._desk.saves.behind_records().get(run.path.name, 0.0)
            try:
                playback = Playback(self._desk, RecordedReel(run.path), since)
            except BadInput:
                self.controls.refuse("That run is damaged, or is no longer kept")
                return True
            self.visit(playback)
            if playback.rewind is not None:
                self.rewind = playback.rewind
                self.leave()
        return False

    def compose(self, canvas: Canvas) -> None:
        controls = self.controls
        room = canvas.column(900)
        room.inflate_ip(0, min(0, canvas.px(576) - room.height))
        head = canvas.cut_top(room, 48, gap=6)
        title = canvas.text(TITLE, head.midleft, 36, theme.YELLOW)
        motto = f"The latest {LATEST} and those behind a record, in at most {MOST_IN_ALL // MEGABYTE} MB"
        canvas.text(motto, (title.right + canvas.px(18), head.centery + canvas.px(6)), theme.BODY, theme.MUTED)
        folder, watch, back = canvas.split(canvas.cut_bottom(room, 38, gap=10), 3, 1, 1)
        canvas.box(room, theme.SUNKEN)
        rows = canvas.inside(room, 10)
        self._top = max(0, min(self._top, self.chosen), self.chosen - ROWS + 1)
        draw_thumb(canvas, rows.move(canvas.px(5), 0), self._top, ROWS, len(self.runs))
        for index in range(self._top, min(len(self.runs), self._top + ROWS)):
            self._draw_row(canvas, canvas.cut_top(rows, 37.5, gap=4), index)
        if not self.runs:
            off = not self._desk.saves.settings.record_runs
            text = "Record runs is off in the settings." if off else "Play a game, and it will be here."
            canvas.text(text, room.center, theme.LARGE, theme.MUTED, "center")
        canvas.text(
            f"To share one, look in {self._desk.library.folder}", folder.midleft, 13, theme.MUTED, width=folder.width
        )
        nothing = None if self.runs else "There is no run to watch yet"
        controls.button(
            canvas, watch, "Watch", partial(self._open, self.chosen), (*ENTER, "space"), nothing, primary=True
        )
        controls.button(canvas, back, "Menu", self.leave, ("escape", "g"))
        for key, step in (
            ("up", -1),
            ("down", 1),
            ("left", -ROWS),
            ("right", ROWS),
            ("page up", -ROWS),
            ("page down", ROWS),
        ):
            controls.key((key,), partial(self._move, step), repeats=True)
        controls.wheel(room, self._move)
        controls.key(("q",), self.quit)
        self._desk.setting_keys(controls)

    def _draw_row(self, canvas: Canvas, rect: Rect, index: int) -> None:
        run = self.runs[index]
        self.controls.plate(canvas, rect, run.path.name, partial(self._open, index), chosen=index == self.chosen)
        mark, title, caption, record, when = canvas.split(rect.inflate(-canvas.px(20), 0), 0.22, 2, 3.2, 1, 1.5)
        canvas.put(play_mark(canvas.px(18), theme.YELLOW if index == self.chosen else theme.MUTED), mark.center)
        canvas.text(self._titles[index], title.midleft, 17, width=title.width)
        canvas.text(run.caption or "", caption.midleft, theme.BODY, theme.MUTED, width=caption.width)
        if run.is_record:
            badge = canvas.put(star(True, canvas.px(20)), record.midleft, "midleft")
            canvas.text("Record", (badge.right + canvas.px(5), rect.centery), 14, theme.YELLOW)
        canvas.text(f"{run.ended:%Y-%m-%d %H:%M}", when.midright, 14, theme.MUTED, "midright")

    def _move(self, rows: int) -> None:
        self.chosen = max(0, min(len(self.runs) - 1, self.chosen + rows))

    def _open(self, index: int) -> None:
        self.chosen = index
        self._opening = True


def _title_of(run: KeptRun) -> str:
    try:
        return played_game(Trace(run.path)).title
    except BadInput:
        return "Damaged"
