"""The time-travel debugger: the picture of a paused run, at any delivery of a trace."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial

from pygame import Rect

from ...core.errors import BadInput
from ...debugger.move_history import MoveHistory
from ...debugger.picture import Picture
from ...debugger.timeline import Timeline
from ...trace.selection import concerns
from ..kit import theme
from ..kit.canvas import Canvas
from ..kit.widgets import HELP_KEYS
from ..kit.window import Window
from ..paused.driving import TakeoverPage
from ..paused.portraits import icon
from ..paused.view import PausedView
from ..scenes.kit.scene import AnyScene
from .transport import TransportPage

#: A run that is not a game has no pace of its own, and plays at this many deliveries a second.
DELIVERIES_A_SECOND = 2.0
LOAD_SECONDS = 0.02
MOST_MARKS = 300
NO_PROGRAM = "Give --system to see the actors' fields and code, and to take over."

_HELP = (
    "Each shelf is an actor, with its fields and the mail that waits for it. Yellow marks what the latest delivery "
    "changed, and the lines that ran. In the chart, an arrow slants from a send down to its delivery, so arrows "
    "that cross are messages that overtook one another. Red marks a broken law."
)
_KEYS = (
    ("Space, + and -", "Play or pause, faster, slower"),
    ("Left, Right, the wheel", "One delivery back or forward"),
    ("Up, Down", "The previous or next delivery with any event"),
    ("B, N", "The previous or next mark on the timeline: an event or a broken law"),
    ("Home, End, drag", "Go anywhere"),
    ("Click an actor or a piece", "Show its code, and only its messages; Esc shows all"),
    ("Page Up, Page Down", "Scroll the code"),
    ("Z", "Swap the actors for the game's own picture, and back"),
    ("T", "Take over from here, and choose another order"),
)


class ReplayWindow(TransportPage):
    speeds = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 16.0)

    def __init__(
        self,
        timeline: Timeline,
        scene: AnyScene | None,
        window: Window,
        *,
        at_end: bool = False,
        system: str | None = None,
        glides: bool = True,
    ) -> None:
        super().__init__(window)
        self.number = 1
        self.view = PausedView(scene, timeline.seed, glides=glides)
        #: The page on which the viewer has taken over, once this frame's events are done with.
        self.takeover: TakeoverPage | None = None
        if timeline.program is None:
            self.view.no_source = NO_PROGRAM
        self._timeline = timeline
        self._system = system
        self._playhead = 0.0
        self._played_from = 0
        self._its_numbers: list[int] = []
        self._searched = 0
        self._keep_to_end = at_end
        self._shown: tuple[object, Picture] | None = None
        window.show("Frenzy replay")

    @property
    def followed(self) -> str | None:
        """The actor whose messages alone are shown."""
        return self.view.picked

    @property
    def picture(self) -> Picture:
        timeline = self._timeline
        key = (self.number, self.followed, timeline.loaded, min(len(timeline.lines), self.number + 1000))
        if self._shown is None or self._shown[0] != key:
            self._shown = key, timeline.picture(self.number, self._numbers())
        return self._shown[1]

    def advance(self, seconds: float) -> bool:
        timeline = self._timeline
        if self.takeover is not None:
            self.visit(self.takeover)
            self.takeover = None
        stirred = self.playing or not timeline.loaded or self.view.stage.moving
        if not timeline.loaded:
            timeline.load(LOAD_SECONDS)
        if self._keep_to_end:
            self.number = max(1, len(timeline.lines))
        elif self.playing and timeline.lines:
            self._playhead += seconds * self.speed * (1 if self._timed else DELIVERIES_A_SECOND)
            self._playhead = min(self._playhead, self._place(len(timeline.lines)))
            reached = max(self.number, self._number_at(self._playhead))
            self.number = min((each for each in timeline.broken if self.number < each <= reached), default=reached)
            at_the_end = timeline.loaded and self.number == len(timeline.lines)
            self.playing = not (at_the_end or (self.number in timeline.broken and self.number != self._played_from))
        return stirred

    def go_to(self, number: int) -> None:
        if self._timeline.lines:
            self.number = min(len(self._timeline.lines), max(1, number))
            self.playing = False
            self._keep_to_end = False

    @property
    def _timed(self) -> bool:
        """Whether the timeline measures seconds. Only a game of some length has a pace of its own."""
        return self.view.scene is not None and len(self._timeline.lines) > 40 and self._timeline.times[-1] > 0

    def _place(self, number: int) -> float:
        return self._timeline.times[number - 1] if self._timed else number - 1

    def _number_at(self, place: float) -> int:
        return self._timeline.number_at(place) if self._timed else int(place) + 1

    def _numbers(self) -> Sequence[int]:
        """The deliveries that the chart shows and the arrow keys step through."""
        lines = self._timeline.lines
        if self.followed is None:
            return range(1, len(lines) + 1)
        self._its_numbers += [line.n for line in lines[self._searched :] if concerns(line, (self.followed,))]
        self._searched = len(lines)
        return self._its_numbers

    def _follow(self, name: str | None) -> None:
        self.view.picked = None if name == self.followed else name
        self._its_numbers = []
        self._searched = 0

    def _step(self, way: int, numbers: Sequence[int] | None = None) -> None:
        numbers = self._numbers() if numbers is None else numbers
        index = bisect_right(numbers, self.number) if way > 0 else bisect_left(numbers, self.number) - 1
        if 0 <= index < len(numbers):
            self.go_to(numbers[index])
        else:
            self.go_to(self.number)
            self.controls.refuse(f"There is none {'after' if way > 0 else 'before'} this")

    def play_or_pause(self) -> None:
        playing = not self.playing
        self.go_to(1 if playing and self.number == len(self._timeline.lines) else self.number)
        self.playing = playing
        self._playhead = self._place(self.number)
        self._played_from = self.number

    def _take_over(self) -> None:
        timeline = self._timeline
        self.go_to(self.number)
        try:
            history = MoveHistory(timeline.take_over(self.number))
        except BadInput as error:
            self.controls.refuse(str(error))
            return
        view = PausedView(self.view.scene, timeline.seed, glides=self.view.glides)
        self.takeover = TakeoverPage(
            self._window, history, view, f"{timeline.unit.lower()} {self.number:,}", self._system
        )

    def compose(self, canvas: Canvas) -> None:
        controls = self.controls
        timeline = self._timeline
        controls.key(("q",), self.leave)
        if not timeline.lines:
            text = " ".join(str(timeline.trouble or "There is no delivery to show. Q quits.").split())
            canvas.text(text, canvas.area.center, theme.BODY, theme.MUTED, "center", canvas.area.width)
            return
        room = canvas.inside(canvas.area, 10)
        self._draw_head(canvas, canvas.cut_top(room, 32, gap=6))
        buttons = canvas.cut_bottom(room, 34, gap=4)
        track = canvas.cut_bottom(room, 24, gap=4)
        troubled = timeline.trouble is not None and self.number == len(timeline.lines)
        caption = " ".join(str(timeline.trouble).split()) if troubled else None
        now = self._playhead if self.playing and self._timed else None
        self.view.draw(canvas, controls, room, self.picture, self._follow, go_to=self.go_to, caption=caption, now=now)
        controls.wheel(self.view.chart.union(track), self._step)
        self._draw_timeline(canvas, track)
        self._draw_buttons(canvas, buttons)
        if self.helping:
            self.draw_help(canvas, "The replay window", _HELP, _KEYS)
        else:
            self.view.draw_tip(canvas, controls)

    def _draw_head(self, canvas: Canvas, row: Rect) -> None:
        timeline = self._timeline
        button = partial(self.controls.button, canvas, size=14)
        words, game, take, help_, leave = canvas.split(row, 5.2, 1.25, 1.25, 0.9, 0.9)
        of = f"{len(timeline.lines):,}" + ("" if timeline.loaded else " so far")
        text = f"{timeline.unit} {self.number:,} of {of}, at {timeline.lines[self.number - 1].t:.3f} s"
        used = canvas.text(text, words.midleft, theme.BODY, theme.YELLOW, width=words.width)
        which = timeline.trace.header.game if self.followed is None else f"Only {self.followed}. Esc shows all."
        spare = words.right - used.right - canvas.px(12)
        canvas.text(which, (used.right + canvas.px(12), row.centery), 14, theme.MUTED, width=max(1, spare))
        if self.view.scene is not None:
            button(game, "Game", self.view.enlarge, ("z",), checked=self.view.enlarged)
        button(take, "Take over", self._take_over, ("t",), NO_PROGRAM if timeline.program is None else None)
        button(help_, "Help", self.toggle_help, HELP_KEYS)
        button(leave, "Quit", self.leave, ("q",))

    def _draw_timeline(self, canvas: Canvas, rect: Rect) -> None:
        timeline = self._timeline
        notable = timeline.notable[:: 1 + len(timeline.notable) // MOST_MARKS]
        marks = [(self._place(number), theme.GREEN, 2) for number in notable]
        length = self._place(len(timeline.lines))
        point_of = self.draw_scrub_bar(canvas, rect, self._place(self.number), length, marks, self._seek)
        for number in timeline.broken:
            canvas.put(icon("lose", canvas.px(16)), point_of(self._place(number)))

    def _seek(self, place: float) -> None:
        self.go_to(self._number_at(place if self._timed else round(place)))

    def _draw_buttons(self, canvas: Canvas, row: Rect) -> None:
        controls = self.controls
        timeline = self._timeline
        rects = iter(canvas.split(row, 1.1, 1.55, 1, 1.25, 1.1, 1.25, 0.9, 2.6))
        button = partial(controls.button, canvas, size=14)
        button(next(rects), "Start", partial(self.go_to, 1), ("home",))
        button(next(rects), "Previous event", partial(self._step, -1, timeline.notable), ("b",))
        button(next(rects), "Back", partial(self._step, -1), ("left",), repeats=True, name="Step back")
        self.draw_play_button(canvas, next(rects), ("space",), primary=True)
        button(next(rects), "Step", partial(self._step, 1), ("right",), repeats=True)
        button(next(rects), "Next event", partial(self._step, 1, timeline.notable), ("n",))
        button(next(rects), "End", lambda: self.go_to(len(timeline.lines)), ("end",))
        self.draw_speed(canvas, next(rects), ("-",), ("+", "="))
        controls.key(("up",), partial(self._step, -1, timeline.eventful), repeats=True)
        controls.key(("down",), partial(self._step, 1, timeline.eventful), repeats=True)
        controls.key(("escape",), partial(self._follow, None))
