"""`frenzy trace replay`: to the end, into the debugger, or in a window."""

import argparse
import pdb
from functools import partial
from typing import Any

from ..actors.actor import Context, handle
from ..actors.messages import Delivery, Start
from ..actors.recording import as_line
from ..actors.schedulers.replay import Replay, replay_watched
from ..actors.searchable import Searchable
from ..core.errors import BadInput
from ..core.outcome import ReplayDiffers
from ..core.record import OUTSIDE
from ..core.tuning import tune_process
from ..games.arcade import Arcade
from ..games.board import Board, Look
from ..lab.exercise import LAB, Exercise
from ..plain.program import PlainProgram
from ..targets import load_target
from ..trace.format import PLAIN
from ..trace.reader import Trace
from ..trace.text import summarize
from .replay_plain import replay_plain
from .report import FAILED, FINISHED, describe, notify, print_json, report_trouble
from .signals import Signals
from .systems import game_of


class _Debugger(pdb.Pdb):
    left = False

    def set_quit(self) -> None:
        self.left = True
        super().set_quit()


class _DebuggerLeft(BaseException):
    pass


def replay(trace: Trace, arguments: argparse.Namespace) -> int:
    header, break_at = trace.header, arguments.break_at
    if arguments.window and (break_at or arguments.json):
        raise BadInput("--window goes with neither --break nor --json")
    if arguments.window:
        return _in_window(trace, arguments)
    if header.mode == LAB and header.options.get("own_file") and arguments.system is None:
        raise BadInput(f"{trace.path}: name the file that was checked: --system FILE")
    if header.mode == PLAIN:
        if break_at is not None:
            _ensure_breakable(trace, break_at, arguments.until)
        try:
            return replay_plain(trace, arguments)
        except ReplayDiffers as differs:
            return _report_difference(differs, as_json=arguments.json)
    game = game_of(trace, arguments.system, header.bug, arguments.theirs)
    if break_at is not None:
        _ensure_breakable(trace, break_at, arguments.until)
    try:
        if break_at:
            scheduler = Replay(game, trace)
            outcome = scheduler.run(arguments.until, {break_at: _debug})
        else:
            scheduler, outcome = replay_watched(game, trace, arguments.until)
    except _DebuggerLeft:
        return FINISHED
    except ReplayDiffers as differs:
        return _report_difference(differs, as_json=arguments.json)
    if arguments.json:
        print_json(outcome.summary)
    else:
        print(describe(game, outcome))
        print("The replay matches the record" + (", and reaches its digest." if trace.end else " as far as it goes."))
    return report_trouble(scheduler, outcome)


def _report_difference(differs: ReplayDiffers, *, as_json: bool) -> int:
    notify(str(differs))
    if as_json:
        print_json(
            {"differs": {"delivery": differs.delivery, "recorded": differs.recorded, "replayed": differs.replayed}}
        )
    return FAILED


def _ensure_breakable(trace: Trace, number: int, until: int | None) -> None:
    line = next((line for line in trace if line.n == number), None)
    if line is None or (until is not None and until < number):
        raise BadInput(f"{trace.path}: the replay ends before delivery {number}")
    if line.kind is not None and not line.dropped:
        if line.kind in ("reply", "finish") or str((line.body or {}).get("text")).startswith("."):
            raise BadInput(f"{trace.path}: delivery {number} runs no handler of yours to break in: {summarize(line)}")
    elif line.dropped or line.to in OUTSIDE:
        cause = "was dropped" if line.dropped else f"went to {line.to}, which a replay does not run"
        raise BadInput(f"{trace.path}: delivery {number} {cause}, so it has no handler to break in")


def _debug(context: Context, delivery: Delivery) -> BaseException | None:
    actor = context.actor
    notify(f"Breaking at {summarize(as_line(delivery))}. Step with n or s, and go on with c.")
    plays = isinstance(actor, Board) and not isinstance(delivery.body, Look)
    method = "on_start" if isinstance(delivery.body, Start) else "play" if plays else "receive"
    debugger, handler = _Debugger(), getattr(actor, method)
    wrapped: Any = partial(debugger.runcall, handler)
    setattr(actor, method, wrapped)
    try:
        error = handle(context, delivery)
    finally:
        delattr(actor, method)
    if debugger.left:
        raise _DebuggerLeft
    return error


def _program_for_window(trace: Trace, arguments: argparse.Namespace) -> Searchable | PlainProgram | None:
    """None if the actors are a user's own, and have not been named."""
    header = trace.header
    if arguments.system is None and (header.mode in ("system", PLAIN) or header.options.get("own_file")):
        return None
    if header.mode != PLAIN:
        return game_of(trace, arguments.system, header.bug, arguments.theirs)
    program = load_target(arguments.system, arguments.theirs, "discarded")  # it is run again at every step
    if not isinstance(program, PlainProgram):
        raise BadInput(f"{trace.path}: this is a run of a plain pykka program, not of a System")
    return program


def _in_window(trace: Trace, arguments: argparse.Namespace) -> int:
    program, until = _program_for_window(trace, arguments), arguments.until
    from ..debugger.timeline import Timeline
    from ..ui.replay_window import ReplayWindow
    from ..ui.showcase import SCENES
    from ..ui.window import NoDisplay
    from .windowed import open_desk

    make_scene = SCENES.get((program.name, program.mode)) if isinstance(program, Arcade) else None
    tune_process()
    try:
        with Signals() as signals, open_desk(read_only=True) as desk:
            timeline = Timeline(program, trace, until)
            debugger = ReplayWindow(
                timeline,
                make_scene and make_scene(program),
                desk.window,
                at_end=until is not None,
                system=arguments.system,
                glides=not desk.saves.settings.reduced_motion,
            )
            if isinstance(program, Exercise) and until is None:  # begin in the student's own code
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
