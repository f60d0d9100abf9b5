"""Finds a user's own system. Its name comes from the command line, never from a file."""

import importlib
import os
import re
import sys

from ..games.catalogue import recorded_game
from ..runtime.errors import BadInput, quoted
from ..search.searchable import Searchable
from ..search.system import System, SystemProgram
from ..trace.reader import Trace


def load_system(reference: str) -> SystemProgram:
    if not re.fullmatch(r"\w+(\.\w+)*:\w+", reference):
        raise BadInput(f"a system is named as module:name, such as bank:system, not {quoted(reference)}")
    module, _, name = reference.partition(":")
    if os.getcwd() not in sys.path:  # as with python -m, which the installed command does not do
        sys.path.insert(0, os.getcwd())
    try:
        system = getattr(importlib.import_module(module), name, None)
    except Exception as error:
        raise BadInput(f"cannot import {module}: {type(error).__name__}: {error}") from None
    if not isinstance(system, System):
        raise BadInput(f"{module} has no frenzy_actors.System named {name}")
    return SystemProgram(system)


def game_of(trace: Trace, reference: str | None, bug: str | None) -> Searchable:
    return recorded_game(trace, bug) if reference is None else load_system(reference).must_have_made(trace)
