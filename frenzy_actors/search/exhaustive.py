"""Plays each distinct order once: dynamic partial-order reduction, with source sets and sleep sets.

Two runs are the same order if swapping neighbours that commute turns one into the other. After each
run we look for races: pairs of steps that do not commute, and that nothing forced into that order.
For each race, the point before its first step is marked to try the other way round. A step that
has been tried at a point then sleeps in the sibling branches, until one that it does not commute
with is taken, since until then taking it could only repeat an order.

The method is Source-DPOR, of Abdulla, Aronis, Jonsson and Sagonas.
"""

from collections.abc import Hashable, Sequence

from ..runtime.choice import Fault, Step
from .choosers import Fairness

#: Finding a run's races takes memory that grows with the square of its length: 150 MB for this many steps.
LONGEST_RUN = 50_000
#: An actor may be polling for what a sleeping step would bring, so no sleep lasts longer than this many steps.
LONGEST_SLEEP = 1000

#: What a step read, and what it wrote.
_Touched = tuple[frozenset[Hashable], frozenset[Hashable]]


class _Point:
    """A point of choice on the path of the current run."""

    __slots__ = ("asleep", "fault", "faults_left", "name", "offered", "to_try", "touched")

    def __init__(self, offered: frozenset[str], asleep: dict[str, _Touched], step: Step) -> None:
        self.offered = offered
        #: Those that need no trying here: they have been, or would repeat an order.
        self.asleep = asleep
        self.to_try: dict[str, None] = {}
        self.turn_to(step.name)

    def turn_to(self, name: str) -> None:
        self.name = name
        self.fault: Fault | None = None
        #: The step's faults that are still to be tried; None until it has been taken once.
        self.faults_left: list[Fault] | None = None
        self.touched: _Touched = (frozenset(), frozenset())

    def covers(self, name: str) -> bool:
        return name == self.name or name in self.asleep or name in self.to_try

    def add(self, name: str) -> None:
        if not self.covers(name):
            self.to_try[name] = None


class Exhaustive:
    """A chooser for one run after another. After each, call `finish_run`, until `done`."""

    def __init__(self) -> None:
        #: How many distinct orders have been played to their end.
        self.orders = 0
        self.done = False
        #: Why some orders could not be reached, if any could not.
        self.gap: str | None = None
        self._path: list[_Point] = []
        self._begin_run()

    def _begin_run(self) -> None:
        self._steps: list[Step] = []
        #: From this step on the run is new.
        self._branch = max(0, len(self._path) - 1)
        self._left_off = False
        self._slept = 0
        self._fairness = Fairness()

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        depth, path = len(self._steps), self._path
        if depth < len(path):
            point = path[depth]
            step = next((step for step in steps if step.name == point.name), None)
            if step is None or len(steps) != len(point.offered):
                self.gap = f"the program is not deterministic: the same choices led to other steps at step {depth + 1}"
                del path[depth:]
                self._left_off = True
                return None
        else:
            offered = frozenset(step.name for step in steps)
            asleep = self._after_last_step(offered)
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
        return step

    def finish_run(self, blocked: Sequence[Step] = ()) -> None:
        if len(self._steps) < len(self._path):
            self.gap = "the program is not deterministic: the same choices led to a shorter run"
            del self._path[len(self._steps) :]
        elif not self._left_off:
            self.orders += 1
            self._after_last_step(frozenset())
        if len(self._steps) > LONGEST_RUN:
            self.gap = f"a run has more than {LONGEST_RUN:,} steps, which is too many to search"
        else:
            self._find_races(blocked)
        self._backtrack()
        self._begin_run()

    def _after_last_step(self, offered: frozenset[str]) -> dict[str, _Touched]:
        """Note what the last step did, and return the steps that sleep on."""
        if not self._steps:
            return {}
        step, point = self._steps[-1], self._path[len(self._steps) - 1]
        point.touched = (point.touched[0].union(step.reads), point.touched[1].union(step.writes))
        for name in sorted(point.offered - offered):  # it took their chance away, so they must get to go first
            point.add(name)
        self._slept = self._slept + 1 if point.asleep else 0
        if self._slept > LONGEST_SLEEP:
            return {}
        return {
            name: (reads, writes)
            for name, (reads, writes) in point.asleep.items()
            if name in offered
            and writes.isdisjoint(step.writes)
            and writes.isdisjoint(step.reads)
            and reads.isdisjoint(step.writes)
        }

    def _backtrack(self) -> None:
        path = self._path
        while path:
            point = path[-1]
            if point.faults_left:
                point.fault = point.faults_left.pop(0)
                return
            point.asleep[point.name] = point.touched
            if point.to_try:
                point.turn_to(point.to_try.popitem()[0])
                return
            path.pop()
        self.done = True

    def _find_races(self, blocked: Sequence[Step]) -> None:
        steps = self._steps
        index = {id(step): number for number, step in enumerate(steps)}
        # For each step, a bit for itself and for each step that happens before it; and the latest of those others.
        before: list[int] = []
        latest: list[int] = []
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
            rivals = set() if step.rival is None else {index[id(step.rival)]}
            for resource in (*step.reads, *step.writes):
                earlier = [writer[resource]] if resource in writer else []
                earlier += readers.get(resource, ()) if resource in step.writes else ()
                if step.rival is None or resource not in step.rival.writes:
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
            if number >= self._branch:
                for rival in direct:
                    if rival >= epoch_began:
                        self._reverse(rival, step, ancestors, latest)
            if taken:
                ancestors |= waited_for
                latest.append(ancestors.bit_length() - 1)
                before.append(ancestors | 1 << number)
                for resource in step.reads:
                    readers.setdefault(resource, []).append(number)
                for resource in step.writes:
                    writer[resource], readers[resource] = number, []

    def _reverse(self, first: int, second: Step, ancestors: int, latest: Sequence[int]) -> None:
        """See to it that some run takes `second` before the step at `first`.

        Any step that could open such a run will do: one that depends on nothing from `first` on. One that leads to
        `second` is best, since a bystander that has been tried sleeps on, and its runs come to nothing.
        """
        point, directly = self._path[first], ancestors.bit_length() - 1 <= first
        if directly and point.covers(second.name):
            return
        openers, bystanders = [second.name] if directly else [], list[str]()
        for number in range(first + 1, len(latest)):
            if latest[number] < first and self._steps[number].epoch == self._steps[first].epoch:
                if point.covers(self._steps[number].name):
                    return
                (openers if ancestors >> number & 1 else bystanders).append(self._steps[number].name)
        for name in [name for name in (*openers, *bystanders) if name in point.offered][:1] or sorted(point.offered):
            point.add(name)
