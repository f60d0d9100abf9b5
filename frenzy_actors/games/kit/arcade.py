"""What the commands and the views need from a game, beyond the runtime's interface."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from random import Random
from typing import Any

import msgspec

from ...actors.actor import Cast
from ...actors.messages import Message
from ...actors.program import Cue
from ...actors.searchable import Scenario, Searchable
from ...core.record import OUTSIDE, Fate, Recording
from .board import BOARD, PLAYER, AnyBoard, Board, BoardSnapshot, Look, Pause, Resume
from .bot import Bot
from .fate import GameFate
from .records import Rating, Run
from .script import Actions

#: How long a game may last with nobody to watch it.
UNSEEN_SECONDS = 600.0


class Arcade(Searchable):
    """A game with a board, a player, a bot and scripts."""

    title: str
    queries = (Look,)
    nothing_to_explain = "No law was broken and no game ended"
    #: The name of a planted bug that has been swapped in, and what it gets wrong.
    bug: str | None = None
    flaw: str = ""
    #: Whether it has a bot of its own, and so is not played by hand.
    plays_itself = False
    #: The game's other modes, from which the search draws scenarios too.
    other_modes: "Sequence[Arcade]" = ()
    #: What tells `trace why` how an actor ended up.
    fates: type[GameFate] = GameFate

    def __init__(self, options: Any) -> None:
        self.options = options

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"bug": self.bug}

    def as_recorded(self, trace: Recording) -> "Arcade":
        same_mode = next(game for game in (self, *self.other_modes) if game.mode == trace.header.mode)
        return type(same_mode)(msgspec.convert(trace.header.options, type(self.options)))

    def fate(self, actor: str) -> Fate | None:
        return None if actor in OUTSIDE else self.fates(actor, self.endings)

    @abstractmethod
    def bot(self) -> Bot[Any]:
        """A new built-in player."""

    @abstractmethod
    def actions(self, seed: int) -> Actions:
        """The game's own script actions."""

    @abstractmethod
    def tally(self, snapshot: Any, living: Collection[str]) -> dict[str, Any]:
        """The game's own keys of the summary."""

    @abstractmethod
    def as_text(self, summary: Mapping[str, Any]) -> str:
        """The board and the score, for a terminal."""

    @property
    def score_key(self) -> str | None:
        """What this game's best score is kept under, if it has one."""
        return None

    @property
    def picture_seconds(self) -> float:
        """The least time between the snapshots of a replay, for a game whose snapshots are costly."""
        return 0.0

    def score(self, snapshot: Any, *, leaving: bool) -> int:
        """The score that counts toward the best, as things stand."""
        return 0

    def run_so_far(self, snapshot: Any) -> Run | None:
        """The row for the top-ten table if play ended now, in a mode that has one."""
        return None

    @property
    def campaign(self) -> str | None:
        """What its opened levels and their stars are kept under, if they are kept."""
        return None

    def level_won(self, snapshot: Any) -> tuple[int, Rating | None] | None:
        """The level that has just been won, and its rating unless it is unranked."""
        return None

    def scenario(self, random: Random, *, long: bool) -> Scenario:
        game = random.choice([self, *self.other_modes]) if self.other_modes else self
        return game.own_scenario(random, long=long)

    @abstractmethod
    def own_scenario(self, random: Random, *, long: bool) -> Scenario:
        """A scenario in this very mode."""

    @abstractmethod
    def random_choices(self, snapshot: Any, random: Random) -> dict[Message, float]:
        """Inputs for the search to choose from, with their weights."""

    def random_input(self, cast: Cast, random: Random) -> tuple[str, Message]:
        snapshot = self.snapshot(cast)
        weights = {Pause(): 1.0, Resume(): 20.0 if snapshot.paused else 1.0} | self.random_choices(snapshot, random)
        return PLAYER, random.choices(list(weights), list(weights.values()))[0]

    def attended(self) -> "Arcade":
        """This game as a person plays it, which may wait for them at a start screen."""
        return self

    def dealt(self, draw_seed: Callable[[], int]) -> "tuple[Arcade, int]":
        """The game and the seed for a window in which nobody has named a seed."""
        return self, draw_seed()

    def again(self, seed: int) -> "tuple[Arcade, int] | None":
        """The game and the seed for playing again in a run of its own. None if a restart carries something over."""
        return None

    def caption(self, snapshot: Any) -> str:
        """How the run stands, in a few words, for the list of kept runs."""
        return str(snapshot.status).capitalize()

    def timed(self, cues: Sequence[Cue]) -> Sequence[Cue]:
        """A script's input as it should be sent."""
        return cues

    def snapshot(self, cast: Cast) -> BoardSnapshot:
        """The game as it stands. Only for a moment when no handler runs."""
        return _board(cast).snapshot()

    def ended(self, cast: Cast) -> bool:
        """Whether the game is over, won or lost, with no input left to apply."""
        return _board(cast).ended

    def summary(self, cast: Cast, living: Collection[str]) -> dict[str, Any]:
        snapshot = self.snapshot(cast)
        return {"status": snapshot.status, "paused": snapshot.paused} | self.tally(snapshot, living)


def random_moments(random: Random, seconds: float, count: int) -> list[float]:
    """Times for input, spread over a game but often in quick succession. No two are the same."""
    moments = [0.0]
    for _ in range(count):
        gap = random.choice((0.004, 0.02, 3 * seconds / count)) * (0.5 + random.random())
        moments.append(round(moments[-1] + gap, 4))
    return [moment for moment in moments[1:] if moment < seconds]


def _board(cast: Cast) -> AnyBoard:
    board = cast[BOARD]
    assert isinstance(board, Board)
    return board
