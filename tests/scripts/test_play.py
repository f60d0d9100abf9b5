import shutil
import sys
from pathlib import Path

from tests.commands import ROOT, in_process_of_its_own, posix_only


def play_in_a_copy(python):
    """Runs scripts/play.py where the environment is out of date, and its Python is this shell script."""
    shutil.copytree(ROOT / "scripts", "scripts")
    shutil.copy(ROOT / "setup.cfg", ".")
    Path(".venv/bin").mkdir(parents=True)
    Path(".venv/installed-base").write_text("earlier")
    Path(".venv/bin/python").write_text(f"#!/bin/sh\n{python}")
    Path(".venv/bin/python").chmod(0o755)
    return in_process_of_its_own("15", command=[sys.executable, "scripts/play.py"])


@posix_only
def test_a_failed_install_shows_all_that_pip_said_and_guesses_no_cause():
    ran = play_in_a_copy("echo 'The conflict is caused by: a'; echo 'ERROR: No space left' >&2; exit 1")
    assert (ran.status, ran.out) == (1, "")
    assert "The conflict is caused by: a\nERROR: No space left\n" in ran.err
    assert "network" not in ran.err
    assert Path(".venv/installed-base").read_text() == "earlier"


@posix_only
def test_an_install_that_works_is_quiet_and_the_game_begins():
    ran = play_in_a_copy('if [ "$2" = pip ]; then echo Collecting; else echo "$@"; fi')
    assert (ran.status, ran.out, "Collecting" in ran.err) == (0, "-m frenzy_actors 15\n", False)
