"""A recorded run that can be looked at from any delivery, forward or back.

The replay runs once, a little each frame. The board's state depends only on the messages that it
has handled, so going back is a matter of copying an earlier board and handing it those again.
"""

import time
from array import array
from bisect import bisect_right
from copy import deepcopy

from ..games.board import BOARD, AnyBoard, Board, BoardSnapshot
from ..runtime.actor import handle
from ..runtime.errors import BadInput
from ..runtime.messages import Delivery
from ..runtime.program import Program
from ..trace.format import Line
from ..trace.reader import Trace
from ..trace.replay import Replay, ReplayDiffers
from ..trace.selection import labels_in

#: The board is copied after this many of its deliveries, or more where copies take long.
CHECKPOINT_EVERY = 400


class Timeline:
    def __init__(self, game: Program, trace: Trace, until: int | None = None) -> None:
        self.seed = trace.header.seed
        self.lines: list[Line] = []
        #: For each line, the latest time so far. Threads commit slightly out of the order of time.
        self.times = array("d")
        #: The deliveries with any event, and those with one that is more than routine.
        self.eventful: list[int] = []
        self.notable: list[int] = []
        self.labels: dict[str, str] = {}
        self.loaded = False
        #: Why the replay stopped short, if it did.
        self.trouble: ReplayDiffers | BadInput | None = None
        self._game, self._until = game, until
        self._replay, self._unread = Replay(game, trace), iter(trace)
        self._board_mail: list[Delivery] = []
        board = self._replay.cast.get(BOARD)
        self._board = board if isinstance(board, Board) else None
        self._checkpoints: list[tuple[int, AnyBoard]] = [] if self._board is None else [(0, deepcopy(self._board))]
        self._next_checkpoint = CHECKPOINT_EVERY
        self._cursor: tuple[int, AnyBoard] | None = None

    def load(self, seconds: float) -> None:
        """Replay further, for about this long."""
        give_up = time.perf_counter() + seconds
        try:
            while not self.loaded and (time.perf_counter() < give_up or not self.lines):
                if len(self.lines) == self._until:
                    self.loaded = True
                elif (line := next(self._unread, None)) is None:
                    self.loaded = True
                    self._replay.finish()
                else:
                    self._note(line, self._replay.step(line))
        except (ReplayDiffers, BadInput) as trouble:
            self.loaded, self.trouble = True, trouble

    def number_at(self, seconds: float) -> int:
        """The last delivery up to a time."""
        return max(1, bisect_right(self.times, seconds))

    def snapshot(self, number: int) -> BoardSnapshot | None:
        """The game just after a delivery, if it has a board."""
        if self._board is None:
            return None
        wanted = bisect_right(self._board_mail, number, key=lambda delivery: delivery.n)
        nearest = self._checkpoints[bisect_right(self._checkpoints, wanted, key=lambda each: each[0]) - 1]
        if self._cursor is None or not nearest[0] <= self._cursor[0] <= wanted:
            self._cursor = deepcopy(nearest)
        handled, board = self._cursor
        for delivery in self._board_mail[handled:wanted]:
            handle(board, delivery)
            board._context.discard()
        self._cursor = (wanted, board)
        return board.snapshot()

    def _note(self, line: Line, delivery: Delivery) -> None:
        self.lines.append(line)
        self.times.append(max(line.t, self.times[-1] if self.times else 0.0))
        if delivery.events or line.crashed:
            self.eventful.append(line.n)
            self.labels.update(labels_in(line))
            if line.crashed or not all(isinstance(event, self._game.routine) for event in delivery.events):
                self.notable.append(line.n)
        if self._board is not None and line.to == BOARD and not line.dropped and line.crashed is None:
            self._board_mail.append(delivery)
            if len(self._board_mail) == self._next_checkpoint:
                began = time.perf_counter()
                self._checkpoints.append((len(self._board_mail), deepcopy(self._board)))
                self._next_checkpoint += max(CHECKPOINT_EVERY, round((time.perf_counter() - began) * 100_000))
