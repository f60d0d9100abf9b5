"""Runs commands in processes of their own, and judges how they ended."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FRENZY = (sys.executable, "-m", "frenzy_actors")
TIMEOUT = 120
#: Each check begins in an empty folder with a copy of examples/, and raises if it fails.
CHECKS: dict[str, Callable[[], None]] = {}


class Skipped(Exception):
    """This machine lacks what the check needs."""


@dataclass(frozen=True)
class Ran:
    out: str
    err: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)


def check(function: Callable[[], None]) -> Callable[[], None]:
    CHECKS[function.__name__] = function
    return function


@contextmanager
def started(*words: object, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = str(words[0]) if options.get("shell") else [str(word) for word in words]
    with subprocess.Popen(command, **streams | options) as process:
        try:
            yield process
        finally:
            process.kill()


def ended(process: "subprocess.Popen[bytes]", status: int, *, traceback: bool = False) -> Ran:
    """Wait for a process, which must end with this status, and print a traceback only if that is allowed."""
    ran = Ran(*((output or b"").decode(errors="replace") for output in process.communicate(timeout=TIMEOUT)))
    said = f"{process.args!r} ended with status {process.returncode}:\n{ran.out[-2000:]}\n{ran.err[-2000:]}"
    assert process.returncode == status, f"expected status {status}, but {said}"
    assert traceback or "Traceback" not in ran.err, said
    return ran


def run(*words: object, status: int = 0, traceback: bool = False, **options: Any) -> Ran:
    with started(*words, **options) as process:
        return ended(process, status, traceback=traceback)


def frenzy(*words: object, status: int = 0, traceback: bool = False, **options: Any) -> Ran:
    return run(*FRENZY, *words, status=status, traceback=traceback, **options)


def paste(output: str, program: str, words: str, status: int = 0) -> Ran:
    """Give the system's shell the first such command that the output suggests."""
    hint = re.search(rf"{program} (.*{words}.*)", output)
    assert hint, output
    # cmd.exe looks for the program's name on PATH, as it would for `frenzy`.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    module = "frenzy_actors" if program == "frenzy" else program
    line = f"{Path(sys.executable).name} -m {module} {hint[1].strip()}"
    return run(line, shell=True, env={**os.environ, "PATH": path}, status=status, traceback=True)


def same(found: object, expected: object) -> None:
    assert found == expected, f"expected {expected!r}, and found {found!r}"


def holds(text: str, part: str) -> None:
    assert part in text, f"expected {part!r} in:\n{text[-2000:]}"


def wait_until(condition: Callable[[], object]) -> None:
    give_up = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.05)
