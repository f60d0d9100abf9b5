"""Watching a run as its player saw it: the game's own scene, above a bar with pause, speed and scrubbing."""

import math
from functools import partial

from pygame import Rect

from ...games.kit.board import BoardSnapshot
from ...games.reel import Reel, Rewind
from ..desk import Desk
from ..kit import theme
from ..kit.canvas import Canvas, shape, text_width
from ..kit.page import prose
from ..kit.widgets import ENTER, HELP_KEYS, Controls
from ..scenes.catalogue import SCENES
from ..scenes.kit.results import as_time
from ..scenes.kit.scene import Culprit, Frame
from .transport import TransportPage

STEP_SECONDS = 1.0
#: How much of a frame goes to reading the trace while the picture can move.
LOAD_SECONDS = 0.012
#: And while the picture waits.
HURRIED_LOAD_SECONDS = 0.05
BAR_HEIGHT = 72
NO_TRACE = "This run is not recorded, so it cannot be rewound"
NO_PLAYER = "A stress test has no player, so there is nothing to play on"

_HELP = (
    "This is the run as its player saw it, with long waits cut short. On the bar, a red mark is a loss and a green "
    "one a win. You can play on from any moment: that starts a new, unranked run, and leaves this one as it is."
)
_KEYS = (
    ("Space or P", "Pause and play"),
    ("Left and Right", "Earlier and later; or turn the wheel, or drag the bar"),
    ("Home and End", "The start and the end"),
    ("Down and Up", "Slower and faster"),
    ("Enter", "Play on from here, or from shortly before the game ended"),
    ("M, F, V", "Sound, full screen, reduced motion"),
    ("Esc", "Stop watching"),
)
_RING = (
    '<circle cx="50" cy="50" r="45" fill="none" stroke="#ffffff" stroke-width="8"/>'
    f'<circle cx="50" cy="50" r="45" fill="none" stroke="{theme.RED}" stroke-width="5"/>'
)


class Playback(TransportPage):
    speeds = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)

    def __init__(self, desk: Desk, reel: Reel, since: float = 0.0, way_out: str = "Back") -> None:
        """It begins at the run's time `since`."""
        super().__init__(desk.window)
        self.reel = reel
        self.scene = SCENES[reel.game.name, reel.game.mode](reel.game)
        self.position = 0.0
        self.playing = True
        #: Set if the viewer leaves in order to play on.
        self.rewind: Rewind | None = None
        self._desk = desk
        self._way_out = way_out
        #: The moment to begin at, until the reel has reached it; and the position to which Play goes back from the end.
        self._awaited: float | None = since
        self._start = 0.0
        #: The position of the loss, if the reel holds only the seconds before it and so cannot tell the run's time.
        self._loss: float | None = None
        self._words_below = False
        #: The whole run, while it is being read and the reel holds only the end of it.
        self._whole: Reel | None = None
        self._since = since

    @classmethod
    def of_the_loss(cls, desk: Desk, reel: Reel) -> "Playback":
        """The last seconds before the reel's last ending, in slow motion."""
        page = cls(desk, reel)
        page._awaited = None
        page.speed = page.scene.slow_motion
        page._loss = reel.positions[reel.endings[-1]]
        page.position = max(0.0, page._loss - page.scene.last_seconds)
        page._start = page.position
        return page

    @classmethod
    def of_the_present(cls, desk: Desk, recent: Reel, whole: Reel, since: float) -> "Playback":
        """Paused at the end of a run that is being played. Play goes back to the run's time `since`."""
        page = cls(desk, recent, since)
        page._awaited = None
        page._whole = whole
        page.playing = False
        page.position = recent.positions[-1]
        return page

    def _read_the_whole(self, whole: Reel) -> None:
        whole.load(LOAD_SECONDS)
        if not whole.loaded:
            return
        self._whole = None
        if whole.trouble is not None:
            self.controls.refuse(" ".join(whole.trouble.split()))
            return
        for snapshot in self.reel.snapshots:
            if not whole.snapshots or snapshot.at > whole.snapshots[-1].at:  # the file lags a little behind the game
                whole.add(snapshot)
        moment = self.reel.moment_at(self.position)
        self.reel = whole
        position = whole.position_of(moment)
        self.seek(position + max(0.0, moment - whole.moment_at(position)))
        self._start = whole.position_of(self._since)

    @property
    def snapshot(self) -> BoardSnapshot:
        return self.reel.snapshots[self.reel.index_at(self.position)]

    def advance(self, seconds: float) -> bool:
        loading = not self.reel.loaded or self._whole is not None
        if self._whole is not None:
            self._read_the_whole(self._whole)
        reel = self.reel
        starved = self._awaited is not None or self.position >= reel.length
        reel.load(HURRIED_LOAD_SECONDS if starved or not self.playing else LOAD_SECONDS)
        if not reel.snapshots:
            return loading
        if self._awaited is not None:
            if self._awaited == math.inf:
                self.position = reel.length
            else:
                self.position = reel.position_of(self._awaited) if self._awaited else 0.0
                self._start = self.position
            if reel.loaded or reel.snapshots[-1].at > self._awaited:
                self._awaited = None
            return True
        if not self.playing or self.helping or self._window.minimized:
            self._desk.play_music(None)
            return loading
        before = self.snapshot
        self.position = min(reel.length, self.position + seconds * self.speed)
        self.playing = not (reel.loaded and self.position == reel.length)
        tune = reel.game.name if self.speed >= 1 and self.scene.under_way(self.snapshot) else None
        self._desk.play_music(tune, self.scene.layers(self.snapshot))
        if self.speed <= 2:
            self._desk.play_sounds(self.scene.sounds(before, self.snapshot))
        return True

    def seek(self, position: float) -> None:
        self.position = min(self.reel.length, max(0.0, position))
        self._awaited = None

    def seek_end(self) -> None:
        """Which may mean waiting until the trace has been read."""
        self.seek(self.reel.length)
        if not self.reel.loaded:
            self._awaited = math.inf

    def play_or_pause(self) -> None:
        self.playing = not self.playing
        if self.playing and self.reel.loaded and self.position >= self.reel.positions[-1]:
            self.seek(self._start)

    @property
    def _ending_to_undo(self) -> int | None:
        """The ending that is past, or that the slow motion is about to show and it is too late to prevent."""
        if self.snapshot.status != "running":
            return max(each for each in self.reel.endings if each <= self.reel.index_at(self.position))
        if self._loss is not None and self._start <= self.position <= self._loss:
            return self.reel.endings[-1]
        return None

    def play_on(self) -> None:
        reel = self.reel
        position = self.position
        assert reel.trace is not None
        if (ending := self._ending_to_undo) is not None:  # back to when something could still be done about it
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
            self._draw_no_picture(canvas)
            return
        calm = self._desk.saves.settings.reduced_motion
        now = self.reel.moment_at(self.position)
        stage = Canvas(canvas.surface, above, self.scene.design)
        self.scene.draw(
            Frame(stage, Controls(inert=True), now, self.reel.seed, reduced_motion=calm, live=False), self.snapshot
        )
        self.scene.look_around(self.controls)
        self._mark_culprit(stage)
        canvas.surface.fill(theme.PANEL, bar)
        room = bar.inflate(-canvas.px(24), -canvas.px(10))
        self._draw_track(canvas, canvas.cut_top(room, 24, gap=4))
        self._draw_buttons(canvas, canvas.cut_top(room, 31))
        if self.reel.trouble is not None and self.position == self.reel.length:
            canvas.tag(" ".join(self.reel.trouble.split()), (bar.centerx, bar.top - canvas.px(8)), theme.PALE_RED, 15)
        if self.helping:
            self.draw_help(canvas, "Watching a run", _HELP, _KEYS)

    def _draw_no_picture(self, canvas: Canvas) -> None:
        reel = self.reel
        empty = reel.loaded and not reel.snapshots
        room = canvas.dialog(canvas.area, 640, 250 if empty else 140)
        heading = "There is nothing to see in this run" if empty else "Finding the moment..."
        canvas.text(heading, canvas.cut_top(room, 34).midleft, 24, theme.YELLOW)
        button = canvas.split(canvas.cut_bottom(room, theme.BUTTON_HEIGHT), 1, 1, 1)[1]
        keys = ("escape", *ENTER) if empty else ("escape",)
        self.controls.button(canvas, button, self._way_out, self.leave, keys, primary=empty)
        if empty:
            reason = reel.trouble or "Its recording stops before the game's first picture."
            prose(canvas, reason, room, 15, theme.TEXT, from_top=True)

    def _mark_culprit(self, canvas: Canvas) -> None:
        reel = self.reel
        index = self.reel.index_at(self.position)
        ending = next((each for each in reel.endings if each > index), None)
        if self.snapshot.status != "running":
            ending = max(each for each in reel.endings if each <= index)
        if ending is None or reel.positions[ending] - self.position > self.scene.last_seconds + 1e-6:
            return
        culprit = self.scene.culprit(reel.snapshots[ending])
        if culprit is not None and (spot := self.scene.spots.get(culprit.name)) is not None:
            side = max(*spot.size, canvas.px(26)) + canvas.px(26)
            ring = canvas.put(shape(_RING, (side, side)), spot.center)
            self._draw_caption(canvas, culprit, ring)

    def _draw_caption(self, canvas: Canvas, culprit: Culprit, ring: Rect) -> None:
        """Above the ring or below it. The words change sides only to keep off the player, or on the screen."""
        size = (text_width(culprit.caption, canvas.px(15)) + canvas.px(20), canvas.px(32))
        above = Rect((0, 0), size)
        below = Rect((0, 0), size)
        above.midbottom = ring.midtop
        below.midtop = ring.midbottom
        victim = self.scene.spots.get(culprit.victim) if culprit.victim else None

        def faults(plate: Rect) -> tuple[bool, bool]:
            shown = plate.clamp(canvas.area)
            return victim is not None and shown.colliderect(victim), shown.top != plate.top

        if faults(above) != faults(below):
            self._words_below = faults(below) < faults(above)
        canvas.tag(culprit.caption, (below if self._words_below else above).midbottom, theme.PALE_RED, 15)

    def _draw_track(self, canvas: Canvas, row: Rect) -> None:
        reel = self.reel
        rect, clock, help_ = canvas.split(row, 8, 1.25, 0.9)
        marks = [
            (reel.positions[ending], theme.GREEN if reel.snapshots[ending].status == "won" else theme.RED, 5)
            for ending in reel.endings
        ]
        self.draw_scrub_bar(canvas, rect, self.position, reel.length, marks, self.seek)
        self.controls.wheel(canvas.area, self._step)
        canvas.text(self._clock(), clock.center, 15, theme.MUTED, "center")
        self.controls.button(canvas, help_, "Help", self.toggle_help, HELP_KEYS, size=theme.SMALL)

    def _clock(self) -> str:
        if self._whole is not None:
            return f"{as_time(max(0.0, self.reel.positions[-1] - self.position))} ago"
        if self._loss is None:
            return f"{as_time(self.position)} of {as_time(self.reel.length)}{'' if self.reel.loaded else '+'}"
        return f"{self._loss - self.position:.1f} s to go" if self.position < self._loss else "The end"

    def _draw_buttons(self, canvas: Canvas, row: Rect) -> None:
        controls = self.controls
        button = partial(self.controls.button, canvas, size=14)
        leave, back, play, ahead, speed, play_on = canvas.split(row, 1, 1.15, 1.2, 1.2, 3, 2.2)
        button(leave, self._way_out, self.leave, ("escape", "b", "t"))
        button(back, "Earlier", partial(self._step, -1), ("left",), repeats=True)
        self.draw_play_button(canvas, play, ("space", "p", "pad x"))
        button(ahead, "Later", partial(self._step, 1), ("right",), repeats=True)
        self.draw_speed(canvas, speed, ("down", "-"), ("up", "+", "="))
        label = "Play on from here" if self._ending_to_undo is None else "Rewind and play on"
        objection = NO_PLAYER if not self.scene.playable else None if self.reel.trace else NO_TRACE
        button(play_on, label, self.play_on, ENTER, objection, primary=True, size=15)
        controls.key(("home",), partial(self.seek, 0.0))
        controls.key(("end",), self.seek_end)

    def _step(self, steps: int) -> None:
        self.seek(self.position + steps * STEP_SECONDS * self.speed)
