"""The `frenzy` command: picks a subcommand, and turns errors into exit statuses."""

import errno
import importlib
import io
import os
import sys
from collections.abc import Sequence

from ..runtime.errors import BadInput
from .report import BAD_INPUT, FINISHED, notify

#: Each command's module and function. Only the one in use is loaded.
COMMANDS = {
    "menu": ("games", "menu"),
    "color-wars": ("games", "color_wars"),
    "cats-vs-mice": ("games", "cats_vs_mice"),
    "stress": ("stress", "stress"),
    "trace": ("trace", "trace"),
    "explore": ("explore", "explore"),
}
INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # it was closed, or there is no console
            setattr(sys, stream, open(os.devnull, "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(words)
        sys.stdout.flush()
    except BadInput as error:
        notify(f"frenzy: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:  # as when piped to head, which has read all that it wants
            return FINISHED
        notify(f"frenzy: cannot write the output: {error.strerror}")
        return BAD_INPUT
    return status


def _dispatch(words: Sequence[str]) -> int:
    if words and words[0] in COMMANDS:
        module, function = COMMANDS[words[0]]
        status: int = getattr(importlib.import_module(f".{module}", __package__), function)(words[1:])
        return status
    from .games import frenzy

    return frenzy(words, COMMANDS)
