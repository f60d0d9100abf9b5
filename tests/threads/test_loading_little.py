"""A first search loads no large module that it does not need."""

import subprocess
import sys

SEARCH = "import sys, frenzy_actors\nfrenzy_actors.explore(lambda: None, runs=1)\n"


def printed_by(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout


def test_a_search_loads_no_test_runner():
    assert {"pytest", "secrets"}.isdisjoint(printed_by(SEARCH + "print(*sys.modules)").split())


def test_the_command_loads_little_before_it_starts_again():
    loaded = printed_by("import sys, frenzy_actors.cli.main; print(*sys.modules)").split()
    assert {"argparse", "secrets", "ctypes", "pykka"}.isdisjoint(loaded)
