"""Finds a user's own program. Its name comes from the command line, never from a file."""

from collections.abc import Sequence

from ..actors.searchable import Searchable
from ..actors.system import System, SystemProgram
from ..core.errors import BadInput, quoted
from ..games.catalogue import recorded_game
from ..lab.exercise import LAB
from ..lab.exercises import recorded_exercise
from ..targets import load_target
from ..trace.reader import Trace


def load_system(reference: str, arguments: Sequence[str] = ()) -> SystemProgram:
    system = load_target(reference, arguments)
    if not isinstance(system, System):
        raise BadInput(
            f"{quoted(reference, 200)} is a plain pykka program, and this trace needs a frenzy_actors.System"
        )
    return SystemProgram(system)


def game_of(trace: Trace, reference: str | None, bug: str | None, arguments: Sequence[str] = ()) -> Searchable:
    if trace.header.mode == LAB:
        return recorded_exercise(trace, reference)
    return recorded_game(trace, bug) if reference is None else load_system(reference, arguments).must_have_made(trace)
