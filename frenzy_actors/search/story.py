"""Tells a shrunk failure in a few plain lines."""

from collections.abc import Sequence

from ..runtime.errors import printable
from ..runtime.messages import INSTANT, Delivery
from ..trace.format import as_line
from ..trace.text import describe_violation, message_text
from .trial import Result

MOST_LINES = 12
#: A delay that is shorter than this is not worth a line.
NOTICEABLE_SECONDS = 100 * INSTANT


def tell_story(result: Result, deliveries: Sequence[Delivery]) -> str:
    game, violations = result.trial.game, result.outcome.violations
    involved = violations[0].deliveries if violations else ()
    lines = []
    for delivery in deliveries:
        if delivery.dropped:
            continue
        delay = delivery.t - delivery.queued
        late = delay >= NOTICEABLE_SECONDS
        events = [event for event in delivery.events if not isinstance(event, game.routine)]
        events = list(delivery.events) if late or delivery.n in involved else events
        parts = [str(event) for event in events[-4:]]
        if late:
            message = f"{delivery.sender}'s {message_text(as_line(delivery))}"
            parts.insert(0, f"{message} reached {delivery.to} {delay * 1000:.3g} ms late")
        if delivery.crashed is not None:
            parts.append(f"{delivery.to} crashed")
        if parts:
            lines.append(printable(f"  {delivery.t:7.3f} s  #{delivery.n:<4} {'; '.join(parts)}"))
    if len(lines) > MOST_LINES:
        lines = [f"  ... {len(lines) - MOST_LINES} earlier steps ...", *lines[-MOST_LINES:]]
    verdict = describe_violation(violations[0]) if violations else printable(f"Then: {result.outcome.failure}")
    return "\n".join([*lines, verdict])
