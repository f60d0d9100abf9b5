"""What either engine records of a run. docs/formats.md describes it for users, and trace/ keeps it in files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Protocol

import msgspec

from .errors import BadInput
from .process.restarting import HASH_SEEDS

#: The sender of the first starts, and of each notice of a crash.
RUNTIME = "runtime"
#: The senders that stand for the outside world, in every trace.
OUTSIDE = frozenset({"view", "bot", "script", RUNTIME})

Count = Annotated[int, msgspec.Meta(ge=0)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class Header(msgspec.Struct, frozen=True, omit_defaults=True):
    format: str
    version: int
    release: str
    python: str
    game: str
    mode: str
    seed: int
    options: dict[str, Any]
    bug: str | None = None
    #: The PYTHONHASHSEED under which a user's program ran, if there was one.
    hash_seed: Annotated[int, msgspec.Meta(ge=0, lt=HASH_SEEDS)] | None = None
    #: The seed of the search that found this run, and drew its `seed`.
    search_seed: int | None = None


class Line(msgspec.Struct, gc=False, rename={"sender": "from"}):
    """A recorded delivery. Its body and events are plain JSON, so any trace reads without its game."""

    n: Count
    t: Seconds
    queued: Seconds
    dur: Seconds
    sender: str
    to: str
    type: str
    cause: Count | None
    sent: Count = 0
    events: list[dict[str, Any]] = []
    body: dict[str, Any] | None = None
    due: float | None = None
    dropped: bool = False
    crashed: str | None = None
    injected: bool = False
    fault: str | None = None
    inexact: bool = False
    #: Its handler had not returned when the line was written.
    unfinished: bool = False
    # The rest are only in plain traces.
    kind: str | None = None
    site: str | None = None
    blocked: Seconds = 0.0
    raised: bool = False

    @property
    def never_returned(self) -> bool:
        """Such a line is `dropped` too, since it had no effect. In a plain trace, a later line may tell of a return."""
        return self.unfinished and self.kind is None


class Fate(Protocol):
    """What a program makes of one actor's end. It is shown each line of a run, with the events as its own objects."""

    def see(self, line: Line, events: Sequence[object]) -> None: ...

    def tell(self) -> list[str]:
        """Sentences that lack their subject, such as `was eaten by enemy-2`."""


class Recording(Protocol):
    """A recorded run. Each iteration reads it afresh."""

    path: Path
    header: Header
    #: The summary that a finished run ends with, known once an iteration has reached it.
    end: dict[str, Any] | None

    def __iter__(self) -> Iterator[Line]: ...

    def damaged(self, cause: str) -> BadInput:
        """The error for the line that was read last."""
