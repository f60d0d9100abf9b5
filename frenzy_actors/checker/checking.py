"""The check of a class, from the survey to the verdict."""

import math
import reprlib
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..core.errors import BadInput, printable
from ..core.options import check_seconds, check_whole
from ..search.budget import Budget
from ..threads import real, under_control
from ..trace.output import NewFile
from .planning import Planner
from .scenario import Scenario
from .subject import Subject
from .survey import Survey, make_subject, survey
from .trial import Trial, Tried, search_in_a_worker
from .verdict import ThreadSafety, Unsafe, coverage, grid, left_out, listed

#: By default there are so many scenarios, or so many for each pair of operations if that is more.
SCENARIOS, FOR_EACH_PAIR = 400, 6
#: Long scenarios have many orders. So the default check also ends after so many runs, or so many for each pair.
RUNS, RUNS_FOR_EACH_PAIR = 1200, 80
MOST_THREADS = 8
#: With an executor, so many are searched here first, and then the workers get so many at a time.
FIRST_SCENARIOS, BATCH, BATCHES_OUT = 60, 60, 8


@dataclass(frozen=True, kw_only=True)
class Request:
    only: Sequence[str] = ()
    skip: Sequence[str] = ()
    #: By an operation's name, the arguments of each call of it; or by a parameter's, its values.
    arguments: Mapping[str, Sequence[object]] = field(default_factory=dict)
    threads: int = 2
    scenarios: int | None = None
    seconds: float = math.inf
    seed: int = 0
    #: Whether to go on after a failure, to see which other operations fail together.
    goes_on: bool = False

    def __post_init__(self) -> None:
        for name in ("only", "skip"):
            names = getattr(self, name)
            names = [names] if isinstance(names, str) else names
            if not isinstance(names, list | tuple | set | frozenset) or not all(
                isinstance(each, str) for each in names
            ):
                raise BadInput(f"{name} is a list of the names of operations, not {reprlib.repr(names)}")
            object.__setattr__(self, name, sorted(names))
        given = self.arguments
        if not isinstance(given, Mapping) or not all(
            isinstance(each, list | tuple) and each for each in given.values()
        ):
            example = "{'put': [('a', 1), ('b', 2)]}"
            raise BadInput(f"arguments has a list for each name, as in {example}, not {reprlib.repr(given)}")
        if check_whole(self.threads, "threads", least=2) > MOST_THREADS:
            raise BadInput(f"threads must be {MOST_THREADS} or fewer, not {self.threads}")
        if self.scenarios is not None:
            check_whole(self.scenarios, "scenarios", least=1)
        check_whole(self.seed, "seed")
        check_seconds(self.seconds, "seconds")


def check(
    make: Callable[..., object],
    request: Request,
    *,
    trace: Path | NewFile | None = None,
    executor: Executor | None = None,
    sent: object = None,
    progress: Callable[[int, int], None] = lambda done, most: None,
) -> ThreadSafety:
    """Raises `BadInput` if nothing could be checked. Workers get `sent`, if there is one: it unpickles as `make`."""
    if not callable(make):
        raise BadInput(f"{reprlib.repr(make)} is neither a class nor a function that makes an object")
    budget = Budget(request.seconds, clock=real.clock)
    with under_control(make):
        subject = make_subject(make, request.arguments, request.skip)
        with subject.in_use():
            found = survey(subject, request.arguments, request.only, request.skip, budget.share(0.5))
            workers = _Workers(executor, sent or make) if executor else None
            return _Check(found, request, budget, trace).run(workers, progress)


class _Workers(NamedTuple):
    executor: Executor
    make: object


class _Check:
    def __init__(self, found: Survey, request: Request, budget: Budget, trace: Path | NewFile | None) -> None:
        self._survey = found
        self._subject: Subject = found.spec.subject
        self._request = request
        self._budget = budget
        self._trace = trace
        self._trial = Trial(found.spec, request.seed, found.statistics)
        self._names = [each for each in found.calls if not request.only or each in request.only]
        self._failures: list[Unsafe] = []
        self._scenarios = self._runs = 0
        self._pairs: set[frozenset[str]] = set()
        self._read: set[str] = set()
        self._gaps: Counter[str] = Counter()

    def run(self, workers: _Workers | None, progress: Callable[[int, int], None]) -> ThreadSafety:
        request = self._request
        planner = Planner(self._survey, self._names, request.threads, request.seed)
        most = request.scenarios or max(SCENARIOS, FOR_EACH_PAIR * len(planner.pairs))
        most_runs = math.inf if request.scenarios else max(RUNS, RUNS_FOR_EACH_PAIR * len(planner.pairs))
        with self._trial.ready(), closing(self._searched(islice(planner.scenarios(), most), workers)) as searched:
            for number, tried in enumerate(searched, 1):
                self._note(tried)
                progress(number, most)
                if (self._failures and not request.goes_on) or self._runs >= most_runs or self._budget.is_spent:
                    break
        return self._result()

    def _is_worth_a_search(self, scenario: Scenario) -> bool:
        calls = map(scenario.call, scenario.places())
        known = [frozenset(each.methods) for each in self._failures]
        is_known = any(each in scenario.pairs if len(each) <= 2 else each <= scenario.methods for each in known)
        return not is_known and not any(call.name in self._survey.skipped for call in calls)

    def _searched(self, scenarios: Iterator[Scenario], workers: _Workers | None) -> Generator[Tried, None, None]:
        wanted = filter(self._is_worth_a_search, scenarios)
        yield from map(self._trial.search, islice(wanted, None if workers is None else FIRST_SCENARIOS))
        subject = self._subject
        make = None if workers is None else workers.make
        search = partial(
            search_in_a_worker,
            make,
            subject.construction,
            subject.is_async,
            self._request.seed,
            self._survey.statistics,
        )
        futures: deque[Future[list[Tried]]] = deque()
        try:
            while workers is not None:
                while len(futures) < BATCHES_OUT and (batch := list(islice(wanted, BATCH))):
                    with self._subject.sandbox.guarding(is_on=False):  # it may start a worker
                        futures.append(workers.executor.submit(search, batch))
                if not futures:
                    return
                yield from (each for each in futures.popleft().result() if self._is_worth_a_search(each.scenario))
        finally:
            for future in futures:
                future.cancel()

    def _note(self, tried: Tried) -> None:
        self._runs += tried.runs
        if tried.trouble is not None:
            if (culprit := tried.trouble[0]) is not None:
                self._survey.leave_out(culprit.name, tried.trouble[1])
            return
        self._scenarios += 1
        self._pairs |= tried.scenario.pairs
        self._read |= {each.name for each in tried.scenario.after}
        gap = tried.gap
        if tried.law is not None:
            failure = self._trial.report(tried.scenario, None if self._failures else self._trace)
            gap = (
                "a scenario failed once, and not again, so the class is not deterministic" if failure is None else None
            )
            if failure is not None and all(failure.methods != each.methods for each in self._failures):
                self._failures.append(failure)
        if gap is not None:
            self._gaps[gap] += 1

    def _result(self) -> ThreadSafety:
        request = self._request
        subject = self._subject
        skipped = dict(self._survey.skipped)
        checked = [each for each in self._names if each not in skipped and any(each in pair for pair in self._pairs)]
        for name in self._survey.calls:
            if name not in checked:
                skipped[name] = "the check ended before its turn" if name in self._names else "you named only others"
        if not checked:
            reasons = " ".join(left_out(skipped)) or "It has no public method or property."
            raise BadInput(f"nothing of {subject.name} could be checked. {reasons}")
        lines = []
        for failure in self._failures:
            lines += [failure.story, ""]
        if request.goes_on:
            lines += [*grid(checked, self._pairs, {frozenset(each.methods) for each in self._failures}), ""]
        if not self._failures:
            lines.insert(0, f"No failure was found in {subject.name}.")
        if request.goes_on or not self._failures:
            threads = f"{request.threads} {subject.stage.noun}s"
            lines += coverage(self._scenarios, self._runs, threads, checked, self._gaps)
            if (
                untried := len(checked) * (len(checked) + 1) // 2 - sum(pair <= set(checked) for pair in self._pairs)
            ) > 0:
                lines.append(f"The check ended before {untried:,} of the pairs of operations were tried.")
            if unread := [each for each in self._survey.unread if each not in self._read]:
                lines.append(printable(f"These attributes were not read: {listed(unread)}."))
            if subject.is_async:
                lines.append("It has async methods, so no threads were tried. Skip those methods to try threads.")
        lines += left_out(
            {name: why for name, why in skipped.items() if name in self._survey.skipped or not self._failures}
        )
        return ThreadSafety(self._failures, self._scenarios, self._runs, checked, skipped, "\n".join(lines).rstrip())
