"""Runs pytest in a process of its own, where its entry point loads the plugin."""

import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent

import pytest

from tests.commands import HANG_SECONDS, environment

#: Where the package is on the path but not installed, pytest must be told of the plugin.
LOAD = [] if "frenzy" in entry_points(group="pytest11").names else ["-p", "frenzy_actors.pytest_plugin"]

OPENING = """\
import os, queue, threading, time
import pytest

def ran():
    with open(os.path.join(os.path.dirname(__file__), "ran.txt"), "a") as notes:
        print(os.environ["PYTEST_CURRENT_TEST"].split("::")[-1].split()[0], file=notes)

def together(*jobs):
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

def count_to_two():
    lock, total = threading.Lock(), [0]
    def add():
        with lock:
            seen = total[0]
        with lock:
            total[0] = seen + 1
    together(add, add)
    return total[0]
"""


def pytest_says(*words, folder=None, **more):
    command = [sys.executable, "-m", "pytest", "-q", "-rA", *LOAD * ("PYTEST_PLUGINS" not in more), *words]
    done = subprocess.run(
        command, capture_output=True, text=True, env=environment(**more), timeout=HANG_SECONDS, cwd=folder
    )
    return done.stdout + done.stderr


def outcomes(output):
    return sorted((name, word) for word, name in re.findall(r"^([A-Z]+) test_\w+.py::(?:\w+::)?(\S+)", output, re.M))


@dataclass
class Session:
    output: str
    #: How often each test called `ran`.
    runs: Counter

    def outcome(self, test):
        return " ".join(word for name, word in outcomes(self.output) if name == test)

    @property
    def summary(self):
        return self.output.partition("= frenzy =")[2].partition("short test summary")[0]

    def said_of(self, test):
        """What the summary says of a test."""
        return "\n".join(re.findall(rf"::{re.escape(test)}:? (.*)", self.summary))

    def failure(self, test):
        return re.search(rf"^_+ (?:ERROR at \w+ of )?{test} _+$(.*?)^(___|===)", self.output, re.M | re.S)[1]


def session_of(folder, source, *words, files=(), **more):
    """Run a file of tests, which gets the names in `OPENING`."""
    for name, text in {"pytest.ini": "[pytest]", **dict(files)}.items():
        Path(folder, name).write_text(dedent(text))
    Path(folder, "test_it.py").write_text(OPENING + dedent(source))
    notes = Path(folder, "ran.txt")
    notes.write_text("")
    output = pytest_says(*words, folder=folder, **more)
    return Session(output, Counter(notes.read_text().split()))


def installed(folder, *packages):
    """In a folder of their own, where they change no other test. Its name decides whether they are watched."""
    if find_spec("pip") is None:
        pytest.skip("needs pip")
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", folder, *packages], check=True)
    return os.pathsep.join([str(Path(folder).resolve()), str(Path(__file__).parents[2])])
