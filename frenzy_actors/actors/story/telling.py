"""Tells a failure of our own actors in a few plain lines."""

from collections.abc import Sequence

from ...core.errors import printable
from ...core.outcome import Outcome
from ...trace.text import describe_violation, message_text
from ..messages import INSTANT, Delivery, Start
from ..program import Program
from ..recording import as_line

MOST_LINES = 12
LONGEST_LINE = 240
#: A delay that is shorter than this is not worth a word.
NOTICEABLE_SECONDS = 100 * INSTANT


def tell_story(
    program: Program, deliveries: Sequence[Delivery], outcome: Outcome, raced: Sequence[int] = ()
) -> list[str]:
    violations = outcome.violations
    involved = violations[0].deliveries if violations else ()
    last = max((each.n for each in deliveries if not each.dropped or each.fault), default=0)
    if loop := outcome.summary.get("loop"):
        way_in = deliveries[: loop[0] - 1]
        round_ = deliveries[loop[0] - 1 : loop[1]]
        return [*_abridged(way_in), "And then, again and again:", *_abridged(round_), printable(str(outcome.failure))]
    # Each side of the race is shown with the delivery that sent it.
    involved = (*involved, *raced, *(each.cause or 0 for each in deliveries if each.n in raced))
    short = last <= program.told_in_full
    most = max(MOST_LINES, last) if short else MOST_LINES
    told = []
    for delivery in deliveries:
        if delivery.n > last and not outcome.summary["settled"]:  # what the failure left on its way
            break
        vital = bool(delivery.fault or delivery.crashed or delivery.n in involved)
        notable = any(not isinstance(event, program.routine) for event in delivery.events)
        if vital or notable or short or delivery.n == last:
            told.append((delivery, vital))
    ordinary = [delivery for delivery, vital in told if not vital]
    left_out = {delivery.n for delivery in ordinary[: max(0, len(told) - most)]}
    lines = [f"  ... {len(left_out):,} earlier steps left out ..."] if left_out else []
    kept = [delivery for delivery, _ in told if delivery.n not in left_out]
    lines += [_line(each) for place, each in enumerate(kept) if place >= len(kept) - 2 * most or each.n in raced]
    return [*lines, describe_violation(violations[0]) if violations else printable(f"Then: {outcome.failure}")]


def _abridged(deliveries: Sequence[Delivery]) -> list[str]:
    """The first and the last of them."""
    left_out = len(deliveries) - 2 * MOST_LINES
    if left_out <= 1:
        return [*map(_line, deliveries)]
    gap = f"  ... {left_out:,} steps left out ..."
    return [*map(_line, deliveries[:MOST_LINES]), gap, *map(_line, deliveries[-MOST_LINES:])]


def _line(delivery: Delivery) -> str:
    message = f"{delivery.sender}'s {message_text(as_line(delivery))}"
    delay = delivery.t - delivery.queued
    if delivery.fault == "lost":
        text = f"{message} to {delivery.to} was lost"
    elif delivery.unfinished:
        text = f"{delivery.to} got {message}, and never returned"
    elif delivery.dropped:
        text = f"{message} to {delivery.to} was dropped"
    elif type(delivery.body) is Start:
        text = f"{delivery.to} started"
    else:
        text = f"{delivery.to} got {message}"
    if delay >= NOTICEABLE_SECONDS and not delivery.dropped:
        text += f", {delay * 1000:.3g} ms late" if delay < 0.9995 else f", {delay:,.1f} s late"
    if delivery.fault == "doubled":
        text += ", which was doubled and will come again"
    parts = [_said(event) for event in delivery.events[-4:]]
    if delivery.crashed is not None:
        parts.append("it crashed")
    text = f"{text}: {'; '.join(parts)}" if parts else text
    if len(text) > LONGEST_LINE:
        text = f"{text[:LONGEST_LINE]}..."
    return printable(f"  {delivery.t:7.3f} s  #{delivery.n:<4} {text}")


def _said(event: object) -> str:
    try:
        return str(event)
    except Exception:  # a user's own __str__
        return repr(event)
