"""What must always be true of a run, judged from its events."""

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
    """Watches one run. Override `see`, `finish` or both, and call `broken` or use `assert`."""

    #: The number of the delivery whose events are being judged.
    delivery: int
    violations: tuple[Violation, ...] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for method in (cls.see, cls.finish):
            if any(test(method) for test in (iscoroutinefunction, isasyncgenfunction, isgeneratorfunction)):
                raise TypeError(f"{method.__qualname__} is async or has a yield, so it would never judge anything")

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        laws = super().__new__(cls)  # here, so that a subclass's __init__ has nothing to remember
        laws.delivery = 0
        return laws

    def see(self, event: Event) -> None:
        """Judge the next event."""

    def finish(self, summary: Mapping[str, Any]) -> None:
        """Judge the end of a run that has settled, with no message still on its way."""

    def broken(self, law: int | str, text: str, *earlier: int) -> None:
        """Report a violation at the current delivery, and any earlier deliveries involved."""
        if len(self.violations) < MOST_VIOLATIONS:
            involved = tuple(sorted({*map(int, earlier), self.delivery} - {0}))
            name = int(law) if isinstance(law, int) else recordable(law[:] if isinstance(law, str) else str(law), 1000)
            self.violations = (*self.violations, Violation(name, recordable(str(text)), involved))


def failed_assertion(laws: Laws, error: AssertionError, event: Event | None) -> None:
    """Report an `assert` as a broken law, which is named by its line of source."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    # pytest adds an explanation to the text. Without that, a replay outside pytest says the same.
    text = f"\n{error}".partition("\nassert ")[0].strip()
    when = "at the end" if event is None else f"for the event {event}"
    laws.broken(place.line or f"assert in {place.name}", text or f"it is false {when}")


def judge_end(laws: Laws, summary: Mapping[str, Any]) -> None:
    try:
        check_returned(laws.finish(summary), "Laws.finish")  # type: ignore[func-returns-value]
    except AssertionError as error:
        failed_assertion(laws, error, None)
