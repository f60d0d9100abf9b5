"""How a run ended."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from ..actors.laws import Violation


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
