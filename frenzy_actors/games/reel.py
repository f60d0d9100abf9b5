"""A run as a row of snapshots, which a player can watch from any moment and at any speed.

A position on a reel is in seconds of watching. That is the run's own time, with each long wait cut short.
"""

import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import astuple

from ..actors.schedulers.replay import Replay
from ..core.errors import BadInput
from ..core.outcome import ReplayDiffers
from ..trace.reader import Trace
from .catalogue import GAMES, recorded_game
from .kit.arcade import Arcade
from .kit.board import BOARD, AnyBoard, Board, BoardSnapshot

#: The longest wait that is shown while the game stands still.
LONGEST_STILL = 1.5
#: And while it runs.
LONGEST_QUIET = 6.0
#: After the last snapshot, for its animations to end.
TAIL_SECONDS = 1.0
#: Of the snapshots within one frame of a screen, only the last is kept.
FRAMES_A_SECOND = 120
#: The most that the snapshots of a reel, and those of a game that is being played, may weigh. See `weight_of`.
HEAVIEST_REEL = 12_000_000
HEAVIEST_RECENT = 1_500_000
LEAST_WEIGHT = 120


@dataclass(frozen=True)
class Rewind:
    """A moment of a recorded run, from which the player wants to play on."""

    game: Arcade
    #: None if the player has turned time back in the game itself.
    trace: Path | None
    moment: float


def weight_of(snapshot: BoardSnapshot) -> int:
    """A measure of its memory: one for each piece, meal or other item."""
    return LEAST_WEIGHT + sum(len(each) for each in astuple(snapshot) if isinstance(each, Sized))


class Recent:
    """The latest snapshots of the game that is being played, up to the one with which it ended."""

    def __init__(self) -> None:
        self.snapshots: deque[BoardSnapshot] = deque()
        self._weight = 0

    def add(self, snapshot: BoardSnapshot) -> None:
        snapshots = self.snapshots
        if snapshots and snapshots[-1].status != "running":
            if snapshot.status != "running":
                return
            snapshots.clear()
            self._weight = 0
        snapshots.append(snapshot)
        self._weight += weight_of(snapshot)
        while self._weight > HEAVIEST_RECENT and len(snapshots) > 2:
            self._weight -= weight_of(snapshots.popleft())

    def forget_after(self, moment: float) -> None:
        while self.snapshots and self.snapshots[-1].at > moment:
            self._weight -= weight_of(self.snapshots.pop())


def played_game(trace: Trace) -> Arcade:
    """The game of a trace, if it is one of those built in."""
    header = trace.header
    if header.game not in GAMES or header.mode not in (game.mode for game in GAMES[header.game].modes):
        raise BadInput(f"{trace.path}: this is not a run of one of the games. Try: frenzy trace replay FILE --window")
    return recorded_game(trace, header.bug)


class Reel:
    def __init__(self, game: Arcade, seed: int, trace: Path | None, snapshots: Iterable[BoardSnapshot] = ()) -> None:
        self.game = game
        self.seed = seed
        self.trace = trace
        self.snapshots: list[BoardSnapshot] = []
        self.positions: list[float] = []
        #: The index of each snapshot with which a game ends.
        self.endings: list[int] = []
        self.loaded = True
        #: Why it stops short of the run's end, if it does.
        self.trouble: str | None = None
        self._frames_a_second: float = FRAMES_A_SECOND
        self._weight = 0
        for snapshot in snapshots:
            self.add(snapshot)

    @property
    def length(self) -> float:
        if not self.positions:
            return 0.0
        return self.positions[-1] + TAIL_SECONDS if self.loaded else self.positions[-1]

    def load(self, seconds: float) -> None:
        """Read further, for about this long, if there is more."""

    def add(self, snapshot: BoardSnapshot) -> None:
        position = 0.0
        status = "running"
        if self.snapshots:
            last = self.snapshots[-1]
            position = self.positions[-1]
            longest = LONGEST_STILL if last.paused or last.status != "running" else LONGEST_QUIET
            position = position + min(longest, max(0.0, snapshot.at - last.at))
            status = last.status
            rate = self._frames_a_second
            if status == snapshot.status and int(last.at * rate) == int(snapshot.at * rate):
                self.snapshots[-1] = snapshot
                return
        if status == "running" != snapshot.status:
            self.endings.append(len(self.snapshots))
        self.snapshots.append(snapshot)
        self.positions.append(position)
        self._weight += weight_of(snapshot)
        if self._weight > HEAVIEST_REEL:
            self._thin_out()

    def _thin_out(self) -> None:
        """Drop every other snapshot but the endings, and keep half as many from now on."""
        kept = sorted({*range(0, len(self.snapshots), 2), *self.endings, len(self.snapshots) - 1})
        self.endings = [bisect_right(kept, ending) - 1 for ending in self.endings]
        self.snapshots = [self.snapshots[index] for index in kept]
        self.positions = [self.positions[index] for index in kept]
        self._weight = sum(map(weight_of, self.snapshots))
        self._frames_a_second /= 2

    def index_at(self, position: float) -> int:
        return max(0, bisect_right(self.positions, position) - 1)

    def moment_at(self, position: float) -> float:
        """The run's time."""
        index = self.index_at(position)
        return self.snapshots[index].at + max(0.0, position - self.positions[index])

    def position_of(self, moment: float) -> float:
        return self.positions[max(0, bisect_right(self.snapshots, moment, key=lambda snapshot: snapshot.at) - 1)]


class RecordedReel(Reel):
    """The snapshots come from running the game's own actors again, in the recorded order."""

    def __init__(self, path: Path, notify: Callable[[str], None] = lambda text: None) -> None:
        trace = Trace(path, notify)
        super().__init__(played_game(trace), trace.header.seed, path)
        self.loaded = False
        self._replay = Replay(self.game, trace)
        self._lines = iter(trace)
        self._shown = 0
        self._next = 0.0

    def load(self, seconds: float) -> None:
        give_up = time.perf_counter() + seconds
        board = self._replay.cast[BOARD]
        assert isinstance(board, Board)
        try:
            while not self.loaded and time.perf_counter() < give_up:
                if (line := next(self._lines, None)) is None:
                    self.loaded = True
                    self._take_picture(board)
                    self._replay.finish()
                elif self._replay.step(line).to == BOARD and (line.t >= self._next or board.paused or board.ended):
                    self._take_picture(board)
        except (ReplayDiffers, BadInput) as trouble:
            self.loaded = True
            self.trouble = str(trouble)

    def _take_picture(self, board: AnyBoard) -> None:
        if board.version != self._shown and board.presentable:
            self._shown = board.version
            self.add(board.snapshot())
            if self.game.picture_seconds:
                self._next = self.snapshots[-1].at + self.game.picture_seconds
