"""Watching a run as its player saw it: the game's own scene, above a bar with pause, speed and scrubbing."""

from functools import partial

from pygame import Rect

from ..games.board import BoardSnapshot
from ..games.reel import Reel, Rewind
from . import theme
from .canvas import Canvas, shape
from .desk import Desk
from .page import Page
from .results import as_time
from .scene import Frame
from .showcase import SCENES
from .widgets import ENTER, Controls, Position

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
STEP_SECONDS = 1.0
#: How much of a frame goes to reading the trace: while the picture can move, and while it waits.
LOAD_SECONDS, HURRIED_LOAD_SECONDS = 0.012, 0.05
BAR_HEIGHT = 72
NO_TRACE = "This run is not recorded, so it cannot be rewound"

_RING = (
    '<circle cx="50" cy="50" r="45" fill="none" stroke="#ffffff" stroke-width="8"/>'
    f'<circle cx="50" cy="50" r="45" fill="none" stroke="{theme.RED}" stroke-width="5"/>'
)


class Playback(Page):
    def __init__(self, desk: Desk, reel: Reel, since: float = 0.0, way_out: str = "Back") -> None:
        """It begins at the run's time `since`."""
        super().__init__(desk.window)
        self.reel = reel
        self.scene = SCENES[reel.game.name, reel.game.mode](reel.game)
        self.position, self.speed, self.playing = 0.0, 1.0, True
        #: Set if the viewer leaves in order to play on.
        self.rewind: Rewind | None = None
        self._desk, self._way_out = desk, way_out
        #: The moment to begin at, until the reel has reached it; and the position to which Play goes back from the end.
        self._awaited: float | None = since
        self._start = 0.0

    @classmethod
    def of_the_loss(cls, desk: Desk, reel: Reel) -> "Playback":
        """The last seconds before the reel's last ending, in slow motion."""
        page = cls(desk, reel)
        page._awaited, page.speed = None, page.scene.slow_motion
        page.position = page._start = max(0.0, reel.positions[reel.endings[-1]] - page.scene.last_seconds)
        return page

    @property
    def snapshot(self) -> BoardSnapshot:
        return self.reel.snapshots[self.reel.index_at(self.position)]

    def advance(self, seconds: float) -> bool:
        reel, loading = self.reel, not self.reel.loaded
        starved = self._awaited is not None or self.position >= reel.length
        reel.load(HURRIED_LOAD_SECONDS if starved or not self.playing else LOAD_SECONDS)
        if not reel.snapshots:
            return loading
        if self._awaited is not None:
            self.position = self._start = reel.position_of(self._awaited) if self._awaited else 0.0
            if reel.loaded or reel.snapshots[-1].at > self._awaited:
                self._awaited = None
            return True
        if not self.playing or self._window.minimized:
            self._desk.play_music(None)
            return loading
        before, self.position = self.snapshot, min(reel.length, self.position + seconds * self.speed)
        self.playing = not (reel.loaded and self.position == reel.length)
        self._desk.play_music(reel.game.name if self.speed >= 1 and self.snapshot.status == "running" else None)
        if self.speed <= 2:
            self._desk.play_sounds(self.scene.sounds(before, self.snapshot))
        return True

    def seek(self, position: float) -> None:
        self.position, self._awaited = min(self.reel.length, max(0.0, position)), None

    def play_or_pause(self) -> None:
        self.playing = not self.playing
        if self.playing and self.reel.loaded and self.position == self.reel.length:
            self.seek(self._start)

    def play_on(self) -> None:
        reel, position = self.reel, self.position
        assert reel.trace is not None
        if self.snapshot.status != "running":  # back to when something could still be done about it
            ending = max(each for each in reel.endings if each <= reel.index_at(position))
            position = reel.positions[ending] - self.scene.rewind_seconds
            index = max(0, min(ending - 1, reel.index_at(position)))
            while reel.snapshots[index].status != "running" and index < ending - 1:
                index += 1
            while index and not self.scene.is_in_time(reel.snapshots[index]):
                index -= 1
            position = reel.positions[index]
        self.rewind = Rewind(reel.game, reel.trace, reel.moment_at(position))
        self.leave()

    def compose(self, canvas: Canvas) -> None:
        above = canvas.area.copy()
        bar = canvas.cut_bottom(above, BAR_HEIGHT, gap=0)
        self.controls.key(("q",), self.quit)
        self.controls.key(("escape",), self.leave)
        self._desk.setting_keys(self.controls)
        if not self.reel.snapshots or self._awaited:
            text = "Finding the moment..." if not self.reel.loaded else "There is nothing to see in this run."
            canvas.text(text, above.center, theme.LARGE, theme.MUTED, "center")
            return
        calm, now = self._desk.saves.settings.reduced_motion, self.reel.moment_at(self.position)
        stage = Canvas(canvas.surface, above, self.scene.design)
        self.scene.draw(
            Frame(stage, Controls(inert=True), now, self.reel.seed, reduced_motion=calm, live=False), self.snapshot
        )
        self._mark_culprit(stage)
        canvas.surface.fill(theme.PANEL, bar)
        room = bar.inflate(-canvas.px(24), -canvas.px(10))
        self._draw_track(canvas, canvas.cut_top(room, 24, gap=4))
        self._draw_buttons(canvas, canvas.cut_top(room, 31))
        if self.reel.trouble is not None and self.position == self.reel.length:
            canvas.tag(" ".join(self.reel.trouble.split()), (bar.centerx, bar.top - canvas.px(8)), theme.PALE_RED, 15)

    def _mark_culprit(self, canvas: Canvas) -> None:
        reel, index = self.reel, self.reel.index_at(self.position)
        ending = next((each for each in reel.endings if each > index), None)
        if self.snapshot.status != "running":
            ending = max(each for each in reel.endings if each <= index)
        if ending is None or reel.positions[ending] - self.position > self.scene.last_seconds + 1e-6:
            return
        culprit = self.scene.culprit(reel.snapshots[ending])
        if culprit is not None and (spot := self.scene.spots.get(culprit.name)) is not None:
            side = max(*spot.size, canvas.px(26)) + canvas.px(26)
            ring = canvas.put(shape(_RING, (side, side)), spot.center)
            canvas.tag(culprit.deed, (ring.centerx, ring.top - canvas.px(2)), theme.PALE_RED, 15)

    def _draw_track(self, canvas: Canvas, row: Rect) -> None:
        reel, length = self.reel, self.reel.length or 1.0
        rect, clock = canvas.split(row, 8.2, 1)
        track = rect.inflate(-canvas.px(14), -canvas.px(15))

        def x_of(position: float) -> float:
            return track.left + track.width * position / length

        def drag(at: Position) -> None:
            self.seek(length * (at[0] - track.left) / track.width)

        canvas.bar(track, self.position / length, theme.YELLOW)
        for ending in reel.endings:
            colour = theme.GREEN if reel.snapshots[ending].status == "won" else theme.RED
            mark = Rect(
                x_of(reel.positions[ending]) - canvas.px(2), rect.top + canvas.px(2), canvas.px(5), canvas.px(20)
            )
            canvas.box(mark, colour, radius=2)
        knob = f'<circle cx="50" cy="50" r="42" fill="{theme.TEXT}" stroke="{theme.PANEL}" stroke-width="12"/>'
        canvas.put(shape(knob, (canvas.px(21),) * 2), (x_of(self.position), rect.centery))
        self.controls.area(rect, drag, drags=True)
        self.controls.wheel(canvas.area, self._step)
        text = f"{as_time(self.position)} of {as_time(reel.length)}{'' if reel.loaded else '+'}"
        canvas.text(text, clock.midright, 15, theme.MUTED, "midright")

    def _draw_buttons(self, canvas: Canvas, row: Rect) -> None:
        controls, button = self.controls, partial(self.controls.button, canvas, size=14)
        leave, back, play, ahead, slower, speed, faster, play_on = canvas.split(
            row, 1, 1.15, 1.2, 1.2, 1.25, 0.5, 1.05, 2.2
        )
        button(leave, self._way_out, self.leave, ("escape", "b", "t"))
        button(back, "Earlier", partial(self._step, -1), ("left",), repeats=True)
        button(play, "Pause" if self.playing else "Play", self.play_or_pause, ("space", "p", "pad x"), name="Play")
        button(ahead, "Later", partial(self._step, 1), ("right",), repeats=True)
        button(slower, "Slower", partial(self._change_speed, -1), ("down", "-"))
        canvas.text(f"{self.speed:g}x", speed.center, theme.BODY, theme.YELLOW, "center")
        button(faster, "Faster", partial(self._change_speed, 1), ("up", "+", "="))
        label = "Play on from here" if self.snapshot.status == "running" else "Rewind and play on"
        button(play_on, label, self.play_on, ENTER, None if self.reel.trace else NO_TRACE, primary=True, size=15)
        controls.key(("home",), partial(self.seek, 0.0))
        controls.key(("end",), lambda: self.seek(self.reel.length))

    def _step(self, steps: int) -> None:
        self.seek(self.position + steps * STEP_SECONDS * self.speed)

    def _change_speed(self, way: int) -> None:
        self.speed = SPEEDS[min(len(SPEEDS) - 1, max(0, SPEEDS.index(self.speed) + way))]
