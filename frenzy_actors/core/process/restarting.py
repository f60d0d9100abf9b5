"""Starts this process again under another hash seed, which Python takes only as it starts.

It is imported before all else, so it must stay light.
"""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

VARIABLE = "PYTHONHASHSEED"
HASH_SEEDS = 2**32


def _hash_seed() -> int | None:
    text = os.environ.get(VARIABLE, "")
    is_valid = text.isascii() and text.isdigit() and int(text) < HASH_SEEDS
    return int(text) if is_valid and not sys.flags.ignore_environment else None


#: That of this process, or None if Python drew one. It is read before a program can change the environment.
HASH_SEED = _hash_seed()


def python_for(words: Sequence[str]) -> list[str] | None:
    """What comes before `words` in the command that started this process. None if it cannot be given again."""
    head = sys.orig_argv[: len(sys.orig_argv) - len(words)]
    is_the_command = len(head) > 1 and [*head, *words] == sys.orig_argv and sys.argv[0] not in ("", "-")
    is_debugged = "bdb" in sys.modules and sys.gettrace() is not None
    if not is_the_command or is_debugged or "pydevd" in sys.modules or sys.flags.ignore_environment:
        return None
    return [sys.executable, *head[1:]] if sys.executable else None


def environment_with(hash_seed: int) -> dict[str, str]:
    return {**os.environ, VARIABLE: str(hash_seed)}


def restart(command: Sequence[str], hash_seed: int) -> NoReturn:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    if sys.platform == "win32":  # whose exec would hand the prompt back at once, and lose the exit status
        from .standing_by import stand_by

        os._exit(stand_by(command, environment_with(hash_seed)))
    else:
        os.execve(command[0], list(command), environment_with(hash_seed))
