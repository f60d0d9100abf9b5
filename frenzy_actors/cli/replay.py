"""`frenzy trace replay`: to the end, into the debugger, or in a window."""

import argparse
from collections import deque
from functools import partial
from typing import Any

from ..actors.engine import ActorEngine
from ..actors.journal import CRASH_CONTEXT
from ..actors.searchable import Searchable
from ..core.engine import Engine
from ..core.errors import BadInput
from ..core.options import Options
from ..core.outcome import ReplayDiffers
from ..core.process.tuning import tune_process
from ..debugger.breaking import breakpoint_at
from ..games.kit.arcade import Arcade
from ..lab.actor_scenario import ActorScenario
from ..threads import Output, ThreadEngine, ThreadProgram
from ..trace.reader import Trace
from .hash_search import restart_if_another_hash_seed_fits
from .kit.outcomes import describe, report_outcome
from .kit.report import FAILED, FINISHED, notify, print_json
from .kit.signals import Signals
from .systems import needs_naming, with_program


def replay(trace: Trace, arguments: argparse.Namespace) -> int:
    if arguments.window and (arguments.break_at or arguments.json):
        raise BadInput("--window goes with neither --break nor --json")
    if arguments.window:
        if arguments.system is None and needs_naming(trace):
            return _in_window(trace, arguments, None)
        restart_if_another_hash_seed_fits(trace, arguments)
        # Its output is discarded, since it is run again at every step.
        return with_program(
            trace,
            arguments.system,
            arguments.theirs,
            "discarded",
            partial(_in_window, trace, arguments),
            arguments.course,
        )
    output: Output = "aside" if arguments.json else "kept"
    try:
        return with_program(
            trace, arguments.system, arguments.theirs, output, partial(_to_the_end, trace, arguments), arguments.course
        )
    except ReplayDiffers as differs:
        restart_if_another_hash_seed_fits(trace, arguments)
        notify(str(differs))
        if arguments.json:
            keys = ("delivery", "recorded", "replayed", "followed")
            print_json({"differs": {key: getattr(differs, key) for key in keys}})
        return FAILED


def _to_the_end(trace: Trace, arguments: argparse.Namespace, program: Searchable | ThreadProgram) -> int:
    breaks = [breakpoint_at(trace, arguments.break_at, arguments.until, notify)] if arguments.break_at else []
    outcome = _engine(program).replay(trace, arguments.until, breaks)
    if any(each.done for each in breaks):
        return FINISHED
    end = trace.end or {}
    if arguments.json:
        print_json(outcome.summary)
    elif end.get("digest") == outcome.digest and (end.get("settled") or outcome.failure or "law" not in end):
        print(f"{describe(program, outcome)}\nThe replay matches the record, and reaches its digest.")
    else:
        alike = "" if outcome.failure is None else ", and fails alike"
        print(f"{describe(program, outcome)}\nThe replay matches the record as far as it goes{alike}.")
    last = max((n for each in outcome.violations[:1] for n in each.deliveries), default=0)
    return report_outcome(outcome, deque((line for line in (trace if last else ()) if line.n <= last), CRASH_CONTEXT))


def _in_window(trace: Trace, arguments: argparse.Namespace, program: Searchable | ThreadProgram | None) -> int:
    until = arguments.until
    from ..debugger.step_timeline import open_timeline
    from ..ui.kit.window import NoDisplay
    from ..ui.replay.replay_window import ReplayWindow
    from ..ui.scenes.catalogue import SCENES
    from .windowed import open_desk

    make_scene = SCENES.get((program.name, program.mode)) if isinstance(program, Arcade) else None
    tune_process()
    try:
        with Signals() as signals, open_desk(read_only=True) as desk:
            timeline = open_timeline(program, trace, until)
            debugger = ReplayWindow(
                timeline,
                make_scene and make_scene(program),
                desk.window,
                at_end=until is not None,
                system=arguments.system,
                glides=not desk.saves.settings.reduced_motion,
            )
            if isinstance(program, ActorScenario) and until is None:  # begin in the student's own code
                timeline.load(1.0)
                ours = program.our_actors()
                debugger.go_to(next((line.n for line in timeline.lines if line.to not in ours), 1))
            signals.on_signal(debugger.quit)
            debugger.watch()
            if timeline.trouble is not None:
                notify(str(timeline.trouble))
            return signals.status(FINISHED if timeline.trouble is None else FAILED)
    except NoDisplay:
        raise BadInput("no display was found for --window; frenzy trace show and why need none") from None


def _engine(program: Searchable | ThreadProgram) -> Engine[Any]:
    if isinstance(program, ThreadProgram):
        return ThreadEngine.of(program, Options())
    return ActorEngine.of(lambda: program, Options())
