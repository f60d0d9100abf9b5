"""The engine for our own actors."""

import math
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

from ..core.choice import Bounds, Chooser
from ..core.cutting import without_parts
from ..core.engine import Engine, Knowledge, Run, Survey, Surveyor
from ..core.errors import BadInput
from ..core.failure import RunFailure
from ..core.inspection import Observer
from ..core.options import Options
from ..core.outcome import Outcome
from ..core.record import Recording
from ..core.story import Story
from ..core.text.masking import new_mask
from ..trace.format import ROOM_FOR_VALUES, encode_end, encode_header
from .laws import has_goals
from .messages import Delivery
from .program import Cue
from .recording import as_line, encode_deliveries
from .replay.following import TraceFollower, recorded_input
from .running import run_and_record
from .schedulers.base import Crash
from .schedulers.controlled import ControlledScheduler
from .schedulers.live import Live
from .schedulers.replay import replay_watched
from .schedulers.threads import ThreadScheduler
from .schedulers.virtual import VirtualScheduler
from .searchable import Case, Searchable
from .sharing.watch import SharingFindings, SharingWatch
from .states.search import StateSearch, can_search
from .states.state_pass import STILL_CLOCK
from .story.narrator import ActorNarrator
from .story.telling import tell_story

#: A search begins with short scenarios, whose failures are the easiest to read, and then mixes in long ones.
SHORT_RUNS, LONG_SHARE = 50, 0.2
#: The shrinker also tries this many new inputs that are no longer, in short runs.
FRESH_INPUTS, FRESH_LENGTHS, FRESH_SECONDS = 150, (1, 2, 2, 3, 4), 1.0


def actor_bounds(options: Options) -> Bounds:
    if options.allow_crashes:
        raise BadInput("allow_crashes is for plain threads and pykka. In a System, an expendable actor may crash")
    if not isinstance(options.watch, bool) and options.watch:
        raise BadInput("only a program of plain threads has shared state to watch; our own actors share none")
    if options.cancel is not None or options.sleeps_as_io:
        raise BadInput("cancel and sleeps_as_io are for a program that uses asyncio, and not for a System or a game")
    if options.can_prove and options.max_delay not in (None, 0, math.inf):
        kind = "an exhaustive search" if options.strategy == "exhaustive" else "a search by states"
        raise BadInput(f"{kind} takes a max_delay of 0 or inf, and nothing between")
    return Bounds(
        order="causal" if options.order == "causal" else "pairwise",
        max_delay=math.inf if options.max_delay is None else options.max_delay,
        lose=options.lose,
        duplicate=options.duplicate,
        max_steps=options.max_steps,
        impose_crashes=not options.can_prove,
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class ActorRun(Run[Case]):
    lines: Sequence[Delivery]
    outcome: Outcome

    def story(self, told: Story | None = None) -> list[str]:
        raced = [each.n for each in told.raced] if told else []
        return tell_story(self.case.program, self.lines, self.outcome, raced)

    def trace(self) -> bytes:
        for line in self.lines:
            if line.size > ROOM_FOR_VALUES:
                kind = type(line.body).__name__
                raise BadInput(f"{line.sender}'s {kind} to {line.to}, with its events, is too large for a trace")
        header = encode_header(self.case.program.identity(), self.case.seed)
        return header + encode_deliveries(self.lines) + encode_end(self.outcome.summary)


class ActorEngine(Engine[Case], Surveyor[Case]):
    def __init__(
        self, make_program: Callable[[], Searchable], bounds: Bounds, keep_values: bool = False, proves: bool = False
    ) -> None:
        """If it `proves`, it watches what a user's actors share. Our own games are tested for that instead."""
        self.keep_values = keep_values
        self.knowledge = Knowledge()
        self._make_program = make_program
        self.bounds = replace(bounds, max_steps=bounds.max_steps or self.program.max_steps)
        self._read_clock = self._fired_timer = self._left_timers = self._in_one_process = False
        self._titles: list[str] = []
        self._sharing = SharingFindings() if proves and self.program.validated else None

    @staticmethod
    def of(make_program: Callable[[], Searchable], options: Options) -> "ActorEngine":
        """Each worker calls `make_program` for itself."""
        return ActorEngine(make_program, actor_bounds(options), options.keep_values, options.strategy == "exhaustive")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._make_program, self.bounds, self.keep_values)  # a worker makes its own program

    @cached_property
    def program(self) -> Searchable:
        return self._make_program()

    def cases(self, seed: int) -> Sequence[Case]:
        cases = self.program.small_scenarios(seed)
        self._in_one_process = True
        self._titles = [case.title for case in cases if case.title]
        return cases

    def draw(self, random: Random, run: int) -> Case:
        scenario = self.program.scenario(random, long=run > SHORT_RUNS and random.random() < LONG_SHARE)
        return _improvised(Case(scenario.game, random.randrange(1_000_000), scenario.seconds), scenario.moments, random)

    def begin(self, case: Case, lines: list[Delivery]) -> ControlledScheduler:
        """A case before its first step. Its deliveries will be added to `lines`."""
        stepper = ControlledScheduler(case.program, case.seed, case.seconds, self.bounds, [lines.extend])
        stepper.mask = new_mask(self.keep_values)
        stepper.shares_clock = self._read_clock and self._fired_timer
        stepper.shares_objects = self._sharing is not None and self._sharing.orders_every_step
        for cue in case.cues:
            stepper.post(cue.sender, cue.to, cue.message, cue.at)
        return stepper

    def run(self, seed: int, *, virtual: bool, trace: Path | None, notify: Callable[[str], None]) -> Outcome:
        program = self.program
        kind = VirtualScheduler if virtual else ThreadScheduler

        def report(crash: Crash) -> None:
            # A lone surrogate in the exception's text would break whatever handles a log, pytest-xdist for one.
            notify(f"{crash.actor} crashed\n{crash.traceback.encode(errors='backslashreplace').decode()}")

        def drive(scheduler: Live) -> None:
            scheduler.on_crash = report
            scheduler.mask = new_mask(self.keep_values)
            scheduler.advance(program.seconds, lambda: scheduler.drained)

        outcome = run_and_record(partial(kind, program, seed), drive, watched=kind.needs_watching, trace=trace)[1]
        for method in outcome.summary.get("not_judged", ()):
            notify(f"{program.name}: Laws.{method} was not judged in this run. The search by states judges it.")
        return outcome

    def play(self, case: Case, chooser: Chooser, observers: Sequence[Observer] = ()) -> ActorRun:
        return self.play_to(lambda: None, case, chooser, observers)

    def play_to(
        self, failure: Callable[[], RunFailure | None], case: Case, chooser: Chooser, observers: Sequence[Observer] = ()
    ) -> ActorRun:
        """Where the chooser leaves off, the run ends with this failure, which one run alone could not show."""
        lines: list[Delivery] = []
        watch = None if self._sharing is None else SharingWatch(chooser, self._sharing)

        def drive(stepper: ControlledScheduler) -> None:
            for observer in observers:
                stepper.journal.readers.append(partial(_tell, observer, stepper))
            if not (stepper.steer(chooser, observers) if watch is None else watch.steer(stepper, observers)):
                stepper.interrupt()
                if (ending := failure()) is not None:
                    stepper.fail(ending)
            for observer in observers:
                stepper.journal.flush()
                observer.finished(stepper)
            self._left_timers |= stepper.has_later_timers
            if case.program.liveness_timeout and not stepper.interrupted:
                _check_progress(case.program, stepper)

        stepper, outcome = run_and_record(lambda: self.begin(case, lines), drive, watched=True)
        self._read_clock |= stepper.read_clock
        self._fired_timer |= stepper.fired_timer
        clock_matters = bool(self.bounds.max_delay) and self._read_clock and self._fired_timer
        run = _result(case, stepper, lines, outcome, needs_restart=clock_matters and not stepper.shares_clock)
        if watch is None or run.law is not None:
            return run
        reason, needs_restart = watch.conclude(case.program)
        return replace(
            run, incomplete_reason=reason or run.incomplete_reason, needs_restart=needs_restart or run.needs_restart
        )

    def survey(self, case: Case, max_states: int, progress: Callable[[int], None]) -> Survey[Case]:
        found = StateSearch(self, case, max_states, progress).survey()
        return replace(found, assumptions=[*self._assumptions_of_any_search(), *found.assumptions])

    def can_survey(self, case: Case) -> bool:
        return can_search(self, case)

    def narrator(self, wanted: Container[int]) -> ActorNarrator:
        return ActorNarrator(wanted, new_mask(self.keep_values))

    def replay(self, trace: Recording, until: int | None = None, observers: Sequence[Observer] = ()) -> Outcome:
        return replay_watched(self.program.as_recorded(trace), trace, until, observers)

    def follow(self, trace: Recording) -> tuple[Case, TraceFollower]:
        program = self.program
        lines = list(trace)
        self._in_one_process = True
        faults = [line.fault for line in lines]
        self.bounds = replace(
            self.bounds,
            lose=max(self.bounds.lose, faults.count("lost")),
            duplicate=max(self.bounds.duplicate, faults.count("doubled")),
            impose_crashes=self.bounds.impose_crashes or any(line.injected for line in lines),
        )
        seconds = program.seconds_to_follow(max((line.t for line in lines), default=0.0))
        return Case(program, trace.header.seed, seconds, recorded_input(program, lines)), TraceFollower(program, lines)

    def simpler(self, run: Run[Case]) -> Iterator[Case]:
        case = run.case
        edited = _with_less_input(case)
        fresh = _with_fresh_input(case, Random(len(run.steps)))
        # A long input takes many small cuts, where a new short one may do at once.
        return chain(fresh, edited) if len(case.cues) > max(FRESH_LENGTHS) else chain(edited, fresh)

    def size(self, case: Case) -> float:
        return len(case.cues)

    def assumptions(self) -> list[str]:
        """What the runs did is told only if all were in this process, or the verdict would depend on the executor."""
        seconds = self.program.seconds
        assumed = self._assumptions_of_any_search()
        if not self._titles and seconds < math.inf:
            assumed.append(f"a run ends at the system's {seconds:g} s.")
            if self._in_one_process and self._left_timers:
                assumed[-1] += " Some timers were due later, and were not played."
        if self.program.forever and has_goals(self.program.laws()):
            assumed.append("Laws.eventually is not judged in a run that is cut off. The search by states judges it.")
        if self._in_one_process and self._read_clock and self.bounds.max_delay == math.inf:
            assumed.append(STILL_CLOCK)
        return assumed

    def _assumptions_of_any_search(self) -> list[str]:
        crashes = "may crash at any step" if self.bounds.impose_crashes else "is never made to crash"
        assumed = [f"handlers share nothing but messages, and an expendable actor {crashes}."]
        if self._sharing is not None and self._sharing.reason is not None:
            assumed.append(f"that does not hold here: {self._sharing.reason}.")
        if self._titles:
            assumed.append(f"the input, seeds and lengths of these scenarios: {'; '.join(self._titles)}.")
        return assumed


def _result(
    case: Case, stepper: ControlledScheduler, lines: Sequence[Delivery], outcome: Outcome, *, needs_restart: bool
) -> ActorRun:
    law = signature = incomplete_reason = None
    if violations := outcome.summary["violations"]:
        law = signature = violations[0]["law"]
    elif stepper.failure is not None:
        law = stepper.failure.law
        signature = stepper.failure.signature
    if "not_judged" in outcome.summary and outcome.summary["settled"]:
        incomplete_reason = "a run was cut off at the system's seconds, so Laws.eventually was not judged"
    return ActorRun(
        case=case,
        steps=stepper.taken,
        deliveries=len(lines),
        law=law,
        failure=stepper.failure,
        signature=signature,
        repeatable=not stepper.hung,
        incomplete_reason=incomplete_reason,
        needs_restart=needs_restart,
        lines=lines,
        outcome=outcome,
    )


def _tell(observer: Observer, run: ControlledScheduler, batch: Sequence[Delivery]) -> None:
    for delivery in batch:
        observer.delivered(run, as_line(delivery))


def _with_less_input(case: Case) -> Iterator[Case]:
    for cues in without_parts(case.cues):
        yield replace(case, cues=cues)
    for index, cue in enumerate(case.cues):  # move inputs earlier, to remove idle turns
        wait = cue.at - (case.cues[index - 1].at if index else 0.0)
        for cut in (wait - 0.01, wait / 2):
            if 0.02 < cut < wait:
                moved = [replace(each, at=round(each.at - cut, 4)) for each in case.cues[index:]]
                yield replace(case, cues=[*case.cues[:index], *moved])


def _with_fresh_input(case: Case, random: Random) -> Iterator[Case]:
    for _ in range(FRESH_INPUTS if case.cues else 0):
        count = min(random.choice(FRESH_LENGTHS), len(case.cues))
        span = random.choice((0.05, 0.5))
        moments = sorted(round(random.uniform(0.001, span), 4) for _ in range(count))
        yield _improvised(replace(case, seconds=min(case.seconds, FRESH_SECONDS)), moments, random)


def _improvised(case: Case, moments: Sequence[float], random: Random) -> Case:
    """The case with random input at these moments. A calm rehearsal shows which input is likely to matter."""
    cues = []
    if moments:
        stepper = VirtualScheduler(case.program, case.seed)
        for moment in moments:
            stepper.advance(moment)
            if stepper.interrupted:
                break
            if choice := case.program.random_input(stepper.cast, random):
                cues.append(Cue(moment, *choice))
                stepper.post(cues[-1].sender, *choice)
        stepper.dismiss_deputy()
    return replace(case, cues=cues)


def _check_progress(program: Searchable, stepper: ControlledScheduler) -> None:
    stepper.coast(0.0)
    if before := program.progress(stepper.cast):
        stepper.coast(program.liveness_timeout)
        after = program.progress(stepper.cast)
        if stuck := [name for name, value in after.items() if name in before and before[name] == value]:
            stepper.fail_as_stuck(f"{stuck[0]} made no progress in {program.liveness_timeout:g} s of calm")
