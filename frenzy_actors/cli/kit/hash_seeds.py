"""Gives a user's program the hash seed that goes with its seed or its trace, so that its sets keep one order.

That takes a new start of Python, so it is settled from the bare words, before any command is loaded. Whatever is wrong
with them is left for the command to say.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from ...core.errors import BadInput
from ...core.process.restarting import HASH_SEED, HASH_SEEDS, VARIABLE, python_for, restart
from .words import draw_seed, is_target, split_arguments

if TYPE_CHECKING:
    from ...core.record import Header


class Start(NamedTuple):
    """How this process was started."""

    python: Sequence[str]
    words: Sequence[str]
    folder: str
    environment: Mapping[str, str]


#: Known only if the process is a `frenzy trace` that can be started again, and no program that has called `main`.
start: Start | None = None


def settle_hash_seed(words: Sequence[str]) -> None:
    """It returns only if this process will do."""
    global start
    ours = split_arguments(words)[0]
    python = python_for(words)
    if python is None or not ours or "-h" in ours or "--help" in ours:
        return
    if ours[0] == "trace" and _value(ours, "--system") is not None:
        _take_from_trace([*python, *words], ours[2:])
        with suppress(OSError):  # the folder is gone
            start = Start(python, words, os.getcwd(), dict(os.environ))
    elif ours[0] == "run" or (ours[0] == "explore" and any(map(is_target, ours))):
        recorded = _value(ours, "--from")
        header = None if recorded is None else _take_from_trace([*python, *words], [recorded])
        if not os.environ.get(VARIABLE):
            _take_from_seed(python, words, None if header is None else header.seed)
    elif ours[0] == "thread-safe" and not os.environ.get(VARIABLE):
        _take_from_seed(python, words, 0)


def _take_from_trace(command: Sequence[str], files: Sequence[str]) -> "Header | None":
    from pathlib import Path

    from ...trace.reader import Trace

    for file in filter(os.path.isfile, files):  # and no pipe, which can be read only once
        with suppress(BadInput):
            header = Trace(Path(file)).header
            if header.hash_seed is not None and header.hash_seed != HASH_SEED:
                restart(command, header.hash_seed)
            return header
    return None


def _take_from_seed(python: Sequence[str], words: Sequence[str], recorded_seed: int | None) -> None:
    ours = split_arguments(words)[0]
    given = _value(ours, "--seed")
    if given is not None:
        if re.fullmatch(r"-?[0-9]{1,20}", given):
            restart([*python, *words], int(given) % HASH_SEEDS)
    elif recorded_seed is not None:
        restart([*python, *words], recorded_seed % HASH_SEEDS)
    elif _value(ours, "--from") is None:
        seed = draw_seed()
        restart([*python, words[0], f"--seed={seed}", *words[1:]], seed)


def _value(words: Sequence[str], option: str) -> str | None:
    """The last that is given, as for argparse."""
    value = None
    for word, following in pairwise([*words, ""]):
        name, equals, rest = word.partition("=")
        if name == option:
            value = rest if equals else following
    return value
