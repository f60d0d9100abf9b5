"""Finds a user's own program. Its name comes from the command line, never from a file."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from ..actors.searchable import Searchable
from ..actors.system import System, SystemProgram
from ..checker.program import recorded_program
from ..core.errors import BadInput, quoted
from ..games.catalogue import recorded_game
from ..lab.actor_scenario import LAB
from ..lab.recorded import recorded_on_actors, recorded_on_threads
from ..lab.thread_scenario import Recorded
from ..threads import Output, ThreadProgram, load_maker, load_target
from ..trace.format import PLAIN
from ..trace.reader import Trace

Answer = TypeVar("Answer")


def load_system(reference: str, arguments: Sequence[str] = ()) -> SystemProgram:
    system = load_target(reference, arguments)
    if not isinstance(system, System):
        raise BadInput(
            f"{quoted(reference, 200)} is a threaded or pykka program, and this trace needs a frenzy_actors.System"
        )
    return SystemProgram(system)


def game_of(
    trace: Trace, reference: str | None, bug: str | None, arguments: Sequence[str] = (), course: Path | None = None
) -> Searchable:
    if trace.header.mode == LAB:
        return recorded_on_actors(trace, reference, course)
    return recorded_game(trace, bug) if reference is None else load_system(reference, arguments).as_recorded(trace)


def needs_naming(trace: Trace) -> bool:
    """Whether its program can be found only through `--system`."""
    if (recorded := Recorded.of(trace.header)) is not None:
        return not recorded.is_puzzle
    return trace.header.mode in ("system", PLAIN) or bool(trace.header.options.get("own_file"))


def program_of(
    trace: Trace, reference: str | None, arguments: Sequence[str], output: Output, course: Path | None = None
) -> Searchable | ThreadProgram:
    """What a trace is a run of."""
    header = trace.header
    if reference is None and header.mode == LAB and header.options.get("own_file"):
        raise BadInput(f"{trace.path}: name the file that was checked: --system FILE")
    if header.mode != PLAIN:
        return game_of(trace, reference, header.bug, arguments, course)
    if (recorded := Recorded.of(header)) is not None:
        return recorded_on_threads(trace, recorded, reference, course)
    if reference is None:
        raise BadInput(f"{trace.path}: name the program that made this trace: --system file.py, or file.py:function")
    if "scenario" in header.options:
        return recorded_program(trace, load_maker(reference).value)
    program = load_target(reference, arguments, output)
    if not isinstance(program, ThreadProgram):
        raise BadInput(f"{trace.path}: this is a run of the plain program {quoted(header.game)}, not of a System")
    return program


def with_program(
    trace: Trace,
    reference: str | None,
    arguments: Sequence[str],
    output: Output,
    use: Callable[[Searchable | ThreadProgram], Answer],
    course: Path | None = None,
) -> Answer:
    """Call `use` with what a trace is a run of. A test needs its fixtures, and so exists only while pytest runs."""
    is_of_a_test = trace.header.mode == PLAIN and "::" in trace.header.game
    if reference is None and is_of_a_test:
        raise BadInput(f"{trace.path}: name the test that made this trace: --system {quoted(trace.header.game, 200)}")
    file, suffix, name = (reference or "").partition(".py:")
    if not (name.startswith(":") or (is_of_a_test and (suffix or file.endswith(".py")))):
        return use(program_of(trace, reference, arguments, output, course))
    if trace.header.mode != PLAIN:
        raise BadInput(f"{trace.path}: this is a run of {quoted(trace.header.game)}, not of a pytest test")
    if find_spec("pytest") is None:
        raise BadInput("a test is replayed by pytest, which is not installed")
    from ..pytest_support.hosting import with_test

    return with_test(
        f"{file}.py::{name.removeprefix(':')}" if name else file, trace.header.game, arguments, output, use
    )
