"""From the words of a command to the bots that play."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ..core.errors import BadInput, printable, quoted
from ..core.folders import python_files
from ..games.frenzy.own.loading import Reference
from ..games.kit.textfile import read_text
from .bout import Code, list_bots

BUILTIN = "builtin"


@dataclass(frozen=True)
class Entrant:
    #: As a command would name it.
    name: str
    code: Code | None = None
    #: Why it cannot play at all.
    fault: str | None = None


def read_code(reference: Reference) -> Code:
    return Code(str(reference.file), read_text(reference.file), reference.name)


def find_entrants(words: Sequence[str], executor: Executor) -> list[Entrant]:
    """A folder or a file stands for every bot in it. Only a word that names nothing is an error."""
    named = [entrant for word in words for entrant in _named_by(word)]
    listings = {each: executor.submit(list_bots, each.code) for each in named if each.code and each.code.name is None}
    found: dict[str, Entrant] = {}
    for each in named:
        entrants = [each]
        if each.code is not None and each in listings:
            listing = listings[each].result()
            entrants = [Entrant(f"{each.name}:{bot}", replace(each.code, name=bot)) for bot in listing.bots]
            # In a class's folder, a file with no bot is more likely an answer gone wrong than a helper.
            no_bot = f"{each.name}: it has no class that derives from Bot with a step"
            entrants = entrants or [Entrant(each.name, fault=listing.fault or no_bot)]
        found |= {entrant.name: entrant for entrant in entrants}
    return list(found.values())


def _named_by(word: str) -> list[Entrant]:
    if word == BUILTIN:
        return [Entrant(BUILTIN)]
    if os.path.isdir(word):
        return [_from_file(Reference(file)) for file in python_files([Path(word)])]
    if ".py" not in word.lower():
        raise BadInput(f"a bot is named as FILE.py:Class, FILE.py, a folder or {BUILTIN}, not {quoted(word, 200)}")
    reference = Reference.of(word)
    python_files([reference.file])
    return [_from_file(reference)]


def _from_file(reference: Reference) -> Entrant:
    name = printable(str(reference))
    try:
        if not reference.file.is_file() or name != str(reference):  # a pipe would never be read to its end
            raise BadInput(f"{name}: it is no ordinary file, or its name cannot be printed")
        return Entrant(name, read_code(reference))
    except BadInput as error:
        return Entrant(name, fault=printable(str(error)))
