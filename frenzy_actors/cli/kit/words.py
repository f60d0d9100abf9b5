"""What can be told from a command's bare words. It is loaded before a restart, so it stays light."""

import os
from collections.abc import Sequence
from itertools import takewhile


def split_arguments(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Our own arguments, and those after `--`, which are for the user's program."""
    ours = list(takewhile(lambda word: word != "--", words))
    return ours, list(words[len(ours) + 1 :])


def is_target(word: str) -> bool:
    """Whether a word is meant as a target, and not as the name of a built-in game."""
    return ":" in word or word.lower().endswith(".py") or (os.sep in word and os.path.isfile(word))


def draw_seed() -> int:
    return int.from_bytes(os.urandom(8)) % 1_000_000
