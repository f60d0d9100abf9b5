"""Argument parsing that fails with one clear line."""

import argparse
import math
import re
import sys
from collections.abc import Callable, Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any, NoReturn

from ...core.errors import BadInput, quoted
from ...core.process.shell import shell_words as shell_words
from .words import draw_seed as draw_seed
from .words import is_target as is_target
from .words import split_arguments as split_arguments

LARGEST_SEED = 2**63 - 1


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None = None, epilog: str | None = None) -> None:
        # No abbreviations: a flag added later would break the scripts that used one.
        super().__init__(
            prog,
            description=description,
            epilog=epilog,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message} (see {self.prog} --help)")

    def parse_known_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> tuple[Any, list[str]]:
        return super().parse_known_args(self._known_options_only(args), namespace)

    def parse_intermixed_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> Any:
        return super().parse_intermixed_args(self._known_options_only(args), namespace)

    def _known_options_only(self, args: Iterable[str] | None) -> list[str]:
        """Name an unknown option first. argparse would take its value for another argument, and blame that."""
        words = list(sys.argv[1:] if args is None else args)
        known = self._option_string_actions
        options = [word.partition("=")[0] for word in takewhile(lambda word: word != "--", words)]
        if {"-h", "--help"}.isdisjoint(options):
            for option in options:
                if re.fullmatch(r"(--|-[^\W\d])\S*", option) and option not in known:
                    from difflib import get_close_matches

                    close = get_close_matches(option.lower(), known, n=1, cutoff=0.75)
                    self.error(f"unknown option {quoted(option)}" + (f"; did you mean {close[0]}?" if close else ""))
        return words

    def add_seed(self) -> None:
        self.add_argument(
            "--seed",
            type=whole(-LARGEST_SEED, LARGEST_SEED),
            default=draw_seed(),
            metavar="S",
            help="all randomness; drawn and shown when absent",
        )

    def add_trace(self) -> None:
        self.add_argument("--trace", type=Path, metavar="FILE", help="record every delivery; gzip if FILE ends in .gz")

    def add_keep_values(self) -> None:
        self.flag("--keep-values", "write every value, though it may be a secret")

    def flag(self, name: str, help: str) -> None:
        self.add_argument(name, action="store_true", help=help)


def whole(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"-?[0-9]{1,20}", text) or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{quoted(text)} is not a whole number from {least:,} to {most:,}")
        return int(text)

    return parse


def number(least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            raise argparse.ArgumentTypeError(f"{quoted(text)} is not a number from {least:,} to {most:,}")
        return value

    return parse


seconds = number(0, 1_000_000)
