"""Looks for a hash seed under which a trace replays, when the process that made it had drawn its own."""

import json
import os
import subprocess
import time
from argparse import Namespace
from collections.abc import Sequence

from ..core.hashing import USERS_MODES
from ..core.process.restarting import VARIABLE, environment_with, restart
from ..trace.reader import Trace
from .kit import hash_seeds
from .kit.report import notify

#: Four strings have 24 orders, and this many tries miss a given one about once in 60 times.
MOST_TRIES = 96
MOST_SECONDS = 60.0
#: If so many tries all differ from the record in one way, then the program has changed, and no set is the cause.
ALIKE_TRIES = 12


def restart_if_another_hash_seed_fits(trace: Trace, arguments: Namespace) -> None:
    """It returns if there is none, or if the user has chosen the hash seed, as each of its tries has."""
    start = hash_seeds.start
    header = trace.header
    if start is None or start.environment.get(VARIABLE) or header.hash_seed is not None:
        return
    if header.mode not in USERS_MODES or not os.path.isfile(os.path.join(start.folder, trace.path)):
        return
    os.chdir(start.folder)  # the program may have run already, and changed these
    os.environ.clear()
    os.environ.update(start.environment)
    replay = ["trace", "replay", os.path.abspath(trace.path), f"--system={arguments.system}", "--json"]
    replay += [] if arguments.course is None else [f"--course={arguments.course}"]
    notify(f"The trace was made with no {VARIABLE}, which fixes the order of a set of strings. Trying some.")
    if (found := _first_that_fits([*start.python, *replay, "--", *arguments.theirs])) is not None:
        notify(f"It replays with {VARIABLE}={found}.")
        restart([*start.python, *start.words], found)


def _first_that_fits(replay: Sequence[str]) -> int | None:
    give_up = time.monotonic() + MOST_SECONDS
    differences = set()
    for hash_seed in range(MOST_TRIES):
        try:
            done = subprocess.run(
                replay,
                env=environment_with(hash_seed),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=give_up - time.monotonic(),
            )
            result = json.loads(done.stdout.splitlines()[-1])
        except (subprocess.TimeoutExpired, OSError, ValueError, IndexError):
            return None
        if "differs" not in result:
            return hash_seed
        differences.add(str(result))
        if hash_seed + 1 >= ALIKE_TRIES and len(differences) == 1:
            return None
    return None
