"""Runs pytest in a process of its own, where its entry point loads the plugin."""

import re
import subprocess
import sys
from importlib.metadata import entry_points

from tests.commands import environment

#: Where the package is on the path but not installed, pytest must be told of the plugin.
LOAD = [] if "frenzy" in entry_points(group="pytest11").names else ["-p", "frenzy_actors.pytest_plugin"]


def pytest_says(*words):
    command = [sys.executable, "-m", "pytest", "-q", "-rA", "-p", "no:randomly", *LOAD, *words]
    done = subprocess.run(command, capture_output=True, text=True, env=environment(), timeout=100)
    return done.stdout + done.stderr


def outcomes(output):
    return sorted((name, word) for word, name in re.findall(r"^([A-Z]+) test_\w+.py::(?:\w+::)?(\S+)", output, re.M))
