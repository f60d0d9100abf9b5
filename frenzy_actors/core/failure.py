"""Why a run failed, as a value. Code looks at its fields, and only people read its sentences."""

import zlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any, Protocol

from .errors import printable, recordable
from .stacks import SourceLocation

#: Of more waiting threads than this, a terminal only counts the rest.
MOST_TOLD = 12


class Kind(Enum):
    """Each has the word that stands for it in `failure.law`, and the form of its sentence."""

    #: An actor or a thread raised an exception.
    CRASH = "crash", "{actor} crashed{during}: {reason}"
    #: The run could not go on, through a misuse or an exception that no handler raised.
    FAULT = "crash", "{reason}"
    #: A handler or a law never returned, or messages went round for ever.
    STUCK = "stuck", "stuck: {reason}"
    #: Threads went on past the limit on steps.
    ENDLESS = "stuck", "Stuck: {reason}"
    #: A fair scheduler can repeat the failure's deliveries for ever.
    LIVELOCK = "livelock", "Livelock: {reason}"
    DEADLOCK = "deadlock", "Deadlock: {reason}"
    #: A lesson of the lab found one of its laws broken. The law's own name then stands in `failure.law`.
    LAW = "law", "{reason}"
    #: The program did something that the search cannot schedule, so there is no verdict on it.
    UNCONTROLLED = "uncontrolled", "Uncontrolled: {actor} {reason}"

    def __init__(self, law: str, form: str) -> None:
        self.law = law
        self.form = form


class Numbered(Protocol):
    """A delivery of either engine. It may get its number in the trace only after the failure."""

    n: int


@dataclass(frozen=True)
class Waiting:
    """A thread that had a part in a failure, and where it stood."""

    actor: str
    #: A noun phrase that fits "waits for ...". None if it was still going.
    waits_for: str | None
    #: Who was expected to end the wait.
    on: str | None = None
    site: SourceLocation | None = None
    remark: str | None = None

    def lines(self, names: Mapping[str, str]) -> list[str]:
        state = "is still going" if self.waits_for is None else f"waits for {self.waits_for}"
        return [
            f"  {names.get(self.actor, self.actor)} {state}",
            *_quoted([self.site]),
            *([f"  {self.remark}"] if self.remark else []),
        ]


@dataclass(frozen=True)
class RunFailure:
    kind: Kind
    reason: str
    _: KW_ONLY
    actor: str | None = None
    #: The name of the exception's type, and whether a search or a trace called for it.
    exception: str | None = None
    injected: bool = False
    #: For an `assert`, its test with the values that it found.
    assertion: str | None = None
    #: The name of the law that was broken.
    broken: str | None = None
    #: The message that a plain actor was handling.
    handling: str | None = None
    #: The user's part of the traceback, outermost first.
    sites: Sequence[SourceLocation | None] = ()
    waits: Sequence[Waiting] = ()
    #: Whether each of `waits` waits for the next, or for a message that was lost.
    is_cycle: bool = False
    deliveries: Sequence[Numbered] = ()
    advice: Sequence[str] = ()
    #: The user's own name for each thread that a trace calls otherwise.
    names: Mapping[str, str] = field(default_factory=dict)

    @property
    def law(self) -> str:
        return self.broken or self.kind.law

    @property
    def signature(self) -> Hashable:
        """Equal for two runs that fail alike."""
        if self.kind in (Kind.CRASH, Kind.FAULT):
            return self.actor, self.exception or self.reason
        return self.law, tuple(sorted(each.actor for each in self.waits)) if self.is_cycle else None

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two crashes of one type at one statement, whichever thread had them and wherever the line moves."""
        site = self.sites[-1] if self.sites else None
        if site is None:
            return str(self.exception)
        return f"{self.exception} in {site.function} {zlib.crc32(site.source.encode(errors='replace')):08x}"

    def __str__(self) -> str:
        during = "" if self.handling is None else f" in {self.handling}"
        actor = self.names.get(self.actor or "", self.actor)
        return recordable(self.kind.form.format(actor=actor, during=during, reason=self.reason))

    def lines(self) -> list[str]:
        """The sentence and then the details, fit for a terminal."""
        lines = [str(self), *(line for each in self.waits[:MOST_TOLD] for line in each.lines(self.names))]
        if len(self.waits) > MOST_TOLD:
            lines.append(f"  ... and {len(self.waits) - MOST_TOLD:,} more")
        lines += _quoted(self.sites)
        if self.assertion is not None:
            lines.append(f"    {self.assertion}")
        return [printable(line) for line in (*lines, *(f"  {each}" for each in self.advice))]

    def as_keys(self) -> dict[str, Any]:
        """What a summary holds of it besides the sentence, for the tools that read a trace."""
        waits = [{"actor": each.actor, "for": each.waits_for, "on": each.on} for each in self.waits]
        loop = {"loop": [self.deliveries[0].n, self.deliveries[-1].n]} if self.kind is Kind.LIVELOCK else {}
        names = {"names": dict(self.names)} if self.names else {}
        return {"culprit": self.actor} | loop | names | ({"waits": waits} if waits else {})


def _quoted(sites: Sequence[SourceLocation | None]) -> list[str]:
    return [f"    {site}, in {site.function}: {site.source}".removesuffix(": ") for site in sites if site is not None]
