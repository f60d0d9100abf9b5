"""Runs the toolkit's tests on other versions of Python and of the libraries. Arguments name the ones to try.

The tools for threads patch the internals of Python, pykka and pytest, which differ by version. Pythons come from
conda-forge, through micromamba, and each environment is kept under .venv.
"""

import configparser
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from environment import HOME, ROOT

TOOLKIT = [
    "tests/core",
    "tests/actors",
    "tests/threads",
    "tests/tasks",
    "tests/instrument",
    "tests/search",
    "tests/checker",
    "tests/pytest_support",
]
SHORT = ["tests/core", "tests/trace", "tests/released", "tests/cli", "tests/threads/test_clocks.py"]
SHORT_AND_SLOW = ["tests/pytest_support/test_suite.py", "tests/pytest_support/test_marker.py"]
FOR_TESTS = ["freezegun", "hypothesis", "pytest-timeout", "pytest-xdist"]
OLDEST_PYTEST = "pytest==8.2.0"


def newest() -> None:
    python = _from_conda_forge("newest", "python=3.15")
    _pip(python, "--upgrade", "--editable", ".", "pytest", *FOR_TESTS)
    _test(python, "--slow", *TOOLKIT)


def free_threaded() -> None:
    """It is installed by the README's own commands."""
    python = _from_conda_forge("free-threaded", "python-freethreading=3.14")
    for words in without_the_window():
        _pip(python, *words)
    _pip(python, "--upgrade", "pytest", *FOR_TESTS)
    _test(python, "--slow", *TOOLKIT)


def lowest() -> None:
    python = HOME / "lowest" / "bin" / "python"
    if not python.exists():
        _run(sys.executable, "-m", "venv", python.parent.parent)
    pins = [each.partition(",")[0].replace(">=", "==") for each in requirements()]
    _pip(python, "--editable", ".", *pins, OLDEST_PYTEST, *FOR_TESTS)
    _test(python, *SHORT)
    _test(python, "--slow", *SHORT_AND_SLOW)


def requirements() -> list[str]:
    settings = configparser.ConfigParser()
    settings.read(ROOT / "setup.cfg")
    return settings["options"]["install_requires"].split()


def without_the_window() -> list[list[str]]:
    """The arguments of each `pip install` in that section of the README."""
    section = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Without the window")[2].partition("\n#")[0]
    return [shlex.split(each) for each in re.findall(r"^pip install (.*)", section, re.MULTILINE)]


def _from_conda_forge(name: str, package: str) -> Path:
    python = HOME / name / "bin" / "python"
    if not python.exists():
        _run("micromamba", "create", "-q", "-y", "-p", HOME / name, "-c", "conda-forge", package, "pip")
    return python


def _pip(python: Path, *words: str) -> None:
    _run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *words)


def _test(python: Path, *words: str) -> None:
    _run(python, "-m", "pytest", "-q", "-n", "3", *words)


def _run(*command: object) -> None:
    subprocess.run([str(word) for word in command], cwd=ROOT, check=True)


def main(names: Sequence[str]) -> None:
    trials = {"newest": newest, "free-threaded": free_threaded, "lowest": lowest}
    if unknown := set(names) - trials.keys():
        sys.exit(f"There is no {min(unknown)}. Name any of: {', '.join(trials)}.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # as in check.py
    failed = []
    for name in names or trials:
        print(f"== {name}", flush=True)
        try:
            trials[name]()
        except subprocess.CalledProcessError:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
