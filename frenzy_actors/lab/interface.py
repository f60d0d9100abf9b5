"""What a lesson's file declares: its `exercise`, and its `puzzle`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any, Literal

from ..core.errors import BadInput
from ..core.options import check_whole

#: By title. For actors each returns the actors by name, and for threads each is the program.
Scenarios = Mapping[str, Callable[[], Any]]


def every(scenario: Callable[..., Any], /, **choices: Iterable[object]) -> dict[str, Callable[[], Any]]:
    """A scenario for each combination of these arguments, with a title such as "ring: pieces 3, way up"."""
    name = scenario.__name__.replace("_", " ")
    cases = (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
    return {
        f"{name}: {', '.join(f'{key} {value}' for key, value in case.items())}": partial(scenario, **case)
        for case in cases
    }


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """The work that a student's code is set. What the lesson imports from its starter is taken from their file."""

    kind: Literal["actors", "threads"]
    #: Small enough to be played in every order. The first is the puzzle's.
    scenarios: Scenarios
    #: Played in a sample of their orders.
    large: Scenarios = field(default_factory=dict)
    #: How many messages may be lost in a run. With any, a timer fires only once no message is on its way.
    lose: int = 0
    #: The same work with other names, directions and numbers. They share a fixed effort, so there may be dozens.
    variants: Scenarios = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.kind not in ("actors", "threads"):
            raise BadInput(f'an Exercise\'s kind is "actors" or "threads", not {self.kind!r}')
        for each in (self.scenarios, self.large, self.variants):
            if not (isinstance(each, Mapping) and all(type(key) is str and callable(each[key]) for key in each)):
                raise BadInput("an Exercise's scenarios are a dict from a title to a function that takes no arguments")
        if not self.scenarios or len(set(self.titles)) < len(self.titles):
            raise BadInput("an Exercise needs at least one scenario, and each needs a title of its own")
        if check_whole(self.lose, "an Exercise's lose", least=0) and self.kind == "threads":
            raise BadInput("threads send no messages, so an Exercise on them can lose none")

    @property
    def titles(self) -> list[str]:
        """A trace names its scenario by its place here."""
        return [*self.scenarios, *self.large, *self.variants]

    def scenario(self, number: int) -> Callable[[], Any]:
        return [*self.scenarios.values(), *self.large.values(), *self.variants.values()][number]


@dataclass(frozen=True, kw_only=True)
class Puzzle:
    """The words around the first scenario, which the player schedules by hand."""

    title: str
    story: str
    #: The law to break.
    law: str
    #: After a win: the field's name for this kind of race, why it broke, and how to fix it.
    topic: str
    why: str
    fix: str
    #: The fewest moves that win. If it is left out, a search finds it each time the puzzle is opened or listed.
    par: int | None = None
    #: For actors: whether they have started before the player's first move.
    started: bool = True

    def __post_init__(self) -> None:
        for name in ("title", "story", "law", "topic", "why", "fix"):
            if not isinstance(getattr(self, name), str):
                raise BadInput(f"a Puzzle's {name} must be text")
        if self.par is not None:
            check_whole(self.par, "a Puzzle's par", least=1)
