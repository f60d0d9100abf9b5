"""A controlled run of our own actors, while it stands still."""

from collections import defaultdict
from collections.abc import Iterable

from ...core.inspection import MOST_MAIL, RUN_IS_OVER, Envelope, Inspection
from ...trace.text import brief_text
from ..messages import Start
from ..recording import as_line
from ..schedulers.controlled import ControlledScheduler
from ..schedulers.pending_mail import DeliveryStep


def inspect(run: ControlledScheduler, actors: Iterable[tuple[str, object]]) -> list[Inspection]:
    mail: defaultdict[str, list[DeliveryStep]] = defaultdict(list)
    for step in run.offers.waiting():
        mail[step.actor].append(step)
    offered = set(run.steps())

    def envelopes(steps: list[DeliveryStep]) -> list[Envelope]:
        first = steps if len(steps) <= MOST_MAIL else sorted(steps, key=lambda step: step not in offered)[:MOST_MAIL]
        return [_envelope(step, None if step in offered else _why_held(run, step)) for step in first]

    return [Inspection(name, actor, envelopes(mail[name]), name not in run.actors) for name, actor in actors]


def _why_held(run: ControlledScheduler, step: DeliveryStep) -> str:
    if run.interrupted:
        return RUN_IS_OVER
    if not run.offers.mailboxes[step.actor].open:
        return f"{step.actor} gets no mail until it has started"
    if step.offered:
        return "Here a timer fires only once no message is on its way"
    return f"Mail from one sender keeps its order: {step.delivery.sender}'s earlier message goes first"


def _envelope(step: DeliveryStep, held: str | None) -> Envelope:
    delivery = step.delivery
    is_start = type(delivery.body) is Start
    is_timer = delivery.due is not None and delivery.cause is not None
    text = brief_text(as_line(delivery))
    cause = delivery.cause
    return Envelope(
        step.name,
        delivery.sender,
        step.actor,
        text,
        "step" if is_start else "timer" if is_timer else "message",
        cause,
        held,
        step.faults,
    )
