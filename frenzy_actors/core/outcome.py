"""How a run ended."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from .errors import printable
from .hashing import doubt_about
from .record import Header
from .release import RELEASE


class Violation(msgspec.Struct, frozen=True):
    """A broken law: its number or name, what went wrong, and the deliveries involved."""

    law: int | str
    text: str
    deliveries: tuple[int, ...]


@dataclass(frozen=True)
class Outcome:
    """How a run ended. `summary` is the JSON object that `--json` prints and a trace ends with."""

    summary: Mapping[str, Any]

    @property
    def seed(self) -> int:
        return int(self.summary["seed"])

    @property
    def digest(self) -> str:
        """A hash of the run's events in order, without their times."""
        return str(self.summary["digest"])

    @property
    def violations(self) -> list[Violation]:
        return msgspec.convert(self.summary["violations"], list[Violation])

    @property
    def failure(self) -> str | None:
        """What cut the run short, such as a crash."""
        failure: str | None = self.summary["failure"]
        return failure

    @property
    def ok(self) -> bool:
        return not self.summary["violations"] and self.failure is None


@dataclass
class ReplayDiffers(Exception):
    """The actors did not do what the trace says that they did."""

    #: The first delivery that differs, or None if only the final summary does.
    delivery: int | None
    recorded: str
    replayed: str
    release: str = RELEASE
    #: Why a set of strings may be the cause, if one may.
    doubt: str | None = None
    #: How many of a trace's steps were followed, if it is one of threads.
    followed: int = 0

    @staticmethod
    def of(header: Header, delivery: int | None, recorded: str, replayed: str) -> "ReplayDiffers":
        return ReplayDiffers(delivery, recorded, replayed, header.release, doubt_about(header))

    def __str__(self) -> str:
        place = "in the final summary" if self.delivery is None else f"at delivery {self.delivery}"
        text = f"The replay differs {place}.\n  recorded: {self.recorded}\n  replayed: {self.replayed}"
        if self.release != RELEASE:
            text += (
                f"\nRelease {printable(self.release)} recorded it, and this is {RELEASE}. Unless the actors have "
                "changed, a fault that was corrected in between changed this run, and that release replays it."
            )
        return text if self.doubt is None else f"{text}\n{self.doubt}"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C cut a run short, which still ended in good order."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
