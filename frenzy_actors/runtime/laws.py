"""What must always be true of a run, judged from its events."""

from collections.abc import Mapping
from typing import Any, Self

import msgspec

from .messages import Event

#: One fault tends to break a law on every later move, and the first few tell the story.
MOST_VIOLATIONS = 100


class Violation(msgspec.Struct, frozen=True):
    """A broken law: its number or name, what went wrong, and the deliveries involved."""

    law: int | str
    text: str
    deliveries: tuple[int, ...]


class Laws:
    """Watches one run. Override `see`, `finish` or both, and call `broken` when a law fails."""

    #: The number of the delivery whose events are being judged.
    delivery: int
    violations: tuple[Violation, ...] = ()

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
            involved = tuple(sorted({*earlier, self.delivery} - {0}))
            self.violations = (*self.violations, Violation(law, text, involved))
