"""A puzzle that can be played, and the four kinds of run behind one."""

import importlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

from ..actors.engine import ActorEngine
from ..actors.messages import Start
from ..actors.schedulers.pending_mail import DeliveryStep
from ..actors.searchable import Case
from ..core.errors import BadInput
from ..core.options import Options
from ..debugger.actor_driver import ActorDriver, Opening
from ..debugger.driver import Driver
from ..debugger.solving import shortest_win
from ..debugger.thread_driver import ThreadDriver
from ..games.catalogue import BUGS, game_engine
from ..games.kit.arcade import Arcade
from ..threads import Case as ThreadCase
from ..threads import ThreadEngine, ThreadProgram
from .actor_scenario import ActorScenario
from .interface import Puzzle
from .lesson import Lesson
from .line_driver import LineDriver

#: A puzzle's run is stuck after this many deliveries.
MOST_DELIVERIES = 200


@dataclass(frozen=True, kw_only=True)
class Playable(Puzzle):
    kind: ClassVar[str] = "actors"

    name: str
    #: The lesson that has its exercise.
    lesson: Lesson | None = None
    #: The actor whose code is on show at first.
    suspect: str | None = None

    def driver(self) -> Driver:
        raise NotImplementedError

    @cached_property
    def fewest_moves(self) -> int:
        """Its par."""
        if self.par is not None:
            return self.par
        moves = shortest_win(self.driver())
        if not moves:
            cause = "no order breaks a law" if moves is None else "it fails before the first move"
            broken = self.driver().picture([]).broken
            detail = f": {broken.text}" if broken else ""
            raise BadInput(f"the first scenario of {self.name} is no puzzle, since {cause}{detail}")
        return len(moves)

    @property
    def game(self) -> Arcade | None:
        return None

    @property
    def replay_words(self) -> list[str]:
        """What a replay of one of its traces needs, to find the program."""
        return [] if self.lesson is None else self.lesson.course_words


def puzzle_of(lesson: Lesson) -> Playable:
    if lesson.exercise.kind == "threads":
        return ThreadsPuzzle(**vars(lesson.puzzle), name=lesson.name, lesson=lesson)
    scenario = ActorScenario(lesson)
    suspect = next((name for name in scenario.cast() if name not in scenario.our_actors()), None)
    return ActorsPuzzle(**vars(lesson.puzzle), name=lesson.name, lesson=lesson, suspect=suspect)


def _is_start(step: DeliveryStep) -> bool:
    return type(step.delivery.body) is Start


class ActorsPuzzle(Playable):
    """The first scenario of its lesson."""

    def driver(self) -> Driver:
        assert self.lesson is not None
        bounds = replace(self.lesson.bounds, lose=min(1, self.lesson.bounds.lose), max_steps=MOST_DELIVERIES)
        engine = ActorEngine(partial(ActorScenario, self.lesson), bounds)
        return ActorDriver(engine, engine.cases(0)[0], Opening(lambda step: self.started and _is_start(step)))


class ThreadsPuzzle(Playable):
    """The first scenario of its lesson, a line at a time."""

    kind = "threads"

    def driver(self) -> Driver:
        assert self.lesson is not None
        return LineDriver(self.lesson)


@dataclass(frozen=True, kw_only=True)
class GamePuzzle(Playable):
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
        return game_engine(BUGS[self.name].name, self.name, Options(strategy="exhaustive"))

    def _case(self, engine: ActorEngine) -> Case:
        case = next(case for case in engine.cases(0) if case.title == self.moment)
        return replace(case, cues=case.cues[: self.inputs])

    def _sets_up(self, step: DeliveryStep) -> bool:
        return step.delivery.cause is None or _is_start(step) or type(step.delivery.body).__name__ in self.set_up


@dataclass(frozen=True, kw_only=True)
class PlainPuzzle(Playable):
    """The program of its name in plain_programs/."""

    kind = "pykka"

    #: The kinds of step that are left to the player.
    verbs: Collection[str] = ("send",)

    def driver(self) -> Driver:
        main: Callable[[], None] = importlib.import_module(self.system.partition(":")[0]).main
        return ThreadDriver(ThreadEngine(ThreadProgram(main)), ThreadCase(0, (0.0, 0.0)), self.verbs)

    @property
    def system(self) -> str:
        return f"{__package__}.plain_programs.{self.name.replace('-', '_')}:main"

    @property
    def replay_words(self) -> list[str]:
        return ["--system", self.system]
