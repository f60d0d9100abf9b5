"""The operations that controlled threads offer as steps, and the conditions that those wait for."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from ..core.choice import Fault, Step
from ..core.stacks import Mark
from .deadlock import wait_text
from .records import MessageRecord
from .verbs import Subject, Verb, Wait, phrase

if TYPE_CHECKING:
    from .control.thread import ControlledThread

#: The names of the resources that a step touches. A resource has the same name in every run.
Keys = tuple[Hashable, ...]


class Gate:
    """A condition that operations wait for, such as that a lock is free, and the steps that last changed it."""

    __slots__ = ("closer", "key", "open", "opener", "test", "waiters")

    def __init__(self, key: Hashable, test: Callable[[], object]) -> None:
        self.key = key
        self.test = test
        self.open = bool(test())
        #: The step that opened it, unless another has written to it since, and the step that closed it last.
        self.opener: Op | None = None
        self.closer: Op | None = None
        self.waiters: dict[Op, None] = {}


class Op(Step):
    """A thread's next operation on something shared. The step is that, and its own code up to the one after."""

    __slots__ = ("__dict__", "gate", "owner", "verb", "what")

    # Defaults stand in the class, in place of `Step`'s slots, since most steps keep them and a run makes many.
    faults: Sequence[Fault] = ()
    due = epoch = latest = 0.0
    fault: Fault | None = None
    at: float | None = None
    previous_acquire: Step | None = None
    enabler: Step | None = None
    deadline: float | None = None
    timed_out = False
    #: The message that it took from the mailbox, or the reply that it gave.
    record: MessageRecord | None = None
    place: Mark | None = None
    #: When it was last offered, and its place among timers that are due at once.
    since = 0.0
    serial = 0

    def __init__(
        self,
        owner: "ControlledThread",
        verb: Verb,
        what: Subject = None,
        reads: Keys = (),
        writes: Keys = (),
        gate: Gate | None = None,
    ) -> None:
        self.actor = self.lane = name = owner.name
        count = owner.count = owner.count + 1
        self.name = f"{name}:{count}"
        self.after = () if owner.last is None else (owner.last,)
        self.reads, self.writes = reads, writes
        self.owner, self.verb, self.what = owner, verb, what
        self.gate = gate

    @property
    def message(self) -> MessageRecord:
        """What it sends, answers or awaits the reply to."""
        assert isinstance(self.what, MessageRecord)
        return self.what

    @property
    def is_racy(self) -> bool:
        return self.verb is Verb.READ or self.verb is Verb.WRITE

    @property
    def is_blocked(self) -> bool:
        return self.owner.op is self and self.gate is not None and not self.gate.open

    def __str__(self) -> str:
        return f"{self.actor}'s {self.noun()}"

    def noun(self) -> str:
        if self.verb is Verb.MAIL and (record := self.record or next(iter(self.owner.mail()), None)):
            return f"handling of {record.text} from {record.sender}"
        if self.verb is not Verb.SLEEP and self.deadline is not None and (self.timed_out or self.is_blocked):
            return f"timeout in waiting for {wait_text(self.owner, Wait(self.verb, self.what))}"
        return phrase(self.verb.noun, self.owner, self.what)
