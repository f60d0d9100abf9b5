"""One model of choice: a run offers the steps that could happen next, and a chooser picks one.

A run is then a seed and a list of choices. Our own actors and plain pykka programs both offer
steps, so they share every chooser, the shrinker and the story.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

Order = Literal["pairwise", "causal"]
#: For a message: `lost`, `doubled` or `crashed`. An event loop has its own, such as the cancelling of a task.
Fault = str


class Way(NamedTuple):
    """How a fork could go otherwise: the `outcome` that it then has, and the `at` of each step by name up to there."""

    outcome: Hashable
    times: Mapping[str, float]


class Undecided(Exception):
    """It is not known whether a fork has another way. The text fits "There is no proof: ..."."""


class Fork(ABC):
    """Something that a step found out about the time, such as that a timer was due, and that hold-ups could change."""

    outcome: Hashable = None

    @abstractmethod
    def others(self) -> Iterator[Way]:
        """Each other way that it can go, with all earlier forks as they went. It may raise `Undecided`."""


class Step:
    """Something that could happen next. The run keeps the same object on offer until it is taken or withdrawn.

    Two steps commute unless one writes what the other reads or writes. The run fills in what a step
    touched while it is taken, and must have done so by its next call to the chooser.
    """

    __slots__ = (
        "actor",
        "after",
        "at",
        "due",
        "enabler",
        "epoch",
        "fault",
        "lane",
        "name",
        "previous_acquire",
        "reads",
        "writes",
    )

    #: Whether it is an event loop's. If so: how long `at` held it up, and its forks, for a chooser that `wants_forks`.
    is_of_a_loop = False
    held = 0.0
    forks: Sequence[Fork] = ()

    def __init__(self, name: str, actor: str, due: float = 0.0) -> None:
        #: Unique in its run, and the same in every run in which the same things led up to it.
        self.name = name
        #: The actor or thread that takes it.
        self.actor = actor
        #: Steps that follow one another, such as a thread's, share a lane. PCT gives each lane a priority.
        self.lane = actor
        #: It cannot happen before this time, so taking it sooner moves the clock.
        self.due = due
        #: The chooser may set these before it returns the step: one of `faults`, and a later time than is needed.
        self.fault: Fault | None = None
        self.at: float | None = None
        #: The steps without which this one could not be offered, such as the send of its message.
        self.after: Sequence[Step] = ()
        self.reads: Collection[Hashable] = ()
        self.writes: Collection[Hashable] = ()
        #: For a step that takes a lock or the like: the step that took it last, and the one that released it. This
        #: one could have gone before the first, but never between the two. Leave both out of `after`.
        self.previous_acquire: Step | None = None
        self.enabler: Step | None = None
        #: Steps of different epochs never race. With a `max_delay` of 0, it is when a timer last moved the clock.
        self.epoch = 0.0

    @property
    def faults(self) -> Sequence[Fault]:
        """What may go wrong with it, within the bounds."""
        return ()

    @property
    def is_racy(self) -> bool:
        """Whether it is an access at which a data race has been seen."""
        return False

    @property
    def topic(self) -> Hashable:
        """What a thread's step is about, such as a lock, by a name that is the same in every run and process. None for
        one whose order does not matter by itself, such as a start."""
        return None

    @property
    def spot(self) -> Hashable:
        """Where in the program it is, and what it does there. Steps of threads that are alike have one spot."""
        return None

    @property
    def lock_use(self) -> "LockUse | None":
        return None

    @property
    def latest(self) -> float:
        """The latest time that the bounds allow for `at`."""
        return 0.0

    @property
    def deadlines(self) -> Sequence[float]:
        """For a loop's step: when the next few timers are due."""
        return ()

    def __str__(self) -> str:
        """A noun phrase that fits "... overtook ...", such as "teller-1's Read to ann"."""
        return self.name


def conflict(one: Step, other: Step) -> bool:
    return bool({*one.writes} & {*other.reads, *other.writes} or {*one.reads} & {*other.writes})


class LockUse(NamedTuple):
    kind: Literal["takes", "tries", "releases"]
    lock: object


#: The topics of a step that only lets time or other threads pass, and of one that sends or handles a message.
PAUSE, MAIL = "a pause", "mail"


class Action(ABC):
    """What a step does, if that is no operation which the engine has words for: an access to shared state, say."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What it acts on, such as `account.balance`."""

    @property
    def text(self) -> str | None:
        """What its thread did, such as "reads account.balance: 0". None if that is not worth telling."""
        return None


class Chooser(Protocol):
    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        """Pick one of the steps, or None to leave the run unfinished.

        It is asked before every step, even if there is only one. The steps come in calm order: the
        oldest first, and those that wait for a time last, by that time. It must not keep the list.
        """


class Choice(NamedTuple):
    """A step that was taken, in a form that outlasts its run."""

    name: str
    fault: Fault | None = None
    at: float | None = None


@dataclass(frozen=True)
class Bounds:
    """Which steps a run may offer."""

    order: Order = "pairwise"
    #: How late anything may be, so how far a timer may overtake waiting work.
    max_delay: float = 0.0
    #: At most this many messages a run are lost, and this many doubled.
    lose: int = 0
    duplicate: int = 0
    #: Past this many steps a run is stuck. None leaves it to the run to notice that it goes round in circles.
    max_steps: int | None = None
    #: Whether an expendable actor may be made to crash.
    impose_crashes: bool = False
    #: Whether a plain actor's death is no failure.
    allow_crashes: bool = False
    #: The fingerprints of crashes that are no failure in any case, each as many times as it may come.
    expected_crashes: tuple[str, ...] = ()
    #: For how long a run's event loops may be held up in all.
    max_hold: float = 0.0
    #: Once in a run, a task whose name matches this may be cancelled.
    cancel: str | None = None
    #: Whether the program's sleeps and mocks may end at any time.
    sleeps_as_io: bool = False
