"""What must be true of a run, judged from its events and from its actors' fields."""

import traceback
from collections.abc import Mapping
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction
from typing import Any, Self

from ..core.errors import recordable
from ..core.outcome import Violation
from .messages import Event
from .values import check_returned

#: One fault tends to break a law on every later move, and the first few tell the story.
MOST_VIOLATIONS = 100


class Laws:
    """Watches one run. Override any of the first four methods, and call `broken` or use `assert`."""

    #: The number of the delivery whose events are being judged.
    delivery: int
    violations: tuple[Violation, ...] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for method in (cls.see, cls.see_actors, cls.finish, cls.eventually):
            if any(test(method) for test in (iscoroutinefunction, isasyncgenfunction, isgeneratorfunction)):
                raise TypeError(f"{method.__qualname__} is async or has a yield, so it would never judge anything")

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        laws = super().__new__(cls)  # here, so that a subclass's __init__ has nothing to remember
        laws.delivery = 0
        return laws

    def see(self, event: Event) -> None:
        """Judge the next event."""

    def see_actors(self, actors: Mapping[str, Any]) -> None:
        """Judge the living actors' fields, before the first delivery and after each. It must not change them."""

    def eventually(self, actors: Mapping[str, Any]) -> Mapping[str, object]:
        """Goals by name, and whether each holds now. None may stay false for good."""
        return {}

    def finish(self, summary: Mapping[str, Any]) -> None:
        """Judge the end of a run that has settled, with no message still on its way."""

    def broken(self, law: int | str, text: str, *earlier: int) -> None:
        """Report a violation at the current delivery, and any earlier deliveries involved."""
        if len(self.violations) < MOST_VIOLATIONS:
            involved = tuple(sorted({*map(int, earlier), self.delivery} - {0}))
            name = int(law) if isinstance(law, int) else recordable(law[:] if isinstance(law, str) else str(law), 1000)
            self.violations = (*self.violations, Violation(name, recordable(str(text)), involved))


def failed_assertion(laws: Laws, error: AssertionError, event: Event | str) -> None:
    """Report an `assert` as a broken law, which is named by its line of source. It is of an event, or says when."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    # pytest adds an explanation to the text. Without that, a replay outside pytest says the same.
    text = f"\n{error}".partition("\nassert ")[0].strip()
    when = event if isinstance(event, str) else f"for the event {event}"
    laws.broken(place.line or f"assert in {place.name}", text or f"it is false {when}")


def judge_end(laws: Laws, summary: Mapping[str, Any]) -> None:
    try:
        check_returned(laws.finish(summary), "Laws.finish")  # type: ignore[func-returns-value]
    except AssertionError as error:
        failed_assertion(laws, error, "at the end")


def sees_actors(laws: Laws) -> bool:
    return getattr(laws.see_actors, "__func__", None) is not Laws.see_actors


def has_goals(laws: Laws) -> bool:
    return getattr(laws.eventually, "__func__", None) is not Laws.eventually


def judge_actors(laws: Laws, actors: Mapping[str, Any]) -> None:
    try:
        check_returned(laws.see_actors(_by_name(actors)), "Laws.see_actors")  # type: ignore[func-returns-value]
    except AssertionError as error:
        failed_assertion(laws, error, "of the actors as they stand")


def unmet_goals(laws: Laws, actors: Mapping[str, Any]) -> tuple[str, ...]:
    goals = laws.eventually(_by_name(actors))
    if not isinstance(goals, Mapping):
        raise TypeError(f"Laws.eventually must return a dict of goals by name, not a {type(goals).__name__}")
    return tuple(str(name) for name, holds in goals.items() if not holds)


def judge_goals(laws: Laws, actors: Mapping[str, Any]) -> None:
    """For a run that is over."""
    for goal in unmet_goals(laws, actors):
        laws.broken(goal, "it is still false at the end")


def _by_name(actors: Mapping[str, Any]) -> dict[str, Any]:
    """In an order that does not tell who was spawned first, since that is no part of a state."""
    return {name: actors[name] for name in sorted(actors)}
