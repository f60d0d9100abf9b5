"""How a recorded run ended, for the tools that show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from ..core.errors import printable
from ..core.outcome import Violation
from ..core.record import Seconds
from ..core.story import StoryStep
from .reader import Trace
from .text import describe_violation


class _Wait(msgspec.Struct, rename={"what": "for"}):
    actor: str
    what: str | None = None
    on: str | None = None


class _Summary(msgspec.Struct):
    violations: list[Violation] = []
    failure: str | None = None
    details: list[str] = []
    involved: list[int] = []
    waits: list[_Wait] = []
    culprit: str | None = None
    loop: list[int] = []
    seconds: Seconds = 0.0
    names: dict[str, str] = {}


@dataclass(frozen=True)
class Ending:
    #: A sentence for each broken law and for what cut the run short. There is none if nothing failed.
    failures: Sequence[str] = ()
    #: The waits and the traceback, as a terminal shows them.
    details: Sequence[str] = ()
    #: The deliveries that had a part in the first failure.
    involved: Sequence[int] = ()
    #: Whose crash ended the run, if one did.
    culprit: str | None = None
    waits: Sequence[StoryStep] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    #: The first and the last of the deliveries that a livelock repeats.
    loop: Sequence[int] = ()
    seconds: float = 0.0


def ending_of(trace: Trace) -> Ending:
    """Call it once an iteration has reached the trace's end."""
    try:
        end = msgspec.convert(trace.end or {}, _Summary)
    except msgspec.ValidationError as error:
        raise trace.damaged(str(error)) from None
    return Ending(
        [*map(describe_violation, end.violations), *([printable(end.failure)] if end.failure else [])],
        [printable(each) for each in end.details],
        end.violations[0].deliveries if end.violations else end.involved or end.loop,
        end.culprit,
        [
            StoryStep(thread=each.actor, text=f"waits for {each.what}", waits_for=each.what, on=each.on)
            for each in end.waits
            if each.what
        ],
        end.names,
        () if end.violations else end.loop,
        end.seconds,
    )
