"""A process of ours in which to run a user's file."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

PACKAGE = Path(__file__).parents[2]

_running: set[subprocess.Popen[bytes]] = set()


@contextmanager
def run_module(
    module: str, arguments: Sequence[str], stdin: int = subprocess.DEVNULL
) -> Iterator[subprocess.Popen[bytes]]:
    """It prints nothing, and is ended with the block."""
    # -P: a student's own random.py must not stand in for Python's.
    command = [sys.executable, "-P", "-m", module, *arguments]
    paths = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    # With one hash seed, code that loops over a set gets the same result every time.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "PYTHONHASHSEED": "0"}
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdin=stdin, stdout=nowhere, stderr=nowhere) as process:
        try:
            _running.add(process)
            yield process
        finally:
            _running.discard(process)
            process.kill()


def end_children() -> None:
    """Those that any thread is waiting for."""
    for process in _running.copy():
        process.kill()
