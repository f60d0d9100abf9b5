"""Plays each distinct order once: dynamic partial-order reduction, with source sets and sleep sets.

Two runs are the same order if swapping neighbours that commute turns one into the other. After each
run we look for races: pairs of steps that do not commute, and that nothing forced into that order.
For each race, the point before its first step is marked to try the other way round. A step that
has been tried at a point then sleeps in the sibling branches, until one that it does not commute
with is taken, since until then taking it could only repeat an order.

The method is Source-DPOR, of Abdulla, Aronis, Jonsson and Sagonas, with two differences. A point is
marked with one step at a time: if an order is still missing after that branch, its own races say so.
And what a handler touches depends on what came before it, so a race may hide that its second step,
moved ahead, would meet other steps. If that step sleeps, we check for that by what it touched then.
"""

from collections.abc import Hashable, Sequence

from ..core.choice import Fault, Step
from ..core.choosers import Fairness

#: Finding a run's races takes memory that grows with the square of its length: 150 MB for this many steps.
LONGEST_RUN = 50_000
#: An actor may be polling for what a sleeping step would bring, so no sleep outlasts the first run by more steps.
SLEEP_MARGIN = 1000

#: What a step read, and what it wrote.
_Touched = tuple[frozenset[Hashable], frozenset[Hashable]]


class _Point:
    """A point of choice on the path of the current run."""

    __slots__ = ("asleep", "fault", "faults_left", "name", "next", "offered", "touched", "wanted")

    def __init__(self, offered: list[str], asleep: dict[str, _Touched], step: Step) -> None:
        self.offered = offered
        #: Those that need no trying here: they have been, or would repeat an order.
        self.asleep = asleep
        self.turn_to(step.name)

    def turn_to(self, name: str) -> None:
        self.name = name
        self.fault: Fault | None = None
        #: The step's faults that are still to be tried; None until it has been taken once.
        self.faults_left: list[Fault] | None = None
        self.touched: _Touched = (frozenset(), frozenset())
        #: The step to try after this one, and sleeping steps that a race wanted ahead of this one.
        self.next: str | None = None
        self.wanted: set[str] = set()

    def note_race(self, name: str) -> None:
        """This step races with the one taken here, and could have gone in its place."""
        if name in self.asleep:
            self.wanted.add(name)
        else:
            self.add_backtrack(name)

    def add_backtrack(self, name: str) -> None:
        if self.next is None:
            choices = [name, *self.offered] if name in self.offered else self.offered
            self.next = next((each for each in choices if each != self.name and each not in self.asleep), None)


def _commute(touched: _Touched, step: Step) -> bool:
    reads, writes = touched
    return writes.isdisjoint(step.writes) and writes.isdisjoint(step.reads) and reads.isdisjoint(step.writes)


class Exhaustive:
    """A chooser for one run after another. After each, call `finish_run`, until `done`."""

    def __init__(self) -> None:
        #: How many distinct orders have been played to their end.
        self.orders = 0
        self.done = False
        #: Why some orders could not be reached, if any could not.
        self.incomplete_reason: str | None = None
        self._path: list[_Point] = []
        self._first_run = 0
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
        depth, path = len(self._steps), self._path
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
        self._steps.append(step)
        self._passed_over = list(steps)
        del self._passed_over[(place := steps.index(step))]
        self._their_names = point.offered[:place] + point.offered[place + 1 :]
        return step

    def finish_run(self, blocked: Sequence[Step] = ()) -> None:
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
        self._backtrack()
        self._begin_run()

    def _after_last_step(self, steps: Sequence[Step]) -> tuple[list[str], dict[str, _Touched]]:
        """Note what the last step did, and return the names that are now on offer, and those that sleep on."""
        kept = len(self._passed_over)
        if steps[:kept] == self._passed_over:  # the usual case, and far faster with thousands on offer
            offered, withdrawn = self._their_names + [step.name for step in steps[kept:]], set[str]()
        else:
            offered = [step.name for step in steps]
            withdrawn = set(self._their_names).difference(offered)
        if not self._steps:
            return offered, {}
        step, point = self._steps[-1], self._path[len(self._steps) - 1]
        point.touched = (point.touched[0].union(step.reads), point.touched[1].union(step.writes))
        for name in sorted(withdrawn):  # it took their chance away
            point.note_race(name)
        self._slept = self._slept + 1 if point.asleep else 0
        asleep = point.asleep.items() if self._slept <= self._first_run + SLEEP_MARGIN else ()
        return offered, {name: touched for name, touched in asleep if name not in withdrawn and _commute(touched, step)}

    def _backtrack(self) -> None:
        path = self._path
        while path:
            point = path[-1]
            if point.faults_left:
                point.fault = point.faults_left.pop(0)
                return
            point.asleep[point.name] = point.touched
            if point.next is not None:
                point.turn_to(point.next)
                return
            path.pop()
        self.done = True

    def _find_races(self, blocked: Sequence[Step]) -> None:
        steps = self._steps
        index = {id(step): number for number, step in enumerate(steps)}
        # For each step, a bit for itself and for each step that happens before it.
        before: list[int] = []
        writer: dict[Hashable, int] = {}
        readers: dict[Hashable, list[int]] = {}
        epoch_began = 0
        for number, step in enumerate((*steps, *blocked)):
            taken = number < len(steps)
            if taken and number and step.epoch != steps[number - 1].epoch:
                writer, readers, epoch_began = {}, {}, number
            causes = waited_for = 0
            for cause in step.after:
                causes |= before[index[id(cause)]]
            rivals = set() if step.previous_acquire is None else {index[id(step.previous_acquire)]}
            for resource in (*step.reads, *step.writes):
                earlier = [writer[resource]] if resource in writer else []
                earlier += readers.get(resource, ()) if resource in step.writes else ()
                if step.previous_acquire is None or resource not in step.previous_acquire.writes:
                    rivals.update(earlier)
                else:
                    for each in earlier:
                        waited_for |= before[each]
            ancestors = causes
            for rival in rivals:
                ancestors |= before[rival] ^ (1 << rival)
            direct = [rival for rival in sorted(rivals) if not ancestors >> rival & 1]
            for rival in direct:
                ancestors |= 1 << rival
            for rival in direct if number >= self._branch else ():
                if rival < epoch_began:
                    continue
                if ancestors >> rival + 1:
                    self._open_toward(rival, ancestors)
                else:
                    self._path[rival].note_race(step.name)
            if taken:
                before.append(ancestors | waited_for | 1 << number)
                for resource in step.reads:
                    readers.setdefault(resource, []).append(number)
                for resource in step.writes:
                    writer[resource], readers[resource] = number, []
        for first, point in enumerate(self._path):
            if point.wanted and point.next is None:
                self._wake_wanted(first, before)

    def _open_toward(self, first: int, ancestors: int) -> None:
        """At `first`, try the earliest of these steps that came after it."""
        later = ancestors >> first + 1
        self._path[first].add_backtrack(self._steps[first + (later & -later).bit_length()].name)

    def _wake_wanted(self, first: int, before: Sequence[int]) -> None:
        """A wanted step repeats no order if it follows one that wakes it, and that can go ahead of `first` too."""
        point, steps = self._path[first], self._steps
        for number in range(first + 1, len(steps)):
            step = steps[number]
            if step.epoch != steps[first].epoch:
                return
            if not before[number] >> first & 1 and not all(_commute(point.asleep[name], step) for name in point.wanted):
                self._open_toward(first, before[number])
                return
