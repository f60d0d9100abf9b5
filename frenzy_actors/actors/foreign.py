"""Actors whose code is a guest's, such as a player's own enemy: the run survives them, and replays without them.

If one raises or hangs it is ended, and its parent is sent `Faulted`. A replay never runs one, and takes what it sent
from the trace. Only a search spares it nothing, since its faults are what the search is for.
"""

import os
import traceback
from collections import Counter
from collections.abc import Iterable
from types import FrameType
from typing import ClassVar, Literal

from ..core.origin import Origin, origin_of
from ..core.stacks import frames_of
from .actor import Actor, AnyActor, Handled
from .messages import Message

FaultKind = Literal["crash", "late", "hang"]

#: A handler that takes this long has hung.
HANG_SECONDS = 3.0
#: Once so many actors of one class have hung, the others get far less time, or a crowd of them would stall the run.
USUAL_HANGS, SHORT_HANG_SECONDS = 3, 0.2


class Faulted(Message):
    """The runtime to a foreign actor's parent. One that is only late lives on, and any other is `gone`."""

    actor: str
    kind: FaultKind
    text: str
    gone: bool = True


class Foreign(Actor[Handled]):
    #: The message after which it stops, which is all that a replay needs to know of it.
    _ends_with: ClassVar[type[Message]]
    #: The file and line to name for a fault that has none of the guest's lines on its stack.
    _home: ClassVar[tuple[str, int] | None] = None
    #: A handler that takes longer than this, in real time, is late.
    _allowance = HANG_SECONDS
    #: Once the run has ended it must send its kind nothing more, or their talk might never come to rest.
    _is_hushed = False


class GuestCode:
    """What holds a guest's code. A checkpoint never copies such a field of an actor, but keeps the object itself."""


class Overdue(Exception):
    """Stands for the error of a handler that was given up on."""

    def __init__(self, kind: FaultKind, text: str) -> None:
        super().__init__(text)
        self.kind = kind


class Patience:
    """How long a handler may take before it has hung."""

    def __init__(self) -> None:
        self._hangs: Counter[type] = Counter()

    def __call__(self, actor: AnyActor) -> float:
        return HANG_SECONDS if self._hangs[type(actor)] < USUAL_HANGS else SHORT_HANG_SECONDS

    def run_out(self, actor: AnyActor, top: FrameType | None, seconds: float) -> Overdue:
        text = f"{standing_at(actor, top)}no answer after {round(seconds, 1):g} s"
        self._hangs[type(actor)] += 1
        return Overdue("hang", text)


def standing_at(actor: AnyActor, top: FrameType | None) -> str:
    return _place(actor, ((frame, frame.f_lineno) for frame in frames_of(top)))


def raised_at(actor: AnyActor, error: BaseException) -> str:
    return _place(actor, reversed(list(traceback.walk_tb(error.__traceback__))))


def _place(actor: AnyActor, innermost_first: Iterable[tuple[FrameType, int]]) -> str:
    """As `mine.py, line 7: `. The folder is left out, since traces are passed on."""
    assert isinstance(actor, Foreign)
    places = ((frame.f_code.co_filename, line) for frame, line in innermost_first)
    own = (place for place in places if origin_of(place[0]) is Origin.USER and not place[0].startswith("<"))
    place = next(own, actor._home)
    return "" if place is None else f"{os.path.basename(place[0])}, line {place[1]}: "
