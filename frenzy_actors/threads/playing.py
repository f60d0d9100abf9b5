"""Plays one controlled run: sets up its surroundings, and makes a result of what the controller has seen."""

import gc
import random
import sys
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ..core.choice import Chooser
from ..core.errors import printable
from ..core.inspection import Observer
from ..core.process.tuning import no_collections
from ..core.stacks import site_at
from ..instrument.races.findings import Findings
from ..instrument.races.lasting import Lasting
from ..instrument.races.site import WATCH
from ..instrument.rewrite.swapping import Swap, is_in_place
from . import cleanup, real
from .control.controller import ThreadController
from .control.cost import cost_of_watching
from .control.ending import LAST_TICKS
from .control.pinning import pinned
from .control.settings import Settings
from .control.watchdog import run_watched
from .current import current, in_progress
from .patches import install
from .program import ThreadProgram, seeded
from .result import ThreadRun

#: A stuck run of more steps is handed over as it is, since playing it again and again would take a minute.
LONGEST_SHRUNK = 20_000
#: The garbage collector and `random` are the whole process's, so runs take turns.
_one_at_a_time = real.Lock()


def play(
    program: ThreadProgram,
    settings: Settings,
    chooser: Chooser,
    observers: Sequence[Observer],
    learned: set[Hashable],
    lasting: Lasting,
) -> ThreadRun:
    """`learned` is what earlier runs have found to matter, and this one may add to it. See control/dependencies.py."""
    case = settings.case
    if case.watch is not None and not is_in_place(case.watch):
        with Swap(case.watch).in_place():
            return play(program, settings, chooser, observers, learned, lasting)
    collects = settings.as_usual is not None and gc.isenabled()
    with _alone(), install.for_control(program.function), program.surroundings(), seeded(case.seed), pinned() as unpin:
        install.adopt_locks_of(case.watch or ())
        install.adopt_asyncio(mocks_as_io=settings.bounds.sleeps_as_io)
        modules = len(sys.modules)
        controller = ThreadController(settings, program.abort, chooser, observers, learned, lasting, unpin)
        try:
            with in_progress(controller):
                if collects:
                    gc.enable()  # until a thread starts
                run_watched(controller, program)
            drew = not controller.is_sampling and random.random() != random.Random(case.seed).random()
            findings = None
            if controller.log is not None:
                with cost_of_watching.counting():
                    findings = Findings(controller.log)
                    gc.disable()
                    controller.close_log()
        finally:
            gc.disable()
            controller.close_log()
            if controller.loops is not None:
                was_unwound = any(each.aborts for each in controller.threads)
                controller.loops.clear_up(was_cut_short=was_unwound or controller.failure is not None)
    if controller.error is not None:
        raise controller.error
    # An import does things that the next run will not do again, and so shifts the names of what is made after it.
    run = _result(program.name, controller, findings, lasting, drew=drew, has_imported=len(sys.modules) > modules)
    for change in run.undone:
        change.undo()
    reviewed: ThreadRun = program.review(run)
    # Whoever keeps a step of any other run may look behind it.
    return replace(reviewed, let_go=controller.let_go) if reviewed.law is None and controller.is_sampling else reviewed


@contextmanager
def _alone() -> Iterator[None]:
    """The collector is off, since it would run `__del__` at other points in another run."""
    outer = current.controlled  # a test that is being searched may search too
    with outer.controller.aside() if outer else _one_at_a_time, no_collections():
        yield


def _result(
    name: str,
    controller: ThreadController,
    findings: Findings | None,
    lasting: Lasting,
    *,
    drew: bool,
    has_imported: bool,
) -> ThreadRun:
    failure = controller.failure
    law = None if failure is None else failure.law
    discovered = frozenset(controller.discovered)
    undone = []
    if findings is not None:
        packages = findings.raced_in | findings.entered if controller.settings.case.is_thorough else findings.raced_in
        discovered |= (findings.discovered - controller.switch_points) | {WATCH + each for each in packages}
        # Threads that are spared count on the state as it is.
        if lasting.is_on and not controller.survivors.threads:
            undone = [*findings.changes, *lasting.first_uses(packages)]
    timed_out = law == "crash" and any(op.timed_out and op.deadline is not None for op in controller.steps)
    return ThreadRun(
        name=name,
        case=controller.settings.case,
        bounds=controller.settings.bounds,
        steps=controller.steps,
        blocked=controller.dependencies.blocked,
        records=controller.records,
        deliveries=len(controller.records),
        threads=[each.name for each in controller.threads],
        seconds=controller.seconds,
        law=law,
        failure=failure,
        signature=None if failure is None else failure.signature,
        crashes=controller.crashes,
        repeatable=law != "uncontrolled" and (law != "stuck" or len(controller.steps) <= LONGEST_SHRUNK),
        unfinished=controller.unfinished,
        cut_timers=controller.ending.cut_timers,
        incomplete_reason=_incomplete_reason(controller, findings),
        needs_restart=controller.dependencies.needs_restart or has_imported or bool(discovered),
        discovered=discovered,
        races=frozenset(() if findings is None else findings.races),
        has_timers=bool(controller.timed),
        loops=None if controller.loops is None else controller.loops.facts,
        clock_readers=sum(each.clock_reads > 0 for each in controller.threads),
        drew_at_random=drew,
        has_children=controller.system.has_children,
        met_the_world=controller.os_waits.visitor is not None,
        has_outsider=controller.os_waits.has_outsider,
        bystanders=cleanup.foreign_names(controller.threads) if timed_out else (),
        was_unwound=any(each.aborts for each in controller.threads),
        survivors=controller.survivors,
        findings=findings,
        undone=undone,
        mask=controller.mask,
    )


def _incomplete_reason(controller: ThreadController, findings: Findings | None) -> str | None:
    if controller.ending.cut_timers:
        return f"timers were still pending after {LAST_TICKS} had fired since the function returned"
    if controller.os_waits.visitor is not None:
        return f"{controller.os_waits.visitor} waited for the outside world, whose timing nobody chose"
    if controller.system.foreign_loop is not None:
        return f"it runs tasks on {controller.system.foreign_loop}, whose order the search does not choose"
    facts = None if controller.loops is None else controller.loops.facts
    if facts is not None and (reason := facts.foreign or facts.unproved or _thread_timer(controller)):
        return reason
    return None if findings is None else findings.incomplete_reason


def _thread_timer(controller: ThreadController) -> str | None:
    """Only a loop's own timers have forks. Hold-ups may shift this wait's start, its end, and our note of that."""
    reach = 3 * controller.bounds.max_hold
    if controller.loops is None or not controller.loops.facts.has_time or not reach or len(controller.threads) == 1:
        return None
    for op in controller.timed:
        if op.timed_out or (op.deadline or 0) <= (controller.seconds if op.owner.op is op else op.since) + reach:
            site = "" if op.place is None else f" ({site_at(op.place)})"
            return printable(
                f"{op.owner.title} has a sleep or a timeout of its own{site} beside an event loop's timers"
            )
    return None
