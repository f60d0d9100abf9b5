"""A library that lacks a private name of which we make use is reported in one line."""

import re
import sys
from importlib.metadata import version

import pytest

from tests.commands import ROOT, in_process_of_its_own

THREADS = ("explore", f"{ROOT / 'examples' / 'stop_race.py'}:main", "--runs", "1", "--jobs", "1")
RECORDING = ("run", str(ROOT / "examples" / "plain_frenzy.py"))
ACTORS = ("explore", "examples.bank:system", "--runs", "1", "--jobs", "1")


def command_after(change, words):
    source = f"import sys\n{change}\nfrom frenzy_actors.cli.main import main\nsys.exit(main(sys.argv[1:]))"
    return in_process_of_its_own("-c", source, *words, command=[sys.executable])


def says_what_to_install(ran, library, name):
    installed = re.escape(f"{library} {version(library)}")
    return ran.status == 2 and re.fullmatch(rf".*{installed} has no \S*{name}, .*pip install {library}==\S+\n", ran.err)


@pytest.mark.parametrize("words", [THREADS, RECORDING, ACTORS], ids=["threads", "recording", "actors"])
@pytest.mark.parametrize(
    "name",
    ["_envelope.Envelope", "messages._ActorStop", "Actor._actor_loop_setup", "Actor._handle_failure"],
)
def test_a_name_that_pykka_lacks(name, words):
    ran = command_after(f"import pykka; del pykka.{name}", words)
    assert says_what_to_install(ran, "pykka", name), ran.err


def test_a_field_that_pykka_no_longer_sets():
    ran = command_after("import pykka; pykka.ThreadingFuture.__init__ = lambda self: None", THREADS)
    assert says_what_to_install(ran, "pykka", "ThreadingFuture._condition"), ran.err


@pytest.mark.parametrize("name", ["_time_machine.original_time_ns", "time_machine.Traveller.time_ns"])
def test_a_name_that_time_machine_lacks(name):
    ran = command_after(f"import time_machine, _time_machine; del {name}", THREADS)
    assert says_what_to_install(ran, "time-machine", name.partition(".")[2]), ran.err


def test_a_search_of_threads_does_not_load_pytest_and_leaves_it_to_be_imported():
    search = "import sys, frenzy_actors; frenzy_actors.explore(lambda: None, runs=1)"
    ran = in_process_of_its_own(
        "-c", f"{search}; print('pytest' in sys.modules); import pytest", command=[sys.executable]
    )
    assert (ran.status, ran.out) == (0, "False\n"), ran.err
