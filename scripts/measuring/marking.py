"""How long `lab check` takes over each right answer that the tests know, in processor time."""

import os
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from environment import ROOT

from .figures import Row


def _seconds(name: str, text: str) -> float:
    Path("answer.py").write_text(text)
    before = os.times()
    command = [sys.executable, "-m", "frenzy_actors", "lab", "check", name, "answer.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"A right answer to {name} did not pass:\n{done.stdout}{done.stderr}")
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def marking(runs: int) -> Iterator[Row]:
    """Each answer is marked once, since they are dozens."""
    sys.path.append(str(ROOT))
    fixes, thread_fixes = (import_module(f"tests.lab.{each}") for each in ("fixes", "thread_fixes"))

    seconds = {
        f"{name}, {style}": _seconds(name, fixes.program(name, fix))
        for table in (fixes.RIGHT, thread_fixes.RIGHT, thread_fixes.RIGHT_WITH_POOLS)
        for name, styles in table.items()
        for style, fix in (styles.items() if isinstance(styles, dict) else enumerate(styles))
    }
    yield Row(f"Seconds to mark a right answer, of {len(seconds)}", [*seconds.values()])
    yield Row(f"The slowest: {max(seconds, key=seconds.__getitem__)}", [max(seconds.values())], at_most=15)
