"""What a check of a class found, and how much that is worth."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import printable
from ..search.verdict import counted


@dataclass(frozen=True)
class Unsafe:
    """The smallest scenario that failed."""

    #: `not linearizable`, `crash` or `deadlock`.
    law: str
    story: str
    #: The names of the calls that overlapped.
    methods: list[str]
    #: A pytest test that shows it, if its calls can be written out, and where it was recorded, if anywhere.
    test: str | None
    trace: Path | None


@dataclass(frozen=True, repr=False)
class ThreadSafety:
    """It is true if nothing failed, so that a test can assert it."""

    failures: list[Unsafe]
    scenarios: int
    runs: int
    #: The operations that ran beside another, and for each other one why it did not.
    checked: list[str]
    skipped: dict[str, str]
    #: The result in words.
    verdict: str

    @property
    def failure(self) -> Unsafe | None:
        return next(iter(self.failures), None)

    def __bool__(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        return f"<{self.verdict.splitlines()[0]}>"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def coverage(scenarios: int, runs: int, threads: str, checked: Sequence[str], gaps: Counter[str]) -> Iterator[str]:
    yield (
        f"{counted(scenarios, 'scenario')} ({counted(runs, 'run')}) had {threads} call {listed(checked)}, "
        "with a few small arguments. Other arguments and longer scenarios were not tried."
    )
    for gap, number in gaps.most_common(1):
        also = "" if len(gaps) == 1 else f"for {number:,} of those, "
        yield f"In {gaps.total():,} of them not every order was played: {also}{gap}."


def left_out(skipped: Mapping[str, str]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in skipped.items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        yield printable(f"Left out {listed(names)}: {reason}".rstrip(".") + ".")


def grid(names: Sequence[str], tried: Collection[frozenset[str]], failed: Collection[frozenset[str]]) -> Iterator[str]:
    """For each pair of operations, whether it failed."""
    width = max(map(len, names))
    yield f"{'':{width + 4}}" + "".join(f"{number:>4}" for number in range(1, len(names) + 1))
    for number, name in enumerate(names, 1):
        pairs = (frozenset((name, other)) for other in names[:number])
        cells = ("NO" if pair in failed else "ok" if pair in tried else "?" for pair in pairs)
        yield printable(f"{number:>3} {name:{width}}" + "".join(f"{each:>4}" for each in cells))
    yield "ok: no scenario with both failed. NO: one did. ?: they were not tried together."
