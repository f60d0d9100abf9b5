"""`frenzy arena`."""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..contest.bout import Bout, play
from ..contest.entrants import find_entrants
from ..contest.ranking import Standing
from ..contest.tournament import MOST_GAMES, enemy_codes, hold
from ..core.errors import BadInput, printable
from ..core.process.child import end_children
from .kit.arguments import LARGEST_SEED, Parser, shell_words, whole
from .kit.progress import progress_bar
from .kit.report import FAILED, FINISHED, notify, print_json
from .kit.sheets import Sheet
from .kit.signals import Signals
from .kit.workers import MOST_JOBS, cores

SHEET = Sheet("arena", ("rank", "bot", "mean", "low", "high", "faults", "best_seed", "worst_seed", "first_fault"))


def _parser() -> Parser:
    parser = Parser(
        "frenzy arena",
        "Let each bot play the same games of Waves, in virtual time, and rank them.\n"
        "A bot is code, and runs with your rights.",
        "examples:\n  frenzy arena mine.py:Greedy builtin\n  frenzy arena handed-in/ --csv ranks.csv",
    )
    add = parser.add_argument
    add("bots", nargs="+", metavar="BOT", help="FILE.py:Class, a file or a folder of bots, or builtin for our own")
    add("--games", type=whole(1, MOST_GAMES), default=100, metavar="N", help="for each bot (default 100)")
    add("--enemy", action="append", default=[], metavar="FILE.py:Class", help="your own enemy (may be repeated)")
    parser.add_seed()
    add("--jobs", type=whole(1, MOST_JOBS), metavar="N", help="processes to use (default: all cores)")
    add("--csv", type=Path, metavar="FILE", help="also write the table for a spreadsheet")
    add("--watch", type=whole(-LARGEST_SEED, LARGEST_SEED), metavar="SEED", help="show one bot's game in a window")
    parser.flag("--json", "print the result as JSON")
    return parser


def arena(words: Sequence[str]) -> int:
    arguments = _parser().parse_intermixed_args(words)
    if arguments.watch is not None:
        return _watch(arguments)
    if arguments.csv is not None:
        SHEET.check(arguments.csv)
    seeds = range(arguments.seed, arguments.seed + arguments.games)
    if seeds[-1] > LARGEST_SEED:
        raise BadInput(f"the games take the seeds from --seed on, and none may pass {LARGEST_SEED:,}")
    with Signals() as signals, ThreadPoolExecutor(arguments.jobs or cores()) as executor, progress_bar() as show:
        try:
            signals.on_signal(signals.give_up)
            standings = hold(
                arguments.bots, seeds, arguments.enemy, executor, lambda n, of: show(f"{n:,} of {of:,} games", n / of)
            )
        except KeyboardInterrupt:
            notify("The arena was interrupted, so there is no table.")
            return signals.status(FAILED)
        finally:
            signals.ignore()
            executor.shutdown(wait=False, cancel_futures=True)
            end_children()
    for fault in dict.fromkeys(filter(None, (each.enemy_fault for each in standings))):
        notify(printable(f"An enemy failed, which makes its games easier: {fault}"))
    if arguments.json:
        print_json({"seed": arguments.seed, "games": arguments.games, "results": list(map(asdict, standings))})
    else:
        _print(standings, seeds, [word for each in arguments.enemy for word in ("--enemy", each)])
    if arguments.csv is not None:
        SHEET.write(arguments.csv, map(_row, enumerate(standings, 1)))
    return FINISHED


def _row(ranked: tuple[int, Standing]) -> tuple[str | float | None, ...]:
    rank, each = ranked
    figures = (None if figure is None else round(figure, 1) for figure in (each.mean, each.low, each.high))
    return rank, each.bot, *figures, each.faults, each.best, each.worst, printable(each.first_fault or "")


def _print(standings: Sequence[Standing], seeds: range, enemies: Sequence[str]) -> None:
    table = Table(title=f"Waves, on seeds {seeds[0]} to {seeds[-1]}", box=None)
    for heading in ("", "Bot", "Mean", "95% interval", "Faults", "Ahead of the next"):
        table.add_column(heading, justify="left" if heading.startswith(("B", "A")) else "right", overflow="fold")
    for rank, (each, below) in enumerate(zip(standings, [*standings[1:], None], strict=True), 1):
        span = "" if each.low is None else f"{each.low:,.0f} to {each.high:,.0f}"
        lead = "" if below is None else "really" if below.bot in each.beats else "may be chance"
        table.add_row(str(rank), Text(each.bot), f"{each.mean:,.0f}", span, f"{each.faults:,}", lead)
    Console(highlight=False, width=None if sys.stdout.isatty() else 200).print(table)
    for each in standings:
        print(f"\n{each.bot}")
        if each.first_fault is not None:
            print(f"  First fault: {printable(each.first_fault)}")
        for title, seed in (("Best", each.best), ("Worst", each.worst)) if any(each.scores) else ():
            command = shell_words(each.bot, *enemies, "--watch", seed)
            print(f"  {f'{title}, {each.scores[seeds.index(seed)]:,}:':<16}frenzy arena {command}")


def _watch(arguments: argparse.Namespace) -> int:
    """The game is played just as it was in the arena, and its trace is shown."""
    from .watch import watch

    with ThreadPoolExecutor(1) as executor:
        entrant, *others = find_entrants(arguments.bots, executor)
    if others or entrant.fault is not None:
        raise BadInput(entrant.fault or "--watch shows the game of one bot: name it as FILE.py:Class")
    with tempfile.TemporaryDirectory(prefix="frenzy-") as folder:
        trace = Path(folder, "game.jsonl")
        [game] = play(Bout(entrant.code, enemy_codes(arguments.enemy), (arguments.watch,), str(trace)))
        for fault in dict.fromkeys(game.faults):
            notify(printable(fault))
        notify(f"{entrant.name} scores {game.score:,} on seed {game.seed}.")
        return watch([str(trace)]) if trace.exists() else FAILED
