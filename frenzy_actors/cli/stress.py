"""`frenzy stress`."""

import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from ..actors.schedulers.live import RealTime
from ..core.errors import BadInput
from ..core.outcome import Outcome
from ..core.process.tuning import tune_process
from ..games.frenzy import rules
from ..games.frenzy.own.loading import load_pieces
from ..games.frenzy.stress import CELLS_AN_ENEMY, MOST_THREADS, WIDEST_FOR_THREADS, Stress, StressGame, default_size
from ..trace.output import ensure_writable
from .kit.arguments import Parser, number, seconds, whole
from .kit.outcomes import report_trouble
from .kit.progress import progress_bar
from .kit.report import notify, print_json
from .kit.signals import Signals
from .running import run_with_signals


def _parser() -> Parser:
    parser = Parser(
        "frenzy stress",
        "Run the game's own board, spawner and enemies with no player, check the laws and measure it all.",
    )
    add = parser.add_argument
    most = rules.LARGEST_SWARM
    widest = rules.LARGEST_SWARM_BOARD
    limits = f"up to {MOST_THREADS:,}, or {most:,} with --pool (default 500)"
    add("--enemies", type=whole(1, most), default=500, metavar="N", help=limits)
    add(
        "--seconds",
        type=seconds,
        default=10.0,
        metavar="T",
        help="counted from a full population (default 10)",
    )
    add(
        "--interval",
        type=whole(0, 600_000),
        default=50,
        metavar="MS",
        help="the pace; 0 is flat out (default 50)",
    )
    add(
        "--size",
        type=whole(2, widest),
        metavar="N",
        help=f"the board's side, up to {WIDEST_FOR_THREADS:,}, or {widest:,} with --pool "
        f"(default {CELLS_AN_ENEMY} cells an enemy)",
    )
    add(
        "--crash-rate",
        type=number(0, 1),
        default=0.0,
        metavar="P",
        help="the chance that an enemy's turn raises",
    )
    add("--enemy", action="append", metavar="FILE.py:Class", help="an enemy of your own (may be repeated)")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--window", action="store_true", help="show the swarm and live figures")
    where.add_argument("--virtual", action="store_true", help="one thread and virtual time")
    parser.flag("--pool", "real time, with no thread for each enemy")
    parser.add_seed()
    parser.add_trace()
    parser.flag("--json", "print the figures as JSON")
    return parser


def stress(words: Sequence[str]) -> int:
    arguments = _parser().parse_args(words)
    if arguments.virtual and arguments.interval == 0:
        raise BadInput("--interval 0 is for threads only, or the pool: virtual time would never pass")
    if arguments.virtual and arguments.pool:
        raise BadInput("--pool runs in real time, so it does not go with --virtual")
    for option, most in (("enemies", MOST_THREADS), ("size", WIDEST_FOR_THREADS)):
        if (getattr(arguments, option) or 0) > most and not arguments.pool:
            raise BadInput(f"--{option} goes up to {most:,}, and further only with --pool")
    size = arguments.size or default_size(arguments.enemies)
    swarm = StressGame(
        rules.Options(size, interval_ms=arguments.interval, swarm=arguments.enemies), arguments.crash_rate
    )
    if arguments.enemy:
        if arguments.crash_rate:
            raise BadInput("--crash-rate is for the built-in enemies, and does not go with --enemy")
        with redirect_stdout(sys.stderr):
            swarm = swarm.with_pieces(load_pieces(arguments.enemy))
    if arguments.trace is not None:
        ensure_writable(arguments.trace)
    tune_process()
    run = Stress(
        swarm,
        arguments.seed,
        arguments.seconds,
        "virtual" if arguments.virtual else "pool" if arguments.pool else "threads",
    )
    with Signals() as signals:
        figures, outcome = (arguments.window and _in_window(run, swarm, arguments.trace, signals)) or _behind_bar(
            run, arguments.trace, signals
        )
        if arguments.json:
            print_json(figures)
        else:
            Console(highlight=False).print(_table(figures, arguments.interval, size))
        return signals.status(report_trouble(run.scheduler, outcome))


def _behind_bar(run: Stress, trace: Path | None, signals: Signals) -> tuple[dict[str, Any], Outcome]:
    with progress_bar() as show:

        def pulse() -> None:
            if run.full_at is None:
                show("Starting enemies", run.population / run.enemies)
            else:
                show(f"{run.population:,} enemies, {run.moves:,} moves", run.elapsed / (run.seconds or 1))

        outcome = run_with_signals(run.scheduler, trace, signals, lambda: run.run(pulse))
        return run.report(outcome), outcome


def _in_window(
    run: Stress, swarm: StressGame, trace: Path | None, signals: Signals
) -> tuple[dict[str, Any], Outcome] | None:
    from ..ui.kit.window import NoDisplay
    from ..ui.play.window_view import WindowView
    from ..ui.scenes.frenzy.stress import StressScene
    from .windowed import open_desk

    assert isinstance(run.scheduler, RealTime)
    try:
        with open_desk(read_only=True) as desk:
            scene = StressScene(swarm, lambda: _live_figures(run))
            view = WindowView(swarm, run.scheduler, scene, desk, sets_records=False, on_flip=run.frame_shown)
            outcome = run_with_signals(run.scheduler, trace, signals, lambda: run.run(watch=view.watch))
            return run.report(outcome), outcome
    except NoDisplay:
        notify("No display was found, so the stress test runs without its window.")
        return None


def _live_figures(run: Stress) -> list[tuple[str, str]]:
    return [
        ("Enemies", f"{run.population:,}"),
        ("Threads", f"{threading.active_count():,}"),
        ("Moves a second", f"{run.moves / run.elapsed if run.elapsed else 0:,.0f}"),
        ("Meals", f"{run.meals:,}"),
        ("Moves late, p99", f"{run.late.in_ms()['p99']:.1f} ms"),
        ("Frame, p99", f"{run.frames.in_ms()['p99']:.1f} ms"),
        ("Snapshot age, p99", f"{run.snapshot_ages.in_ms()['p99']:.1f} ms"),
        ("Laws broken", str(len(run.scheduler.journal.laws.violations))),
        ("Seconds", f"{run.elapsed:.0f} of {run.seconds:g}"),
    ]


def _table(figures: Mapping[str, Any], interval: int, size: int) -> Table:
    pace = f"a move every {interval} ms" if interval else "flat out"
    title = f"{figures['enemies']:,} enemies on {size} by {size}, {pace}, for {figures['seconds']:.1f} s"
    table = Table(title=title, show_header=False, min_width=len(title))
    messages = figures["messages"]
    memory = figures["peak_memory_mb"]
    table.add_row("Moves", f"{figures['moves']:,}, or {figures['moves_per_second']:,.0f} a second")
    table.add_row("Enemies on average", f"{figures['mean_enemies']:,.1f}")
    table.add_row("Meals and crashes", f"{figures['meals']:,} and {figures['crashes']:,}")
    for name, key in (
        ("Moves late by", "late_ms"),
        ("Frames", "frame_ms"),
        ("Snapshot age", "snapshot_age_ms"),
    ):
        if key in figures:
            table.add_row(name, ", ".join(f"{measure} {value:.1f} ms" for measure, value in figures[key].items()))
    table.add_row("Messages", ", ".join(f"{count:,} {fate}" for fate, count in messages.items()))
    table.add_row("Board's mailbox", f"{figures['peak_board_mailbox']:,} at most")
    table.add_row("Threads", f"{figures['peak_threads']:,} at most, {figures['threads_left']:,} left at the end")
    table.add_row("Memory", "not measured here" if memory is None else f"{memory:.0f} MB at most")
    table.add_row("Start and stop", f"{figures['start_seconds']:.2f} s and {figures['stop_seconds']:.2f} s")
    table.add_row("Laws broken", str(len(figures["violations"]) or "none"))
    table.add_row("Seed", str(figures["seed"]))
    return table
