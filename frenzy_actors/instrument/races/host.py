"""What the log needs of a run. The threads engine provides it, and this package knows nothing else of that engine."""

from collections.abc import Callable, Hashable, Sequence, Sized
from typing import Protocol

from ...core.choice import Action, Step
from ...core.text.masking import Mask

#: The names of the resources that a step touches.
Keys = tuple[Hashable, ...]


class Lock(Protocol):
    #: Whether it is taken with no step, as the standard library's own are.
    quiet: bool


class Lane(Protocol):
    """A thread of the run."""

    name: str
    #: How many steps it has offered, and how many imports it is inside.
    count: int
    importing: int

    def __hash__(self) -> int: ...

    @property
    def title(self) -> str: ...

    @property
    def held(self) -> Sequence[Lock]: ...

    @property
    def last(self) -> Step | None: ...

    @property
    def is_alone(self) -> bool: ...

    @property
    def is_unrivalled(self) -> bool:
        """Whether every other thread so far has been joined, so that none can race with what it does now."""

    @property
    def is_only_accessing(self) -> bool: ...


class Host(Protocol):
    mask: Mask

    @property
    def steps(self) -> Sequence[Step]: ...

    @property
    def threads(self) -> Sized:
        """All that the run has had."""

    def access(self, me: Lane, action: Action, *, writes: bool) -> None:
        """Take a step."""

    def touch(self, me: Lane, reads: Keys, writes: Keys) -> None:
        """Add to what the step in progress touches."""

    def give_way(self, me: Lane, loop: Action, *, polls: bool) -> None:
        """Take a step that lets the others have a turn."""

    def wait_in_loop(self, me: Lane, loop: Action, reads: Keys, is_woken: Callable[[], bool]) -> None:
        """Take a step once `is_woken()`, which `wake` says has changed."""

    def wake(self, me: Lane, other: Lane) -> None: ...

    def can_anything_else_happen(self) -> bool:
        """Anything but that other threads go round their loops."""

    def has_foreign_threads(self) -> bool:
        """Whether a thread from outside the run may be running the same code."""

    def has_only_looked(self, me: Lane, steps: int) -> bool:
        """Whether so many of a thread's latest steps have changed nothing."""
