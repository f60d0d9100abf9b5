"""A page on which the viewer is the scheduler: a puzzle, or a replay that has been taken over."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pygame import Rect

from ...core.choice import Choice, Fault
from ...core.errors import BadInput
from ...core.inspection import Envelope
from ...core.process.shell import shell_words
from ...debugger.move_history import MoveHistory
from ...trace.output import NewFile
from ..kit import theme
from ..kit.canvas import Canvas
from ..kit.page import Page
from ..kit.widgets import ENTER
from ..kit.window import Window
from .stage import Hands
from .view import PausedView

KEYS = (
    ("Click, or 1 to 9", "Deliver an envelope. One with a padlock must wait, and says why"),
    ("Arrows, Enter", "Pick an envelope, and deliver it"),
    ("The red cross, or X", "Lose the picked envelope, where that is allowed"),
    ("U, R", "Undo a step, or all of them"),
    ("Click an actor, or C", "Read its code; the wheel, Page Up and Page Down scroll"),
    ("Z", "Enlarge the game's picture, if there is one"),
    ("S", "Save the run as a trace"),
)


class DrivingPage(Page):
    def __init__(self, window: Window, history: MoveHistory, view: PausedView, name: str, words: Sequence[str]) -> None:
        """A trace is saved under `name`, and `words` are what its replay needs."""
        super().__init__(window)
        self.history = history
        self.view = view
        self.selected: str | None = None
        self.hinted: str | None = None
        #: The digit of each envelope on offer, which it keeps for as long as it is.
        self.keys: dict[str, str] = {}
        #: Stands in for the telling of the latest step, until the next.
        self.caption: str | None = None
        self._name = name
        self._words = words
        self._saved: dict[tuple[Choice, ...], Path] = {}

    @abstractmethod
    def draw_head(self, canvas: Canvas, room: Rect) -> None: ...

    @abstractmethod
    def draw_buttons(self, canvas: Canvas, rects: Sequence[Rect]) -> None:
        """The page's own three buttons."""

    def moved(self) -> None:
        """The position has changed."""
        offered = self.history.picture.offered
        names = [each.name for each in offered]
        kept = {name: key for name, key in self.keys.items() if name in names and self.history.moves}
        free = (key for key in "123456789" if key not in kept.values())
        self.keys = kept | dict(zip((name for name in names if name not in kept), free, strict=False))
        self.selected = offered[0].name if offered and self.selected else None
        self.hinted = None
        self.caption = None
        self.view.picked = None
        if not offered and self.history.picture.broken is None:
            self.caption = "The run is over, and every law held. Undo, and try another order."

    def advance(self, seconds: float) -> bool:
        return self.view.stage.moving

    def deliver(self, envelope: Envelope, fault: Fault | None = None) -> None:
        if envelope.held is not None:
            self.controls.refuse(envelope.held)
        elif fault is not None and fault not in envelope.faults:
            self.controls.refuse("This one cannot be lost")
        elif envelope in self.history.picture.offered:  # or else it is a second click within one frame
            try:
                self.history.make(Choice(envelope.name, fault))
            except BadInput as error:
                self.controls.refuse(str(error))
            self.moved()

    def undo(self) -> None:
        self.history.undo()
        self.moved()

    def reset(self) -> None:
        self.history.reset()
        self.moved()

    def save(self) -> None:
        moves = tuple(self.history.moves)
        if moves not in self._saved:
            try:
                path = NewFile(self._name).save(self.history.driver.trace(moves))
            except BadInput as error:
                self.controls.refuse(str(error))
                return
            self._saved[moves] = path
            print(f"Saved. Watch it: frenzy trace replay {shell_words(path, *self._words)} --window", flush=True)
        self.controls.refuse(f"Saved as {self._saved[moves].absolute()}")

    def compose(self, canvas: Canvas) -> None:
        controls = self.controls
        picture = self.history.picture
        room = canvas.inside(canvas.area, 10)
        self.draw_head(canvas, canvas.cut_top(room, 52, gap=6))
        undo, reset, save, *others = canvas.split(canvas.cut_bottom(room, 36, gap=6), *[1] * 6)
        hands = Hands(self.deliver, partial(self.deliver, fault="lost"), self.keys, self.selected, self.hinted)
        self.view.draw(canvas, controls, room, picture, self._pick, hands=hands, caption=self.caption)
        nothing = None if self.history.moves else "No step has been taken yet"
        controls.button(canvas, undo, "Undo", self.undo, ("u", "backspace"), nothing, repeats=True)
        controls.button(canvas, reset, "Reset", self.reset, ("r",), nothing)
        controls.button(canvas, save, "Save trace", self.save, ("s",))
        for envelope in picture.offered:
            controls.key(self.keys.get(envelope.name, ""), partial(self.deliver, envelope))
        controls.key(("up", "left"), partial(self._select, -1), repeats=True)
        controls.key(("down", "right"), partial(self._select, 1), repeats=True)
        controls.key((*ENTER, "space"), partial(self._deliver_selected, None))
        controls.key(("x",), partial(self._deliver_selected, "lost"))
        controls.key(("c",), self._pick_next)
        controls.key(("z",), self.view.enlarge)
        controls.key(("q",), self.quit)
        self.draw_buttons(canvas, others)

    def _pick(self, name: str) -> None:
        self.view.picked = None if name == self.view.picked else name

    def _pick_next(self) -> None:
        names = [None, *(actor.name for actor in self.history.picture.actors)]
        self.view.picked = (
            names[(names.index(self.view.picked) + 1) % len(names)] if self.view.picked in names else None
        )

    def _select(self, way: int) -> None:
        names = [each.name for each in self.history.picture.offered]
        if names:
            index = names.index(self.selected) + way if self.selected in names else min(way, 0)
            self.selected = names[index % len(names)]
            self.hinted = None

    def _deliver_selected(self, fault: Fault | None) -> None:
        chosen = next((each for each in self.history.picture.offered if each.name == self.selected), None)
        if chosen is not None:
            self.deliver(chosen, fault)
        elif self.history.picture.offered:
            self._select(1)


class TakeoverPage(DrivingPage):
    """Goes on from a delivery of a trace, in any order."""

    def __init__(self, window: Window, history: MoveHistory, view: PausedView, after: str, system: str | None) -> None:
        super().__init__(window, history, view, "another-order", ["--system", system] if system else [])
        self._after = after
        self.moved()

    def draw_head(self, canvas: Canvas, room: Rect) -> None:
        canvas.box(room, theme.PANEL)
        room = canvas.inside(room, 12)
        title = canvas.text("You are the scheduler", room.midleft, 22, theme.YELLOW)
        text = f"Taken over after {self._after}. Click an envelope to deliver it."
        canvas.text(text, (title.right + canvas.px(16), room.centery), 15, theme.MUTED)
        canvas.text(f"Steps {len(self.history.moves)}", room.midright, theme.LARGE, anchor="midright")

    def draw_buttons(self, canvas: Canvas, rects: Sequence[Rect]) -> None:
        self.controls.button(canvas, rects[0], "Help", self.toggle_help, ("h", "f1", "?"))
        self.controls.button(canvas, rects[1].union(rects[2]), "Back to the record", self.leave, ("escape",))
        if self.helping:
            text = "The real actors have followed the trace this far. From here, nothing arrives until you deliver it."
            self.draw_help(canvas, "Taking over", text, KEYS)
        else:
            self.view.draw_tip(canvas, self.controls)
