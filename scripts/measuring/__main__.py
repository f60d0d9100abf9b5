import argparse
import contextlib
import os
import platform
import sys
import tempfile
from pathlib import Path

from . import (
    classes,
    growth,
    hard,
    marking,
    objects,
    pieces,
    plain,
    planted,
    races,
    reports,
    rewinding,
    searching,
    starting,
    states,
    swarm,
    tasks,
    tools,
)
from .figures import HEADING
from .screen import some_display

USUAL = (
    swarm.throughput,
    swarm.virtual,
    swarm.tracing,
    swarm.window,
    swarm.swarms,
    swarm.swarm_game,
    pieces.pieces,
    tools.reading,
    tools.stepping,
    reports.report,
    tools.games,
    rewinding.rewinding,
    searching.searching,
    states.states,
    states.many_states,
    growth.growth,
    plain.plain_search,
    plain.plain_recording,
    races.classic_races,
    races.watching,
    hard.hard_races_by_chance,
    planted.planted_faults,
    objects.many_objects,
    starting.starting,
    tasks.task_races,
    classes.classes,
    marking.marking,
)
SECTIONS = {section.__name__: section for section in (*USUAL, swarm.soak, searching.bugs)}

parser = argparse.ArgumentParser("python scripts/benchmark.py", description="Exits 1 if a target is missed.")
parser.add_argument(
    "sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all but the last two)"
)
parser.add_argument("--runs", type=int, default=5, help="how often to repeat each measurement (default 5)")
parser.add_argument("--plot", type=lambda text: Path(text).resolve(), metavar="PNG", help="draw the throughput figures")
arguments = parser.parse_args()
if arguments.runs < 1 or not set(arguments.sections) <= SECTIONS.keys():
    parser.error(f"--runs is 1 or more, and the sections are {', '.join(SECTIONS)}")

print(
    f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n\n{HEADING}"
)
rows = []
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), some_display() as has_display:
    for section in [SECTIONS[name] for name in arguments.sections] or USUAL:
        if section in (swarm.window, swarm.swarm_game, tools.games, rewinding.rewinding) and not has_display:
            print(f"The section {section.__name__} is left out: it needs a display, or Xvfb.", file=sys.stderr)
            continue
        for row in section(arguments.runs):
            print(row, flush=True)
            rows.append(row)
if arguments.plot and any("moves/s" in row.name for row in rows):
    from .plot import plot

    plot(rows, arguments.plot)
sys.exit(not all(row.met for row in rows))
