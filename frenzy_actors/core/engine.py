"""The one way to run, search or replay a program, whether of our own actors or of plain threads."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Generic, TypeVar

from .choice import Bounds, Chooser, Step
from .failure import RunFailure
from .inspection import Observer
from .narrator import Narrator
from .outcome import Outcome
from .record import Recording
from .story import Story

#: All that fixes a run apart from its choices: the seed, and any input.
Case = TypeVar("Case")


class ForAnotherEngine:
    """Marks our own actors and systems, which the plain engine must know when it meets one, and leave alone."""

    __slots__ = ()


@dataclass(frozen=True, order=True)
class Race:
    """A data race: two threads touched one piece of state, one wrote it, and nothing put them in order."""

    #: Such as `Account.balance`.
    name: str
    #: The two accesses, each as `file:line`.
    sites: tuple[str, str]
    #: Whether the program marks it as harmless, so that no thread is switched there.
    exempt: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Run(ABC, Generic[Case]):
    """A run that has ended."""

    #: Playing this with the same choices gives the same run.
    case: Case
    #: The steps that were taken, in order.
    steps: Sequence[Step]
    #: Steps that were blocked when the clock moved or the run ended, each with how many had been taken by then.
    blocked: Sequence[tuple[int, Step]] = ()
    #: How many lines its trace has, between the header and the end.
    deliveries: int
    #: The first law that was broken, or a word such as `crash` or `stuck`. None if it passed or was left unfinished.
    law: int | str | None = None
    #: What cut it short, unless that was a broken law.
    failure: RunFailure | None = None
    #: Equal for two runs that fail alike: the same law, or the same actor and type of exception.
    signature: Hashable = None
    #: False if playing it again would hang again. It is then neither shrunk nor replayed.
    repeatable: bool = True
    #: What it left unplayed of its own accord, if anything. No search that has such a run is complete.
    incomplete_reason: str | None = None
    #: True if it showed that steps touch more than earlier runs said. An exhaustive search then begins again.
    needs_restart: bool = False
    #: The places at which it showed that later runs must switch threads too. See `Knowledge.switch_points`.
    discovered: frozenset[str] = frozenset()
    races: frozenset[Race] = frozenset()

    @abstractmethod
    def story(self, told: Story | None = None) -> list[str]:
        """What happened, in a few lines, with the failure last. `told` is what a narrator made of this run."""

    @abstractmethod
    def trace(self) -> bytes:
        """The whole of its trace file."""


@dataclass(frozen=True)
class Survey(Generic[Case]):
    """What a search by states saw of one case."""

    #: The distinct states in which every first actor had started, and the others.
    states: int = 0
    starting: int = 0
    #: How many steps it took in all, and how far from the first state it got.
    steps: int = 0
    depth: int = 0
    #: A shortest run that fails.
    failing: Run[Case] | None = None
    #: Whether it left off at its limit on states, or saw them all but for a run that seems to go on without end.
    is_full: bool = False
    is_cut_off: bool = False
    #: In either case, what kept the states from repeating.
    advice: Sequence[str] = ()
    interrupted: bool = False
    assumptions: Sequence[str] = ()

    @property
    def complete(self) -> bool:
        return self.failing is None and not (self.is_full or self.is_cut_off or self.interrupted)


class Follower(Chooser):
    """A chooser that does what a trace did for as long as it can, and then returns None."""

    #: How many of the trace's steps it has followed, and how many there are.
    followed: int
    total: int


class Knowledge:
    """What the runs so far have shown, and later ones build on. This is for an engine whose runs show nothing."""

    #: The places, such as lines that race, at which runs switch threads besides the usual ones. The search adds what
    #: each run discovers, in the order of the runs, so that a run does not depend on which worker plays it.
    switch_points: frozenset[str] = frozenset()
    #: Whether runs ever add to that.
    grows = False

    @property
    def has_racy_steps(self) -> bool:
        return False

    @property
    def watched(self) -> tuple[str, ...]:
        """The packages whose shared state is watched, besides the user's own code."""
        return ()

    @property
    def incomplete_reason(self) -> str | None:
        """What the runs, taken together, show to be missing from a search that has played every order."""
        return None


class Surveyor(ABC, Generic[Case]):
    """An engine that can also search by states."""

    @abstractmethod
    def survey(self, case: Case, max_states: int, progress: Callable[[int], None]) -> Survey[Case]:
        """Take every step from every distinct state. Raises `BadInput` for a program whose states cannot be seen."""

    @abstractmethod
    def can_survey(self, case: Case) -> bool:
        """Whether `survey` might serve, as far as the first state shows."""


class Engine(ABC, Generic[Case]):
    """A program and the bounds of its search. An executor's workers get it by pickle."""

    bounds: Bounds
    #: Whether its traces and stories get every value, secrets included.
    keep_values: bool
    knowledge: Knowledge
    #: Whether a story says so if the run fails with no reordering at all.
    remarks_on_fifo = True
    #: Whether a verdict lists every bound. If not, `assumptions` gives those that mattered, as clauses of a sentence.
    lists_bounds = True

    @abstractmethod
    def cases(self, seed: int) -> Sequence[Case]:
        """What an exhaustive search plays, each in every order."""

    @abstractmethod
    def draw(self, random: Random, run: int) -> Case:
        """What a random search plays in its run of this number."""

    @abstractmethod
    def run(self, seed: int, *, virtual: bool, trace: Path | None, notify: Callable[[str], None]) -> Outcome:
        """Run it once, on real threads or in virtual time. `notify` is told of each crash as it happens."""

    @abstractmethod
    def play(self, case: Case, chooser: Chooser, observers: Sequence[Observer] = ()) -> Run[Case]:
        """Play one run. It returns whatever the program does, and leaves nothing behind."""

    @abstractmethod
    def narrator(self, wanted: Container[int]) -> Narrator:
        """An observer for one run. It need tell only the steps with these numbers, counted from 1."""

    @abstractmethod
    def replay(self, trace: Recording, until: int | None = None, observers: Sequence[Observer] = ()) -> Outcome:
        """Run it again in a trace's order, up to a delivery. Raises `ReplayDiffers` where it parts from the record."""

    @abstractmethod
    def follow(self, trace: Recording) -> tuple[Case, Follower]:
        """A trace's case, and a new chooser that follows it."""

    def more_cases(self, case: Case) -> Sequence[Case]:
        """What an exhaustive search must play too, by what its runs of one of `cases` have shown."""
        return ()

    def check_provable(self) -> None:
        """After each run of an exhaustive search. Raises `BadInput` if the bounds allow no proof of such a program."""

    def with_switch_points(self, case: Case) -> Case:
        """A trace's case, for runs that also switch threads wherever `knowledge` has since come to say."""
        return case

    def ready(self) -> AbstractContextManager[object]:
        """A block around many runs, for whatever is too slow to set up for each."""
        return nullcontext()

    def detailed(self, run: Run[Case]) -> Run[Case]:
        """A failing run, or else the same with a step at each place that it discovered, for the story to show."""
        return run

    def simpler(self, run: Run[Case]) -> Iterator[Case]:
        """Cases with less in them than this run's, for the shrinker to try."""
        return iter(())

    def size(self, case: Case) -> float:
        """Of two cases that fail in as many steps, the shrinker keeps the smaller."""
        return 0

    def assumptions(self) -> list[str]:
        """What a verdict takes for granted beyond the bounds that it lists."""
        return []
