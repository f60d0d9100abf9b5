"""The section on the wait before a search gets going. Each figure is a ratio of CPU times."""

import compileall
import importlib.util
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import frenzy_actors

from .figures import Row, ratios

_RACE = """
import threading

class Counter:
    n = 0

    def add(self):
        self.n += 1

def main():
    counter = Counter()
    threads = [threading.Thread(target=counter.add) for _ in range(2)]
    for each in threads:
        each.start()
    for each in threads:
        each.join()
    assert counter.n == 2
"""
_TIMED = """
import time
began = time.process_time()
import race
{}
print(time.process_time() - began)
"""
_OURS = "import frenzy_actors; assert frenzy_actors.explore(race.main, trace='race.jsonl').failure.story"
_THEIRS = """import frontrun
assert frontrun.explore(race.Counter, [race.Counter.add] * 2, lambda counter: counter.n == 2).explanation"""
_OUR_COMMAND = ("-m", "frenzy_actors", "explore", "race.py:main", "--seed", "0", "--output", "race.jsonl")
#: frontrun must be started by its own command.
_THEIR_COMMAND = ("-m", "frontrun.cli", sys.executable, "-c", _TIMED.format(_THEIRS))

_FURTHER = """
import threading, time
import email.message, email.policy, email.parser, email.generator
from frenzy_actors import explore
from race import Counter

def main():
    counter, lock = Counter(), threading.Lock()

    def add():
        with lock:
            counter.add()

    threads = [threading.Thread(target=add) for _ in range(2)]
    for each in threads:
        each.start()
    for each in threads:
        each.join()

def seconds(searches, runs):
    began = time.process_time()
    for _ in range(searches):
        assert explore(main, runs=runs, watch=["email"]).runs == runs
    return (time.process_time() - began) / searches

import pytest  # a process of the size that a test suite has
seconds(2, 20)
short, long = seconds(40, 1), seconds(2, 201)
run = (long - short) / 200
print((short - run) / run)
"""

MODULES, CLASSES, METHODS = 100, 5, 10
_METHOD = """
    def step_{number}(self, key, amount=1, *, note=None):
        \"\"\"Add to an entry, and give those that are now over the limit.\"\"\"
        if key not in self.entries:
            self.entries[key] = 0
        try:
            self.entries[key] += amount * {number}
        except TypeError as error:
            raise ValueError(f"{{key}}: {{amount!r}} is not a number") from error
        if note is not None:
            self.notes.append((key, note.strip()))
        return [name for name, value in self.entries.items() if value > LIMIT]
"""
_CLASS = """
class Ledger{number}:
    def __init__(self):
        self.entries = {{}}
        self.notes = []
"""
#: It calls a tenth of the functions, and some in every file.
_LARGE = """
import importlib, pathlib, time
from frenzy_actors import explore
import race

def timed(work):
    began = time.process_time()
    work()
    return time.process_time() - began

def main():
    for module in modules:
        ledger = module.Ledger0()
        for number in range({called}):
            getattr(ledger, f"step_{{number}}")("key")

explore(race.main, runs=1, watch=False)
modules = [importlib.import_module(f"large.part{{number}}") for number in range({modules})]
first, second = (timed(lambda: explore(main, runs=1)) for _ in range(2))
texts = [pathlib.Path(each.__file__).read_text() for each in modules]
print((first - second) / timed(lambda: [compile(text, "", "exec") for text in texts]))
"""


def starting(runs: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "race.py").write_text(_RACE)
        yield from _first_searches(folder, runs)
        (folder / "further.py").write_text(_FURTHER)
        further = [float(_run(folder, "further.py")) for _ in range(runs)]
        yield Row("Setting up one more search with a watched package, in runs", further, at_most=12)
        _write_large_project(folder)
        for case in ("with no .pyc files", "with Python's .pyc files"):
            extra = [float(_run(folder, "-B", "large_search.py")) for _ in range(runs)]
            yield Row(f"The first search in a large project, {case}: extra time, in compilations", extra, at_most=3)
            compileall.compile_dir(folder / "large", quiet=2)


def _first_searches(folder: Path, runs: int) -> Iterator[Row]:
    if importlib.util.find_spec("frontrun") is None or sys.platform == "win32":
        print("The rows on a first search are left out: they need frontrun, and not Windows.", file=sys.stderr)
        return
    compileall.compile_dir(Path(frenzy_actors.__file__).parent, quiet=2)  # as pip does
    rounds = range(1 + 3 * runs)  # the first is not counted
    whole = [(_seconds(folder, *_OUR_COMMAND), _seconds(folder, *_THEIR_COMMAND)) for _ in rounds]
    inside = [(float(_run(folder, "-c", _TIMED.format(_OURS))), float(_run(folder, *_THEIR_COMMAND))) for _ in rounds]
    for name, pairs in (("the command, whole processes", whole), ("`explore()`, imports and all", inside)):
        ours, theirs = zip(*pairs[1:], strict=True)
        yield Row(f"A process's first search by {name}, against frontrun's", ratios(ours, theirs), at_most=1)


def _write_large_project(folder: Path) -> None:
    methods = "".join(_METHOD.format(number=number) for number in range(METHODS))
    text = "LIMIT = 100\n" + "".join(_CLASS.format(number=number) + methods for number in range(CLASSES))
    (folder / "large").mkdir()
    for number in range(MODULES):
        (folder / "large" / f"part{number}.py").write_text(text)
    (folder / "large_search.py").write_text(_LARGE.format(modules=MODULES, called=CLASSES * METHODS // 10))


def _seconds(folder: Path, *words: str) -> float:
    import resource

    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _run(folder, *words)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _run(folder: Path, *words: str) -> str:
    """The command exits with 1 when it has found the race, so only a process that prints nothing has failed."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONHASHSEED"}
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, cwd=folder, env=environment)
    if not done.stdout:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout
