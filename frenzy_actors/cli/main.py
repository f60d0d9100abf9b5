"""The `frenzy` command: picks a subcommand, and turns errors into exit statuses."""

import atexit
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from ..core.errors import BadInput
from .kit.hash_seeds import settle_hash_seed
from .kit.no_pygame import NO_PYGAME, is_about_pygame
from .kit.report import BAD_INPUT, FINISHED, notify
from .kit.streams import guarded_streams

#: Each command's module and function. Only the one in use is loaded. The games add theirs in games.py.
COMMANDS = {
    "menu": ("games", "menu"),
    "watch": ("watch", "watch"),
    "arena": ("arena", "arena"),
    "lab": ("lab", "lab"),
    "stress": ("stress", "stress"),
    "run": ("run", "run"),
    "trace": ("trace", "trace"),
    "explore": ("explore", "explore"),
    "thread-safe": ("thread_safe", "thread_safe"),
}
INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    """With no `words` it is the process's own command, and may start the process again."""
    if words is not None:
        return _guarded(words)
    try:
        settle_hash_seed(sys.argv[1:])
    except KeyboardInterrupt:
        return INTERRUPTED
    # Python's last look for garbage, through every module, would take as long as a short search.
    atexit.register(gc.freeze)
    status = _guarded(sys.argv[1:])
    from ..core.process.watchdog import has_left_a_thread

    if has_left_a_thread():
        os._exit(status)
    return status


def _guarded(words: Sequence[str]) -> int:
    with guarded_streams() as output:
        status = _run(words)
        output.flush()
        if output.error is not None:
            notify(f"frenzy: cannot write the output: {output.error.strerror}")
            return max(status, BAD_INPUT)
        return status


def _run(words: Sequence[str]) -> int:
    try:
        return _dispatch(words)
    except SystemExit as leaving:
        if leaving.code:
            raise
        return FINISHED  # --help or --version, whose output may yet fail
    except BadInput as error:
        notify(f"frenzy: {error}")
    except ImportError as error:
        if not is_about_pygame(error):
            raise
        notify(f"frenzy: {NO_PYGAME}")
    except KeyboardInterrupt:
        return INTERRUPTED
    return BAD_INPUT


def _dispatch(words: Sequence[str]) -> int:
    if words and words[0] in COMMANDS:
        from ..core.process.tuning import no_collections

        module, function = COMMANDS[words[0]]
        with no_collections():
            command = getattr(importlib.import_module(f".{module}", __package__), function)
        status: int = command(words[1:])
        return status
    from .games import game

    return game(words, COMMANDS)
