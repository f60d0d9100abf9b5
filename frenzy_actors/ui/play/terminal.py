"""Frenzy in a terminal: a second view actor over the same game actors."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import blessed

from ...actors.messages import Message
from ...actors.schedulers.threads import ThreadScheduler
from ...core.errors import printable
from ...games.frenzy.game import Frenzy, status_text
from ...games.frenzy.messages import Faster, FrenzySnapshot, Move, Slower, Spawn
from ...games.frenzy.rules import BOT, OWN_MOTIONS, PLAYER_LABEL, STEPS, Direction, Piece, offset
from ...games.frenzy.swarm import rules as swarm
from ...games.frenzy.swarm.messages import SwarmSnapshot
from ...games.frenzy.waves.messages import WavesSnapshot
from ...games.kit.board import PLAYER, Cell, Pause, Restart, Resume, TogglePause
from ..store.ledger import Ledger
from ..store.saves import Saves
from .view import View

FRAME_SECONDS = 1 / 30
CELL_WIDTH = 3
MEALS_SHOWN = 5
KEYS = (
    "Arrows/WASD move  P pause  + faster  - slower  R restart  Q quit",
    "IJKL aim  E add an enemy there  [ ] scroll the meals",
)

WAVES_KEYS = ("Arrows/WASD move  P pause  R restart  Q quit", "Pickups: <F> freeze  <S> shield  <B> blast")
SWARM_KEYS = (WAVES_KEYS[0], "A number is what an enemy is worth, and ** is 100 or more")

_MESSAGES: dict[str, Message] = {
    **{f"key_{step}": Move(step) for step in STEPS},
    **{key: Move(step) for key, step in zip("awds", STEPS, strict=True)},
    **dict.fromkeys("p ", TogglePause()),
    **dict.fromkeys("+=", Faster()),
    **dict.fromkeys("-_", Slower()),
    "r": Restart(),
}
#: A terminal tells what was typed and not where, so the Russian layout is spelled out.
_FROM_CYRILLIC = str.maketrans("йцукенгшщзхъфывапролдячсмить", "qwertyuiop[]asdfghjklzxcvbnm")
_AIMS = dict(zip("jilk", STEPS.values(), strict=True))
_SCROLLS = {"[": -1, "key_pgup": -1, "]": 1, "key_pgdown": 1}
_ARROWS: dict[Direction | None, str] = {"left": "<", "up": "^", "right": ">", "down": "v", None: " "}
_MOTION_MARKS = {"stairs": " ", "spiral": "@", "hunter": "!", "runner": "=", "dodger": "~", "charger": "+"}
_MOTION_MARKS |= {motion: str(number) for number, motion in enumerate(OWN_MOTIONS, 1)}
_RANK_STYLES = (
    "black_on_green",
    "black_on_cyan",
    "black_on_bright_blue",
    "black_on_magenta",
    "black_on_bright_magenta",
)


class TerminalView(View):
    def __init__(self, game: Frenzy, scheduler: ThreadScheduler, saves: Saves, *, sets_records: bool) -> None:
        super().__init__(game, scheduler, Ledger(game, saves, ranked=sets_records))
        self._size = game.options.size
        self._saves = saves
        self._coloured = not os.environ.get("NO_COLOR")
        self._terminal = _open_terminal()
        self._modes = ExitStack()
        self._aim: Cell | None = None
        self._scrolled = 0
        self._suspending = False
        #: Whether it is waiting for a yes to Q.
        self._asking = False
        #: Whether it paused the game to ask.
        self._paused_to_ask = False
        self._on_screen: list[str] = []
        self._screen_size = (0, 0)

    @contextmanager
    def screen(self) -> Iterator[None]:
        """Take over the terminal, and give it back as it was however the block ends."""
        if hasattr(signal, "SIGTSTP"):
            signal.signal(signal.SIGTSTP, lambda number, frame: setattr(self, "_suspending", True))
        self._take_over()
        try:
            yield
        finally:
            with suppress(Exception):  # the terminal may have been closed under us
                self._modes.close()
            if hasattr(signal, "SIGTSTP"):
                signal.signal(signal.SIGTSTP, signal.SIG_DFL)

    def present(self) -> None:
        terminal = self._terminal
        if self._suspending:
            self._suspending = False
            self._modes.close()
            os.kill(os.getpid(), signal.SIGSTOP)
            self._take_over()
        if isinstance(self.snapshot, FrenzySnapshot):
            with suppress(OSError):  # the terminal has gone, which rest finds out too
                self._paint(self._lines(self.snapshot, terminal.width, terminal.height))

    def rest(self) -> None:
        try:
            key = self._terminal.inkey(FRAME_SECONDS)
        except (OSError, EOFError):  # the terminal has gone
            self.leave()
            return
        if key:
            self._press(((key.name or "") if key.is_sequence else str(key)).lower())

    def _take_over(self) -> None:
        for mode in (self._terminal.fullscreen(), self._terminal.cbreak(), self._terminal.hidden_cursor()):
            self._modes.enter_context(mode)
        self._screen_size = (0, 0)

    def _press(self, key: str) -> None:
        key = key.translate(_FROM_CYRILLIC)
        if self._asking:
            self._answer(key)
        elif key in _MESSAGES:
            self.forward(_MESSAGES[key])
        elif key == "q":
            self._ask_to_quit()
        elif key in _SCROLLS:
            self._scrolled = max(0, self._scrolled + _SCROLLS[key])
        elif key in _AIMS or key in ("e", "key_enter"):
            across, down = _AIMS.get(key, (0, 0))
            x, y = self._aim or (self._size // 2,) * 2
            self._aim = ((x + across) % self._size, (y + down) % self._size)
            if key not in _AIMS:
                self.forward(Spawn(self._aim))

    def _ask_to_quit(self) -> None:
        if self.snapshot is None or self.snapshot.status != "running":
            self.leave()
            return
        self._asking = True
        self._paused_to_ask = not self.snapshot.paused
        self.forward(Pause())

    def _answer(self, key: str) -> None:
        if key in ("y", "key_enter"):
            self.leave()
        elif key in ("n", "key_escape"):
            self._asking = False
            if self._paused_to_ask:
                self.forward(Resume())

    def _paint(self, lines: list[str]) -> None:
        terminal = self._terminal
        changes: list[str] = []
        if self._screen_size != (size := (terminal.width, terminal.height)):
            self._screen_size = size
            self._on_screen = []
            changes.append(terminal.clear)
        for row, line in enumerate(lines):
            if self._on_screen[row : row + 1] != [line]:
                changes.append(terminal.move_xy(0, row) + terminal.clear_eol + terminal.truncate(line, size[0] - 1))
        self._on_screen = lines
        if changes:
            print("".join(changes), end="", file=terminal.stream, flush=True)

    def _styled(self, style: str, text: str) -> str:
        paint: Callable[[str], str] = getattr(self._terminal, style)
        return paint(text) if self._coloured else text

    def _lines(self, snapshot: FrenzySnapshot, width: int, height: int) -> list[str]:
        death = snapshot.death
        meals = snapshot.meals[::-1]
        self._scrolled = min(self._scrolled, max(0, len(meals) - MEALS_SHOWN))
        shown = (*meals[:1], *meals[1 + self._scrolled :][: MEALS_SHOWN - 1])
        status = self._styled("bold_green" if death is None else "bold_red", status_text(snapshot.status))
        aimed = next((piece.name for piece in snapshot.pieces if piece.cell == self._aim), "")
        news = f"{death.eater_label} ({death.eater}) ate you. Press R to restart." if death else ""
        if death and death.eater == BOT:
            news = "Your bot was taken off. Press R to restart."
        box = "[x]" if snapshot.paused else "[ ]"
        best = (
            "No record"
            if snapshot.unranked or not self.ledger.ranked
            else f"Best {self._saves.best(self._game.score_key)}"
        )
        head = [
            f"{status}  Consumption {snapshot.consumption}  Piece is {PLAYER_LABEL}  {box} Pause",
            f"Pace {snapshot.interval_ms} ms  Seed {self._scheduler.seed}  {best}  {aimed}",
            "Meals: " + ("  |  ".join(meal.text for meal in shown) or "none yet"),
        ]
        keys: tuple[str, ...] = KEYS
        if isinstance(snapshot, WavesSnapshot):
            head[2] = self._waves_line(snapshot)
            keys = WAVES_KEYS
        elif isinstance(snapshot, SwarmSnapshot):
            head[2:] = self._swarm_lines(snapshot)
            keys = SWARM_KEYS
            news = "You ate the swarm! Press R to play again." if snapshot.status == "won" else news
        news += f" That is number {self.ledger.place} in your top ten." if self.ledger.place else ""
        if self._asking:
            news = "Quit, and end this game? Y quits, and N keeps playing."
        elif self.notice:
            news = printable(self.notice)
        elif snapshot.paused and not news:
            news = "Paused"
        foot = [self._styled("bold_yellow", news), *keys]
        grid = self._grid(snapshot, (width - 1) // CELL_WIDTH, max(1, height - len(head) - len(foot)))
        return [*head, *grid, *foot][:height]

    def _waves_line(self, snapshot: WavesSnapshot) -> str:
        combo = snapshot.combo if snapshot.clock <= snapshot.combo_ends else 1
        line = f"Wave {snapshot.wave}  Score {snapshot.score}  Combo x{max(1, combo)}"
        if snapshot.shielded:
            line += "  Shield"
        if snapshot.thaws is not None:
            line += "  Frozen"
        return line

    def _swarm_lines(self, snapshot: SwarmSnapshot) -> list[str]:
        """The second does for the window's map."""
        stage = swarm.STAGES[snapshot.stage - 1]
        worths = snapshot.worths()
        enemies = [piece for piece in snapshot.pieces if piece.name != PLAYER]
        way = f"{stage.name}: {stage.news.rstrip('!')}."
        if top := max(enemies, key=lambda piece: (worths.get(piece.name, 1), piece.name), default=None):
            x, y = (offset(here, there, self._size) for here, there in zip(snapshot.focus, top.cell, strict=True))
            steps = f"{abs(x)} {'left' if x < 0 else 'right'}, {abs(y)} {'up' if y < 0 else 'down'}"
            way += f"  The biggest, {worths.get(top.name, 1)}, is {steps}"
        score = f"Score {snapshot.score}  Combo x{max(1, snapshot.combo)}  Lives {snapshot.lives}"
        return [f"{score}  Enemies {len(enemies)}  Stage {snapshot.stage} of {swarm.LAST_STAGE}", way]

    def _grid(self, snapshot: FrenzySnapshot, most_columns: int, most_rows: int) -> list[str]:
        """The board; or, where it does not fit, the part around the player, which the wrap makes seamless."""
        size = self._size
        pieces = {piece.cell: piece for piece in snapshot.pieces}
        player = next((piece.cell for piece in snapshot.pieces if piece.name == PLAYER), None)
        centre = player or (snapshot.death.cell if snapshot.death else (0, 0))
        columns, rows = (
            range(size) if most >= size else [(middle - most // 2 + index) % size for index in range(most)]
            for middle, most in zip(centre, (most_columns, most_rows), strict=True)
        )
        pickup = snapshot.pickup if isinstance(snapshot, WavesSnapshot) else None
        worths = snapshot.worths() if isinstance(snapshot, SwarmSnapshot) else None

        def text(cell: Cell) -> str:
            if worths is not None and (enemy := pieces.get(cell)) is not None and enemy.motion is not None:
                worth = worths.get(enemy.name, 1)
                number = "**" if worth > 99 else f"{worth:2}"
                return self._styled(_RANK_STYLES[swarm.rank(worth)], number + _ARROWS[enemy.next])
            if pickup is not None and pickup.cell == cell and cell not in pieces:
                return self._styled("black_on_bright_cyan", f"<{pickup.kind[0].upper()}>")
            return self._cell(pieces.get(cell), cell == self._aim)

        return ["".join(text((x, y)) for x in columns) for y in rows]

    def _cell(self, piece: Piece | None, aimed: bool) -> str:
        if piece is None:
            text = " . "
            style = "bright_black"
        elif piece.motion is None:
            text = f"[{piece.label}]"
            style = "black_on_bright_yellow"
        else:
            text = _MOTION_MARKS[piece.motion] + piece.label + _ARROWS[piece.next]
            style = "black_on_green"
        return self._styled("bold_reverse", f"({text[1]})") if aimed else self._styled(style, text)


def _open_terminal() -> blessed.Terminal:
    # blessed takes NO_COLOR to mean no cursor movement either, so it must not see it.
    no_color = os.environ.pop("NO_COLOR", None)
    try:
        return blessed.Terminal(stream=sys.__stdout__ if sys.stdout.isatty() else sys.__stderr__)
    finally:
        if no_color is not None:
            os.environ["NO_COLOR"] = no_color
