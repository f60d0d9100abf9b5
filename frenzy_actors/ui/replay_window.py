"""The time-travel debugger: a game's own scene beside the chart of its messages."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial

from pygame import Rect

from ..trace.selection import concerns
from ..trace.text import effects, summarize
from . import theme
from .canvas import Canvas
from .chart import draw_chart
from .scene import AnyScene, Frame
from .timeline import Timeline
from .widgets import Controls, Position
from .window import Window

DESIGN = (1360, 860)
SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 16.0)
LOAD_SECONDS = 0.02
MOST_MARKS = 300
#: A still picture is drawn this long after its moment, when every glide has come to rest.
SETTLED_SECONDS = 1.0


class ReplayWindow:
    def __init__(self, timeline: Timeline, scene: AnyScene | None, window: Window, *, at_end: bool = False) -> None:
        self.controls = Controls()
        self.number = 1
        self.playing = False
        self.speed = 1.0
        #: The actor whose messages alone are shown.
        self.followed: str | None = None
        self._timeline, self._scene, self._window = timeline, scene, window
        self._playhead = 0.0
        self._its_numbers: list[int] = []
        self._searched = 0
        self._keep_to_end = at_end
        self._leaving = False
        window.show("Frenzy replay")

    def leave(self) -> None:
        self._leaving = True

    def watch(self) -> None:
        last = time.monotonic()
        while not (self._leaving or self._window.closed):
            now = time.monotonic()
            self.frame(min(now - last, 0.25))
            last = now
            self._window.wait_for_frame()

    def frame(self, seconds: float) -> None:
        timeline = self._timeline
        stirred = self._window.poll(self.controls) or self.playing or not timeline.loaded
        timeline.load(LOAD_SECONDS)
        if self._keep_to_end:
            self.number = max(1, len(timeline.lines))
        elif self.playing and timeline.lines:
            self._playhead = min(self._playhead + seconds * self.speed, timeline.times[-1])
            self.number = max(self.number, timeline.number_at(self._playhead))
            self.playing = not (timeline.loaded and self.number == len(timeline.lines))
        if stirred:
            self.draw()
            self._window.flip()

    def go_to(self, number: int) -> None:
        if self._timeline.lines:
            self.number = min(len(self._timeline.lines), max(1, number))
            self.playing = self._keep_to_end = False

    def _numbers(self) -> Sequence[int]:
        """The deliveries that the chart shows and the arrow keys step through."""
        lines = self._timeline.lines
        if self.followed is None:
            return range(1, len(lines) + 1)
        self._its_numbers += [line.n for line in lines[self._searched :] if concerns(line, (self.followed,))]
        self._searched = len(lines)
        return self._its_numbers

    def _follow(self, name: str | None) -> None:
        self.followed = None if name == self.followed else name
        self._its_numbers, self._searched = [], 0

    def _step(self, way: int, numbers: Sequence[int] | None = None) -> None:
        numbers = self._numbers() if numbers is None else numbers
        index = bisect_right(numbers, self.number) if way > 0 else bisect_left(numbers, self.number) - 1
        self.go_to(numbers[index] if 0 <= index < len(numbers) else self.number)

    def _play_or_pause(self) -> None:
        playing = not self.playing
        self.go_to(1 if playing and self.number == len(self._timeline.lines) else self.number)
        self.playing, self._playhead = playing, self._timeline.times[self.number - 1]

    def _change_speed(self, way: int) -> None:
        self.speed = SPEEDS[min(len(SPEEDS) - 1, max(0, SPEEDS.index(self.speed) + way))]

    def draw(self) -> None:
        surface, controls, timeline = self._window.surface, self.controls, self._timeline
        surface.fill(theme.BACKGROUND)
        canvas = Canvas(surface, surface.get_rect(), DESIGN)
        controls.clear()
        controls.key(("q",), self.leave)
        if not timeline.lines:
            canvas.text("There is no delivery to show.", canvas.area.center, theme.LARGE, theme.MUTED, "center")
            return
        room = canvas.inside(canvas.area, 12)
        upper = canvas.cut_top(room, room.height / canvas.scale - 150)
        chart = upper
        if self._scene is not None:
            stage, chart = canvas.split(upper, self._scene.design[0] / self._scene.design[1] * 1.25, 1)
            self._draw_scene(self._scene, canvas, stage)
        canvas.box(chart, theme.PANEL)
        inner = canvas.inside(chart, 12)
        which = "All messages. Click a piece or a name for its own."
        if self.followed is not None:
            which = f"The messages of {self.followed}. Esc shows all."
        canvas.text(which, canvas.cut_top(inner, 18).midleft, theme.SMALL, theme.MUTED, width=inner.width)
        controls.wheel(chart, self._step)
        numbers, labels = self._numbers(), timeline.labels
        draw_chart(canvas, controls, inner, timeline.lines, numbers, self.number, labels, self.go_to, self._follow)
        self._draw_delivery(canvas, canvas.cut_top(room, 56))
        self._draw_timeline(canvas, canvas.cut_top(room, 30))
        self._draw_buttons(canvas, canvas.cut_top(room, theme.BUTTON_HEIGHT))

    def _draw_scene(self, scene: AnyScene, whole: Canvas, stage: Rect) -> None:
        timeline = self._timeline
        canvas = Canvas(whole.surface, stage, scene.design)
        now = self._playhead if self.playing else timeline.times[self.number - 1] + SETTLED_SECONDS
        with canvas.clipped(stage):
            scene.draw(
                Frame(canvas, Controls(inert=True), now, timeline.seed, live=False), timeline.snapshot(self.number)
            )
            if self.followed in scene.spots:
                whole.box(scene.spots[self.followed].inflate(10, 10), "#ffffff00", theme.BLUE, radius=8)
            scene.name_piece(whole, self.controls.pointer)
        self.controls.area(stage, lambda position: self._follow(scene.piece_at(position)))

    def _draw_delivery(self, canvas: Canvas, room: Rect) -> None:
        timeline = self._timeline
        line, width = timeline.lines[self.number - 1], room.width
        of = f"{len(timeline.lines):,}" + ("" if timeline.loaded else " so far")
        cause = "from outside" if line.cause is None else f"caused by {line.cause:,}"
        text = f"{line.n:,} of {of}, at {line.t:.4f} s, {cause}:   {summarize(line)}"
        canvas.text(text, canvas.cut_top(room, 28, gap=0).midleft, theme.BODY, theme.YELLOW, width=width)
        if timeline.trouble is not None and self.number == len(timeline.lines):
            canvas.text(" ".join(str(timeline.trouble).split()), room.midleft, 14, theme.RED, width=width)
        else:
            canvas.text(effects(line).strip() or "No events", room.midleft, 14, theme.GREEN, width=width)

    def _draw_timeline(self, canvas: Canvas, rect: Rect) -> None:
        timeline = self._timeline
        track, length = rect.inflate(-canvas.px(16), -canvas.px(20)), timeline.times[-1] or 1.0

        def x_of(number: int) -> int:
            return track.left + round(track.width * timeline.times[number - 1] / length)

        def drag(position: Position) -> None:
            self.go_to(timeline.number_at(length * (position[0] - track.left) / track.width))

        canvas.box(track, theme.RAISED, radius=5)
        for number in timeline.notable[:: 1 + len(timeline.notable) // MOST_MARKS]:
            canvas.surface.fill(theme.GREEN, (x_of(number), track.top, canvas.px(1.5), track.height))
        knob = Rect(0, 0, canvas.px(12), rect.height)
        knob.center = (x_of(self.number), rect.centery)
        canvas.box(knob, theme.YELLOW, radius=5)
        self.controls.area(rect, drag, drags=True)

    def _draw_buttons(self, canvas: Canvas, row: Rect) -> None:
        controls, timeline = self.controls, self._timeline
        rects = iter(canvas.split(row, 1, 1.3, 1, 1.2, 1.1, 1.1, 1, 0.9, 0.55, 0.9, 0.8))
        button = partial(controls.button, canvas, size=15)
        button(next(rects), "Start", partial(self.go_to, 1), ("home",))
        button(next(rects), "Last event", partial(self._step, -1, timeline.notable), ("b",))
        button(next(rects), "Back", partial(self._step, -1), ("left",), repeats=True)
        button(
            next(rects),
            "Pause" if self.playing else "Play",
            self._play_or_pause,
            ("space",),
            primary=True,
            name="Play",
        )
        button(next(rects), "Step", partial(self._step, 1), ("right",), repeats=True)
        button(next(rects), "Next event", partial(self._step, 1, timeline.notable), ("n",))
        button(next(rects), "End", lambda: self.go_to(len(timeline.lines)), ("end",))
        button(next(rects), "Slower", partial(self._change_speed, -1), ("-",))
        canvas.text(f"{self.speed:g}x", next(rects).center, anchor="center")
        button(next(rects), "Faster", partial(self._change_speed, 1), ("+", "="))
        button(next(rects), "Quit", self.leave, ("q",))
        controls.key(("up",), partial(self._step, -1, timeline.eventful), repeats=True)
        controls.key(("down",), partial(self._step, 1, timeline.eventful), repeats=True)
        controls.key(("escape",), partial(self._follow, None))
