"""Plays each distinct order once: dynamic partial-order reduction, with source sets and sleep sets.

Two runs are the same order if swapping neighbours that commute turns one into the other. The method is Source-DPOR,
of Abdulla, Aronis, Jonsson and Sagonas:

1. Play a run. Each choice in it is a *point*.
2. Find its races (happens_before.py). For each, the point before its first step gets a step in its *backtrack set*
   that leads toward the other order.
3. Go back to the last point that has such a step left, take that, and play on.

A step that has been tried at a point then *sleeps* in the sibling branches, until one that it does not commute with is
taken, since until then taking it could only repeat an order.

Two things are added to the paper's method. An operation that was still blocked when the clock moved, or when the run
ended, races as if it had come just then: otherwise the loser of a race for a lock would never get to win it. And what
a handler touches depends on what came before it, so a race may hide that its second step, moved ahead, would meet other
steps. If that step sleeps, we check for that by what it touched then.

A step may also go more than one way, by a fault or at a `Fork`. Each way is played before the point's next step is.
"""

from collections.abc import Hashable, Iterator, Sequence

from ..core.choice import Fault, Step, Undecided, Way
from ..core.choosers import Fairness
from .happens_before import HappensBefore, Races

#: Finding a run's races takes memory that grows with the square of its length: 150 MB for this many steps.
LONGEST_RUN = 50_000
#: An actor may be polling for what a sleeping step would bring, so no sleep outlasts the first run by more steps.
SLEEP_MARGIN = 1000

#: What a step read, and what it wrote.
_Touched = tuple[frozenset[Hashable], frozenset[Hashable]]


class _Point:
    """A point of choice on the path of the current run."""

    __slots__ = ("asleep", "backtrack", "fault", "faults_left", "forks", "name", "offered", "touched", "wanted")

    def __init__(self, offered: list[str], asleep: dict[str, _Touched], step: Step) -> None:
        self.offered = offered
        #: Those that need no trying here: they have been, or would repeat an order.
        self.asleep = asleep
        #: The steps that are still to be tried here.
        self.backtrack: list[str] = []
        #: For each of its step's forks: the outcome that is being played, and the ways that are left.
        self.forks: list[tuple[Hashable, Iterator[Way]]] = []
        self.turn_to(step.name)

    def turn_to(self, name: str) -> None:
        self.name = name
        self.fault: Fault | None = None
        #: The step's faults that are still to be tried; None until it has been taken once.
        self.faults_left: list[Fault] | None = None
        self.touched: _Touched = (frozenset(), frozenset())
        #: Sleeping steps that a race wanted ahead of this one.
        self.wanted: set[str] = set()

    def note_race(self, name: str) -> None:
        """This step races with the one taken here, and could have gone in its place."""
        if name in self.asleep:
            self.wanted.add(name)
        else:
            self.add_backtrack(name)

    def add_backtrack(self, name: str) -> None:
        """If that step cannot go here, it is not known which leads to it, so all are tried."""
        for each in [name] if name in self.offered and name not in self.asleep else self.offered:
            if each != self.name and each not in self.asleep and each not in self.backtrack:
                self.backtrack.append(each)


def _commute(touched: _Touched, step: Step) -> bool:
    reads, writes = touched
    return writes.isdisjoint(step.writes) and writes.isdisjoint(step.reads) and reads.isdisjoint(step.writes)


class Exhaustive:
    """A chooser for one run after another. After each, call `finish_run`, until `done`."""

    wants_forks = True

    def __init__(self) -> None:
        #: How many distinct orders have been played to their end.
        self.orders = 0
        self.done = False
        #: Why some orders could not be reached, if any could not.
        self.incomplete_reason: str | None = None
        self._path: list[_Point] = []
        self._first_run = 0
        #: The hold-ups that make the forks on the path go as they should.
        self._times: dict[str, float] = {}
        self._begin_run()

    def _begin_run(self) -> None:
        self._steps: list[Step] = []
        #: From this step on the run is new.
        self._branch = max(0, len(self._path) - 1)
        self._left_off = False
        self._passed_over: list[Step] = []
        self._their_names: list[str] = []
        self._slept = 0
        self._fairness = Fairness()

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        depth = len(self._steps)
        path = self._path
        if depth < len(path):
            point = path[depth]
            step = next((step for step in steps if step.name == point.name), None)
            if step is None or len(steps) != len(point.offered) or point.offered[steps.index(step)] != step.name:
                self.incomplete_reason = (
                    f"the program is not deterministic: the same choices led to other steps at step {depth + 1}"
                )
                del path[depth:]
                self._left_off = True
                return None
        else:
            offered, asleep = self._after_last_step(steps)
            awake = [step for step in steps if step.name not in asleep] if asleep else steps
            if not awake:
                self._left_off = True
                return None
            step = self._fairness.overdue(awake, now) or awake[0]
            point = _Point(offered, asleep, step)
            path.append(point)
        if point.faults_left is None:
            point.faults_left = list(step.faults)
        step.fault = point.fault
        if self._times:
            step.at = self._times.get(step.name)
        self._steps.append(step)
        self._passed_over = list(steps)
        del self._passed_over[(place := steps.index(step))]
        self._their_names = point.offered[:place] + point.offered[place + 1 :]
        return step

    def finish_run(self, blocked: Sequence[tuple[int, Step]] = ()) -> None:
        if len(self._steps) < len(self._path):
            self.incomplete_reason = "the program is not deterministic: the same choices led to a shorter run"
            del self._path[len(self._steps) :]
        elif not self._left_off:
            self.orders += 1
            self._first_run = self._first_run or len(self._steps)
            self._after_last_step(())
        if len(self._steps) > LONGEST_RUN:
            self.incomplete_reason = f"a run has more than {LONGEST_RUN:,} steps, which is too many to search"
        else:
            self._find_races(blocked)
        self._note_forks()
        self._backtrack()
        self._begin_run()

    def _after_last_step(self, steps: Sequence[Step]) -> tuple[list[str], dict[str, _Touched]]:
        """Note what the last step did, and return the names that are now on offer, and those that sleep on."""
        kept = len(self._passed_over)
        if steps[:kept] == self._passed_over:  # the usual case, and far faster with thousands on offer
            offered = self._their_names + [step.name for step in steps[kept:]]
            withdrawn = set[str]()
        else:
            offered = [step.name for step in steps]
            withdrawn = set(self._their_names).difference(offered)
        if not self._steps:
            return offered, {}
        step = self._steps[-1]
        point = self._path[len(self._steps) - 1]
        point.touched = (point.touched[0].union(step.reads), point.touched[1].union(step.writes))
        for name in sorted(withdrawn):  # it took their chance away
            point.note_race(name)
        self._slept = self._slept + 1 if point.asleep else 0
        asleep = point.asleep.items() if self._slept <= self._first_run + SLEEP_MARGIN else ()
        return offered, {name: touched for name, touched in asleep if name not in withdrawn and _commute(touched, step)}

    def _note_forks(self) -> None:
        for number, (point, step) in enumerate(zip(self._path, self._steps, strict=False), 1):
            if point.forks or step.forks:
                known = len(point.forks)
                if [outcome for outcome, _ in point.forks] == [each.outcome for each in step.forks[:known]]:
                    point.forks += [(each.outcome, each.others()) for each in step.forks[known:]]
                else:
                    reason = f"the program is not deterministic: the same times led to other timers at step {number}"
                    self.incomplete_reason = reason

    def _take_another_way(self, point: _Point) -> bool:
        while point.forks:
            others = point.forks.pop()[1]
            try:
                way = next(others, None)
            except Undecided as why:
                self.incomplete_reason = str(why)
                continue
            if way is not None:
                point.forks.append((way.outcome, others))
                self._times = dict(way.times)
                return True
        self._times.pop(point.name, None)
        return False

    def _backtrack(self) -> None:
        path = self._path
        while path:
            point = path[-1]
            if (point.forks or self._times) and self._take_another_way(point):
                return
            if point.faults_left:
                point.fault = point.faults_left.pop(0)
                return
            point.asleep[point.name] = point.touched
            if point.backtrack:
                point.turn_to(point.backtrack.pop(0))
                return
            path.pop()
        self.done = True

    def _find_races(self, blocked: Sequence[tuple[int, Step]]) -> None:
        order = HappensBefore()
        numbers = dict[str, int]()
        waiting = list(reversed(blocked))
        for number in range(len(self._steps) + 1):
            while waiting and waiting[-1][0] == number:
                step = waiting.pop()[1]
                if number >= self._branch:
                    self._reverse(step, order.races(step), order, numbers)
            if number < len(self._steps):
                races = order.races(step := self._steps[number])
                if number >= self._branch:
                    self._reverse(step, races, order, numbers)
                order.add(step, races)
                numbers[step.name] = number
        for first, point in enumerate(self._path):
            if point.wanted:
                self._wake_wanted(first, order.past)

    def _reverse(self, step: Step, races: Races, order: HappensBefore, numbers: dict[str, int]) -> None:
        for rival, ancestors in races.rivals:
            point = self._path[rival]
            if any(name in numbers and order.could_go_at(numbers[name], rival) for name in point.backtrack):
                continue  # a branch that is still to come here leads to the other order too
            if ancestors >> rival + 1:
                self._open_toward(rival, ancestors)
            else:
                point.note_race(step.name)

    def _open_toward(self, first: int, ancestors: int) -> None:
        """At `first`, try the earliest of these steps that came after it."""
        later = ancestors >> first + 1
        self._path[first].add_backtrack(self._steps[first + (later & -later).bit_length()].name)

    def _wake_wanted(self, first: int, before: Sequence[int]) -> None:
        """A wanted step repeats no order if it follows one that wakes it, and that can go ahead of `first` too."""
        point = self._path[first]
        steps = self._steps
        for number in range(first + 1, len(steps)):
            step = steps[number]
            if step.epoch != steps[first].epoch:
                return
            if not before[number] >> first & 1 and not all(_commute(point.asleep[name], step) for name in point.wanted):
                self._open_toward(first, before[number])
                return
