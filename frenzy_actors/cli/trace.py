"""`frenzy trace`: show, stats, why, check, replay and export."""

import argparse
import math
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ..actors.messages import plain
from ..actors.replay.check import Verdict, life
from ..actors.replay.check import check as check_laws
from ..actors.replay.check import why as explain
from ..core.errors import BadInput, printable, quoted
from ..core.outcome import ReplayDiffers
from ..core.record import Line
from ..core.story import Story
from ..debugger.narrating import narrate
from ..trace.format import PLAIN
from ..trace.life import LABEL, life_of
from ..trace.mermaid import to_mermaid
from ..trace.output import save_export
from ..trace.perfetto import to_perfetto
from ..trace.reader import Trace
from ..trace.report.chart import chart_of
from ..trace.report.page import is_report, to_html
from ..trace.report.slide import OPENING as SVG_OPENING
from ..trace.report.slide import to_svg
from ..trace.selection import Selection
from ..trace.stats import statistics
from ..trace.steps import step_row, story_of
from ..trace.text import HEADING, describe_violation, log_rows
from ..trace.why import why_plain
from .hash_search import restart_if_another_hash_seed_fits
from .kit.arguments import Parser, seconds, split_arguments, whole
from .kit.report import FAILED, FINISHED, notify, print_json
from .kit.streams import output_is_discarded, write_utf8
from .replay import replay
from .systems import game_of, needs_naming, with_program

MOST_ACTORS_LISTED = 20

#: How each of our exports begins, in every release. A chart or a profile from elsewhere begins otherwise.
_EXPORT_OPENING = re.compile(
    rb'{"displayTimeUnit": "ms", "traceEvents": \[\r?\n|sequenceDiagram\r?\n(    participant a1 as |\Z)'
)
_delivery = whole(1, 10**12)


def _filters(parser: Parser) -> None:
    parser.add_argument("--actor", metavar="A", help="an actor's name or label; also matches events about it")
    parser.add_argument("--type", metavar="T", help="a type of message, such as Move")
    parser.add_argument("--since", type=seconds, default=0.0, metavar="S", help="from this time")
    parser.add_argument("--until", type=seconds, default=math.inf, metavar="S", help="up to this time")


def _parser(name: str) -> Parser:
    parser = Parser(f"frenzy trace {name}", _TOOLS[name][1])
    add = parser.add_argument
    if name in ("show", "stats", "why"):
        add("file", nargs="?", metavar="FILE", help="a trace, as written by --trace (default: your latest run)")
    else:
        add("file", metavar="FILE", help="a trace, as written by --trace")
    if name == "show":
        _filters(parser)
        parser.flag("--follow", "keep reading while the game runs")
    elif name == "export":
        add("--to", choices=("html", "svg", "perfetto", "mermaid"), required=True)
        add("--output", type=Path, metavar="OUT", help="the file to write (default: standard output)")
        parser.add_keep_values()
        _filters(parser)
    elif name == "why":
        add(
            "subject",
            nargs="?",
            metavar="N|ACTOR",
            help=f"a delivery, or an actor's name or label; {LABEL}8 for a label that is a digit "
            "(default: the first broken law, or a failure, or the last game over)",
        )
    elif name == "replay":
        parser.flag("--window", "step through it, forward and back, beside a chart of the messages")
        add("--until", type=_delivery, metavar="N", help="stop after delivery N")
        add(
            "--break",
            type=_delivery,
            dest="break_at",
            metavar="N",
            help="enter pdb at delivery N, or with none at step N",
        )
    if name in ("why", "check", "replay", "export"):
        add("--system", metavar="TARGET", help="your own program: module:name, file.py:name, file.py or file.py::test")
        add("--course", type=Path, metavar="FOLDER", help="for a trace of a teacher's own lesson")
    if name in ("stats", "check", "replay"):
        parser.flag("--json", "print the result as JSON")
    return parser


def trace(words: Sequence[str]) -> int:
    if not words or words[0] not in _TOOLS:
        tools = "\n".join(f"  {name:<8}{purpose}" for name, (_, purpose) in _TOOLS.items())
        if words[:1] in (["-h"], ["--help"]):
            print(f"usage: frenzy trace TOOL FILE ...\n\ntools, each with its own --help:\n{tools}")
            return FINISHED
        unknown = f"there is no tool {quoted(words[0])}" if words else "name a tool"
        raise BadInput(f"{unknown}: frenzy trace {'|'.join(_TOOLS)} FILE")
    # With --system, what follows -- is for that program. Otherwise it is a file whose name begins with a dash.
    ours, theirs = split_arguments(words[1:])
    if not any(word.partition("=")[0] == "--system" for word in ours):
        ours = list(words[1:])
        theirs = []
    arguments = _parser(words[0]).parse_intermixed_args(ours)
    arguments.theirs = theirs
    if words[0] == "why" and arguments.subject is None and not _is_a_file(arguments.file):
        arguments.subject = arguments.file
        arguments.file = None
    if arguments.file is None:
        from .watch import latest_run  # the saves take a while to load

        arguments.file = latest_run()
        notify(f"Your latest run is {arguments.file}")
    return _TOOLS[words[0]][0](Trace(Path(arguments.file), notify), arguments)


def _is_a_file(word: str | None) -> bool:
    """Whether `why`'s only word is meant as one. Labels are single characters, and `.` and `/` are among them."""
    if word is None or word.startswith(LABEL):
        return False
    return os.path.isfile(word) or (len(word) > 1 and any(mark in word for mark in "./\\"))


def _selection(arguments: argparse.Namespace) -> Selection:
    return Selection(arguments.actor, arguments.type, arguments.since, arguments.until)


def _show(trace: Trace, arguments: argparse.Namespace) -> int:
    lines = _selection(arguments).of(trace.lines(_flush_while_read) if arguments.follow else _while_read(trace))
    shown = False
    print(HEADING)
    with suppress(_NobodyReads):
        while batch := list(islice(lines, 1 if arguments.follow else 100)):
            print(log_rows(batch))
            shown = True
        if trace.header.mode == PLAIN and not shown and not output_is_discarded() and not any(trace):
            story = story_of(trace, 0)
            selection = _selection(arguments)
            for told in story.steps:
                if selection.has_step(told, story.name_of(told.thread)):
                    print(step_row(story, told))
                    shown = True
    if not shown and not output_is_discarded():
        notify("No delivery matches.")
    return FINISHED


class _NobodyReads(Exception):
    """There is no point in waiting for a trace to grow."""


def _flush_while_read() -> None:
    sys.stdout.flush()
    if output_is_discarded():
        raise _NobodyReads


def _while_read(trace: Trace) -> Iterator[Line]:
    """The lines, until nobody reads the output. The rest are still checked, since damage decides the exit status."""
    lines = iter(trace)
    for line in lines:
        yield line
        if line.n % 100 == 0 and output_is_discarded():
            break
    deque(lines, maxlen=0)


def _stats(trace: Trace, arguments: argparse.Namespace) -> int:
    figures = statistics(trace)
    if arguments.json:
        print_json(figures)
        return FINISHED
    print(
        f"{figures['deliveries']:,} deliveries in {figures['seconds']:.1f} s; {figures['dropped']:,} dropped, "
        f"{figures['crashes']:,} crashes.\nFrom mailbox to handler: "
        + ", ".join(f"{name} {ms:.3f} ms" for name, ms in figures["wait_ms"].items())
    )
    actors = sorted(figures["actors"].items(), key=lambda item: -item[1]["handled"] - item[1]["sent"])
    _print_table("actor", dict(actors[:MOST_ACTORS_LISTED]))
    if len(actors) > MOST_ACTORS_LISTED:
        print(f"... and {len(actors) - MOST_ACTORS_LISTED:,} quieter actors, which --json lists")
    types = {
        name: {"handled": kind["handled"], "dropped": kind["dropped"]}
        | {f"wait {measure} ms": ms for measure, ms in kind["wait_ms"].items()}
        for name, kind in figures["types"].items()
    }
    _print_table("type", types)
    _print_failure(trace)
    return FINISHED


def _print_failure(trace: Trace) -> None:
    if failure := (trace.end or {}).get("failure"):
        print(printable(f"The run was cut short: {failure}"))


def _print_table(title: str, rows: Mapping[str, Mapping[str, Any]]) -> None:
    if not rows:
        return
    columns = list(next(iter(rows.values())))
    width = max(len(printable(name)) for name in (title, *rows))
    print(f"\n{title:<{width}}" + "".join(f"{column.replace('_', ' '):>14}" for column in columns))
    for name, row in rows.items():
        cells = (f"{value:>14,.3f}" if isinstance(value, float) else f"{value:>14,}" for value in row.values())
        print(f"{printable(name):<{width}}{''.join(cells)}")


def _why(trace: Trace, arguments: argparse.Namespace) -> int:
    subject = arguments.subject
    program = partial(game_of, trace, arguments.system, trace.header.bug, arguments.theirs, arguments.course)
    if subject is None or re.fullmatch(r"-?[0-9]+", subject):
        try:
            number = None if subject is None else _delivery(subject)
        except argparse.ArgumentTypeError as error:
            raise BadInput(f"argument N: {error}") from None
        rows = why_plain(trace, number) if trace.header.mode == PLAIN else explain(trace, program(), number)
    elif trace.header.mode == PLAIN or (arguments.system is None and needs_naming(trace)):
        rows = map(printable, life_of(trace, subject))
    else:
        rows = map(printable, life(trace, program(), subject))
    print("\n".join(rows))
    return FINISHED


def _check(trace: Trace, arguments: argparse.Namespace) -> int:
    if trace.header.mode == PLAIN:  # it has no laws, so only its end can tell of a failure
        verdict = Verdict(sum(1 for _ in trace), (), None, None)
    else:
        verdict = check_laws(
            trace, game_of(trace, arguments.system, trace.header.bug, arguments.theirs, arguments.course)
        )
    failure = (trace.end or {}).get("failure")
    if arguments.json:
        violations = plain(verdict.violations)
        complete = trace.end is not None
        print_json(
            {
                "deliveries": verdict.deliveries,
                "violations": violations,
                "complete": complete,
                "failure": failure,
            }
        )
    else:
        broken = [describe_violation(violation) for violation in verdict.violations]
        if not (failure and trace.header.mode == PLAIN):
            print("\n".join(broken) or f"No law is broken in {verdict.deliveries:,} deliveries.")
        _print_failure(trace)
    return FAILED if verdict.violations or failure else FINISHED


def _export(trace: Trace, arguments: argparse.Namespace) -> int:
    selection = _selection(arguments)
    rows: Iterable[str]
    if arguments.to in ("html", "svg"):
        chart = chart_of(trace, selection, _told_anew(trace, arguments))
        rows = [(to_html(chart) if arguments.to == "html" else to_svg(chart)).rstrip()]
    elif arguments.system is not None:
        raise BadInput("--system goes with --to html or svg")
    elif arguments.to == "mermaid":
        rows = to_mermaid(trace, selection, notify)
    else:
        rows = to_perfetto(trace, _while_read(trace), selection, notify)
    if arguments.output is None:
        write_utf8()
        sys.stdout.writelines(row + "\n" for row in rows)
    else:
        save_export(arguments.output, (f"{row}\n".encode() for row in rows), _is_export)
    return FINISHED


def _told_anew(trace: Trace, arguments: argparse.Namespace) -> Story | None:
    """The source and the values, from the program that was named or from a built-in game."""
    named = arguments.system is not None
    if not named and needs_naming(trace):
        return None
    try:
        tell = partial(narrate, trace=trace, selection=_selection(arguments), keep_values=arguments.keep_values)
        return with_program(trace, arguments.system, arguments.theirs, "discarded", tell, arguments.course)
    except BadInput:
        if named:
            raise
        return None  # any trace can be shown without its game, and one that is damaged is found so next
    except ReplayDiffers as differs:
        restart_if_another_hash_seed_fits(trace, arguments)
        notify(f"{differs}\nSo the report has no source and no values.")
        return None


def _is_export(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(100)
    return _EXPORT_OPENING.match(opening) is not None or opening.startswith(SVG_OPENING) or is_report(path)


_TOOLS: dict[str, tuple[Callable[[Trace, argparse.Namespace], int], str]] = {
    "show": (_show, "Print the deliveries as a log."),
    "stats": (_stats, "Count by actor and type, with waits and mailbox peaks."),
    "why": (_why, "Explain a delivery by its chain of causes, or tell an actor's life and its last state."),
    "check": (_check, "Judge the recorded events by the laws."),
    "replay": (replay, "Run the real actors again in the recorded order."),
    "export": (_export, "Write a report as one page, a picture, a Perfetto trace or a Mermaid chart."),
}
