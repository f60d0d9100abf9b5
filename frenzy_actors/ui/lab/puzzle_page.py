"""One puzzle: its story, the run itself, and the lesson after a win."""

import time
from collections.abc import Sequence

from pygame import Rect, Surface

from ...core.process.shell import shell_words
from ...debugger.move_history import MoveHistory
from ...lab.puzzle import Playable
from ...search.verdict import counted
from ..audio.sounds import Sound
from ..desk import Desk
from ..kit import theme
from ..kit.canvas import Canvas, art
from ..kit.page import prose
from ..kit.widgets import ENTER
from ..paused.driving import KEYS, DrivingPage
from ..paused.portraits import portrait, stars
from ..paused.view import PausedView
from ..scenes.kit.scene import AnyScene
from ..store.saves import Saves
from .threads_view import THREAD_KEYS, ThreadsView

#: The broken law shows for this long before the lesson covers it.
GLOAT_SECONDS = 1.3

_COVERS = {
    "sandwich": ("chef", "plate"),
    "start-order": ("guest", "waiter"),
    "lost-update": ("ann", "account"),
    "charged-twice": ("shop", "card"),
    "two-phase-commit": ("envelope", "database"),
    "ghost-move": ("player", "enemy"),
    "late-spawn": ("spawner", "enemy"),
    "double-spend": ("cat", "tally"),
    "check-then-act": ("enemy", "board"),
    "junction": ("orange", "pink"),
    "ask-cycle": ("ann", "bob"),
    "stop-race": ("waiter", "kitchen"),
    "philosophers": ("sage", "fork"),
    "proxy-counter": ("mouse", "tally"),
    "tip-jar": ("waiter", "account"),
    "last-ticket": ("bob", "card"),
    "cold-cache": ("cook", "database"),
    "two-purses": ("bank", "account"),
    "doorbell": ("courier", "envelope"),
    "serving-hatch": ("cook", "plate"),
    "notice-board": ("editor", "board"),
    "tour-group": ("ann", "guest"),
    "frenzy-threads": ("enemy", "player"),
}


def cover(puzzle: Playable, side: int) -> list[Surface]:
    names = _COVERS.get(puzzle.name, ("robot", "envelope" if puzzle.kind == "actors" else "cat"))
    return [art(name, (side, side)) if name in ("envelope", "fork") else portrait(name, side) for name in names]


def stars_of(saves: Saves, puzzle: Playable) -> int:
    return min(3, saves.best(f"lab/{puzzle.name}"))


def topic_of(saves: Saves, puzzle: Playable) -> str:
    """The name of a race is half its answer, so it shows only after a win."""
    return puzzle.topic if stars_of(saves, puzzle) else "Not solved yet"


class PuzzlePage(DrivingPage):
    def __init__(self, desk: Desk, puzzle: Playable, scene: AnyScene | None) -> None:
        self._on_threads = puzzle.kind == "threads"
        view = ThreadsView() if self._on_threads else PausedView(scene, glides=not desk.saves.settings.reduced_motion)
        super().__init__(desk.window, MoveHistory(puzzle.driver()), view, puzzle.name, puzzle.replay_words)
        self.puzzle = puzzle
        self.wants_next = False
        self.introducing = True
        #: When the lesson shows, or showed. None while there is no win, or the lesson has been put away.
        self.lesson_at: float | None = None
        self._desk = desk
        self._lesson_drawn = False
        self.moved()

    def moved(self) -> None:
        super().moved()
        if self._on_threads:  # a thread keeps its column's number
            columns = zip("123456789", self.history.picture.actors, strict=False)
            self.keys = {step.name: key for key, thread in columns for step in thread.mail}
        self.lesson_at = None
        if not self.history.moves:
            self.view.picked = self.puzzle.suspect
            self.caption = (
                "No thread runs its marked line until you say so. Click its button, or press its number."
                if self._on_threads
                else "Nothing arrives until you say so. Click an envelope, or press its number."
            )
        elif self.history.picture.broken is None:
            self._sound("place")
        else:
            self._sound("win")
            self._desk.saves.offer_score(f"lab/{self.puzzle.name}", self.history.stars(self.puzzle.fewest_moves))
            self.lesson_at = time.monotonic() + GLOAT_SECONDS

    def advance(self, seconds: float) -> bool:
        return super().advance(seconds) or (self.lesson_at is not None and not self._lesson_drawn)

    def hint(self) -> None:
        moves = self.history.hint()
        if not moves:
            self.caption = "No order wins from here: the search has tried them all. Undo a step, and ask again."
            return
        self.hinted = moves[0].name
        self.selected = self.hinted
        envelope = next(each for each in self.history.picture.offered if each.name == self.hinted)
        action = f"{'Lose' if moves[0].fault else 'Deliver'} {envelope.text} from {envelope.sender} to {envelope.to}"
        if envelope.kind == "step":
            action = f"Let {envelope.to} take its step"
        self.caption = f"Hint: {action}. You can win in {counted(len(moves), 'more step')}."

    def draw_head(self, canvas: Canvas, room: Rect) -> None:
        puzzle = self.puzzle
        title, law, score = canvas.split(room, 1.2, 2, 1.25)
        canvas.box(title, theme.PANEL)
        face = canvas.put(cover(puzzle, canvas.px(42))[1], (title.left + canvas.px(8), title.centery), "midleft")
        left = face.right + canvas.px(8)
        width = title.right - face.right - canvas.px(12)
        canvas.text(puzzle.title, (left, title.centery - canvas.px(9)), theme.LARGE, width=width)
        topic = topic_of(self._desk.saves, puzzle)
        canvas.text(topic, (left, title.centery + canvas.px(13)), theme.SMALL, theme.MUTED, width=width)
        self._draw_law(canvas, law)
        canvas.box(score, theme.PANEL)
        room = canvas.inside(score, 12)
        canvas.text(f"Steps {len(self.history.moves)}", (room.left, room.centery - canvas.px(9)), theme.LARGE)
        canvas.text(f"Par {puzzle.fewest_moves}", (room.left, room.centery + canvas.px(13)), theme.SMALL, theme.MUTED)
        earned = stars(stars_of(self._desk.saves, puzzle), canvas.px(28))
        canvas.in_a_row(earned, (room.right - canvas.px(44), room.centery), canvas.px(30))

    def _draw_law(self, canvas: Canvas, rect: Rect) -> None:
        won = self.history.picture.broken is not None
        canvas.box(rect, theme.RAISED, theme.GREEN if won else theme.YELLOW)
        lead = "You broke this law" if won else "Break this law"
        colour = theme.GREEN if won else theme.YELLOW
        canvas.text(lead, (rect.centerx, rect.centery - canvas.px(12)), theme.SMALL, colour, "center")
        canvas.text(self.puzzle.law, (rect.centerx, rect.centery + canvas.px(9)), 18, theme.TEXT, "center", rect.width)

    def draw_buttons(self, canvas: Canvas, rects: Sequence[Rect]) -> None:
        controls = self.controls
        if self.history.picture.broken is None:
            controls.button(canvas, rects[0], "Hint", self.hint, ("t",))
        else:
            controls.button(canvas, rects[0], "Lesson", self._show_lesson, ("l", *ENTER), primary=True)
        controls.button(canvas, rects[1], "Help", self.toggle_help, ("h", "f1", "?"))
        controls.button(canvas, rects[2], "Puzzles", self.leave, ("escape",))
        self._lesson_drawn = self.lesson_at is not None and time.monotonic() >= self.lesson_at
        if self.introducing:
            self._draw_story(canvas)
        elif self.helping:
            keys = THREAD_KEYS if self._on_threads else KEYS
            self.draw_help(canvas, self.puzzle.title, self.puzzle.story, (*keys, ("T", "A hint, which costs a star")))
        elif self._lesson_drawn:
            self._draw_lesson(canvas)
        else:
            self.view.draw_tip(canvas, controls)

    def _draw_story(self, canvas: Canvas) -> None:
        room = self.dialog(canvas, 620, 400, theme.YELLOW)
        puzzle = self.puzzle
        canvas.in_a_row(cover(puzzle, canvas.px(84)), canvas.cut_top(room, 84, gap=4).center, canvas.px(96))
        canvas.text(puzzle.title, canvas.cut_top(room, 40).center, theme.TITLE, theme.YELLOW, "center")
        back, begin = canvas.split(canvas.cut_bottom(room, 44, gap=12), 1, 2)
        self._draw_law(canvas, canvas.cut_bottom(room, 56))
        canvas.paragraph(puzzle.story, room, theme.BODY, theme.TEXT, centred=True)
        self.controls.button(canvas, back, "Puzzles", self.leave, ("escape",))
        self.controls.button(canvas, begin, "Begin", self._begin, (*ENTER, "space"), primary=True, size=theme.LARGE)

    def _draw_lesson(self, canvas: Canvas) -> None:
        puzzle = self.puzzle
        history = self.history
        controls = self.controls
        room = self.dialog(canvas, 700, 420 if puzzle.lesson else 368, theme.GREEN)
        canvas.in_a_row(
            stars(history.stars(puzzle.fewest_moves), canvas.px(50)), canvas.cut_top(room, 50, 2).center, canvas.px(58)
        )
        canvas.text("You broke it!", canvas.cut_top(room, 36, gap=0).center, theme.TITLE, theme.GREEN, "center")
        hints = "with a hint" if history.hinted else "no hint"
        score = f"{puzzle.topic}: {len(history.moves)} steps, par {puzzle.fewest_moves}, {hints}"
        canvas.text(score, canvas.cut_top(room, 22, gap=12).center, 15, theme.MUTED, "center")
        parts = [("Why", puzzle.why, 68), ("The fix", puzzle.fix, 48)]
        if puzzle.lesson:
            words = shell_words(puzzle.name, *puzzle.lesson.course_words)
            parts.append(("Your turn", f"Fix it yourself, in a terminal: frenzy lab start {words}", 44))
        for heading, text, height in parts:
            left, right = canvas.split(canvas.cut_top(room, height), 1, 6)
            prose(canvas, heading, left, theme.BODY, theme.YELLOW, from_top=True)
            prose(canvas, text, right, theme.BODY, theme.TEXT, from_top=True)
        look, again, save, onward = canvas.split(canvas.cut_bottom(room, 42), 1.1, 0.9, 1.1, 1.5)
        controls.button(canvas, look, "Look back", lambda: setattr(self, "lesson_at", None), ("escape",))
        controls.button(canvas, again, "Again", self.reset, ("r",))
        controls.button(canvas, save, "Save trace", self.save, ("s",))
        controls.button(canvas, onward, "Next puzzle", self._go_on, (*ENTER, "n"), primary=True)

    def _begin(self) -> None:
        self.introducing = False

    def _show_lesson(self) -> None:
        self.lesson_at = time.monotonic()

    def _go_on(self) -> None:
        self.wants_next = True
        self.leave()

    def _sound(self, sound: Sound) -> None:
        if not self._desk.saves.settings.muted:
            self._desk.speaker.play(sound)
