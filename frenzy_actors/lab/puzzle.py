"""What a puzzle is, and the three kinds of run behind one."""

import importlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial

from ..actors.engine import ActorEngine
from ..actors.messages import Start
from ..actors.schedulers.offers import DeliveryStep
from ..actors.searchable import Case
from ..debugger.actor_driver import ActorDriver, Opening
from ..debugger.driver import Driver
from ..debugger.plain_driver import PlainDriver
from ..debugger.solving import shortest_win
from ..games.arcade import Arcade
from ..games.catalogue import BUGS, game_engine
from ..plain.engine import PlainEngine
from ..plain.playing import Case as PlainCase
from ..plain.program import PlainProgram
from .exercise import Exercise
from .exercises import EXERCISES


@dataclass(frozen=True, kw_only=True)
class Puzzle:
    name: str
    title: str
    #: The field's name for this kind of race.
    topic: str
    story: str
    #: The law to break.
    law: str
    #: After a win: why it broke, and how to fix it.
    why: str
    fix: str
    #: The actor whose code is on show at first.
    suspect: str

    def driver(self) -> Driver:
        raise NotImplementedError

    @cached_property
    def par(self) -> int:
        """The fewest moves that win."""
        moves = shortest_win(self.driver())
        assert moves is not None
        return len(moves)

    @property
    def has_exercise(self) -> bool:
        return self.name in EXERCISES

    @property
    def game(self) -> Arcade | None:
        return None

    @property
    def system(self) -> str | None:
        """What `--system` must name to replay one of its traces."""
        return None


def _is_start(step: DeliveryStep) -> bool:
    return type(step.delivery.body) is Start


@dataclass(frozen=True, kw_only=True)
class StarterPuzzle(Puzzle):
    """The first scenario of the exercise of its name."""

    #: Whether the actors have started before the player's first move.
    started: bool = True

    def driver(self) -> Driver:
        bounds = EXERCISES[self.name]
        engine = ActorEngine(partial(Exercise, self.name), replace(bounds, lose=min(1, bounds.lose)))
        return ActorDriver(engine, engine.cases(0)[0], Opening(lambda step: self.started and _is_start(step)))


@dataclass(frozen=True, kw_only=True)
class GamePuzzle(Puzzle):
    """One of a game's hardest moments, with the planted bug of its name."""

    moment: str
    #: How many of the moment's inputs are sent.
    inputs: int = 2
    #: The types of message that are delivered before the player's first move, besides starts and input.
    set_up: Collection[str] = ()
    #: The actors that play no part, by how their names begin.
    extras: tuple[str, ...] = ("player", "spawner", "vacuum", "mouse")

    def driver(self) -> Driver:
        engine = self._engine()
        return ActorDriver(engine, self._case(engine), Opening(self._sets_up), self.extras)

    @property
    def game(self) -> Arcade:
        game = self._case(self._engine()).program
        assert isinstance(game, Arcade)
        return game

    def _engine(self) -> ActorEngine:
        return game_engine(BUGS[self.name].name, self.name, "exhaustive")

    def _case(self, engine: ActorEngine) -> Case:
        case = next(case for case in engine.cases(0) if case.title == self.moment)
        return replace(case, cues=case.cues[: self.inputs])

    def _sets_up(self, step: DeliveryStep) -> bool:
        return step.delivery.cause is None or _is_start(step) or type(step.delivery.body).__name__ in self.set_up


@dataclass(frozen=True, kw_only=True)
class PlainPuzzle(Puzzle):
    """The program of its name in plain_programs/."""

    #: The kinds of step that are left to the player.
    verbs: Collection[str] = ("send",)

    def driver(self) -> Driver:
        main: Callable[[], None] = importlib.import_module(self.system.partition(":")[0]).main
        return PlainDriver(PlainEngine(PlainProgram(main)), PlainCase(0, (0.0, 0.0)), self.verbs)

    @property
    def system(self) -> str:
        return f"{__package__}.plain_programs.{self.name.replace('-', '_')}:main"
