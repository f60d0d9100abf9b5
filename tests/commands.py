"""Running the command as its users do."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLES = Path(__file__).parent / "samples"
COMMAND = [sys.executable, "-m", "frenzy_actors"]
#: A wait this long is a hang, and not a busy machine. It is less than the limit for a whole test, in setup.cfg.
HANG_SECONDS = 600

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc or /dev/full")


def slow_except(cases, *quick):
    """Parameters for a long test, of which only those at these places run without --slow."""
    return [
        pytest.param(*case if type(case) is tuple else [case], marks=[] if place in quick else [pytest.mark.slow])
        for place, case in enumerate(cases)
    ]


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refused(self, *words):
        """Assert that the input was refused in one line that has these words."""
        assert (self.status, self.out) == (2, ""), self.err
        assert len(self.err.splitlines()) == 1, self.err
        for word in words:
            assert word in self.err


def environment(**more):
    return {**os.environ, "PYTHONPATH": str(ROOT), **more}


@contextmanager
def started(*words, command=COMMAND, **more):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*command, *map(str, words)], env=environment(**more), text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def ended(process, typed=None):
    out, err = process.communicate(typed, timeout=HANG_SECONDS)
    return Ran(process.returncode, out, err)


def in_process_of_its_own(*words, typed=None, **more):
    with started(*words, **more) as process:
        return ended(process, typed)


def eventually(condition):
    give_up = time.monotonic() + HANG_SECONDS
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.01)
    return value


def written(name, text):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def lines_of(path):
    """The whole lines of a trace that may still be growing, with its header and its end."""
    text = Path(path).read_text() if Path(path).exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def events_in(path, name=None):
    events = (event for line in lines_of(path) for event in line.get("events", ()))
    return [event for event in events if name in (None, event["event"])]


SAVED_AS = {
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian, no mark": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines around": lambda text: f"\n \n{text}\n\t\n".encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "other case": lambda text: text.swapcase().encode(),
}
