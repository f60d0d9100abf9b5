"""What a run knows of the program's locks, queues and conditions, whether it is recorded or controlled."""

from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from .verbs import Shared

if TYPE_CHECKING:
    from .model import ThreadState


class Primitive(Shared):
    """One of the program's queues or conditions, as the subject of an operation."""

    def __init__(self, primitive: object) -> None:
        self.object = primitive


class VisibleLock(Shared):
    """What a run knows of a lock. The `real` one always tells the truth, so threads outside the run can share it."""

    real: Any
    #: A quiet lock is no step unless another thread holds it, which keeps runs short.
    quiet = False
    #: Its name among resources, unless it is older than the run.
    key: Hashable = None
    depth = 0
    #: Whether it was taken by a `with`, so that surely nobody but its holder will release it.
    scoped = False
    #: The step in which it was taken quietly.
    taken_in: object = None

    def is_free(self) -> bool:
        return self.holder is None if self.owned or self.quiet else not self.real.locked()

    def taken_by(self, member: "ThreadState") -> None:
        if not member.is_free:
            self.holder, self.depth, self.scoped = member, 1, False
            member.held.append(self)

    def let_go(self) -> None:
        holder, self.holder = self.holder, None
        if holder is not None:
            with suppress(ValueError):
                holder.held.remove(self)
