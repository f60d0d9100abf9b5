"""Makes the project's virtual environment when it is missing or out of date, and runs Python in it."""

from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def prepare(extra: str = "") -> None:
    """Install the project, with an extra from setup.cfg, unless that has been done already."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Frenzy Actors needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    wanted = hashlib.sha256((ROOT / "setup.cfg").read_bytes() + os.fsencode(ROOT)).hexdigest()
    stamps = [HOME / f"installed-{name or 'base'}" for name in {"", extra}]
    if PYTHON.exists() and all(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        return
    print(f"Installing into {HOME}. This is needed only once.", file=sys.stderr)
    if not PYTHON.exists() or not any(stamp.exists() for stamp in HOME.glob("installed-*")):
        _step([sys.executable, "-m", "venv", str(HOME)], "Could not make a virtual environment")
    target = f".[{extra}]" if extra else "."
    # Not --quiet, which would hide part of the reason for a failure.
    install = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--no-input", "--editable", target]
    _step(install, "pip could not install Frenzy Actors")
    for stamp in stamps:
        stamp.write_text(wanted)


def become(*arguments: str, extra: str = "") -> NoReturn:
    """Go on as the environment's Python, with these arguments."""
    prepare(extra)
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the child gets Ctrl-C too, and ends in good order
    sys.exit(subprocess.call(command))


def _step(command: list[str], failure: str) -> None:
    """Run a command in silence. If it fails, show all that it said, and exit."""
    try:
        ran = subprocess.run(
            command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"{failure}: {error}. Delete {HOME}, and run this again.")
    if ran.returncode:
        said = ran.stdout.strip() or f"It ended with status {ran.returncode}, and gave no reason."
        sys.exit(f"{said}\n\n{failure}. The reason is above.")
