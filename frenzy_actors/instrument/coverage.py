"""What the runs of a search have watched, and so what its verdict must say was taken for granted."""

import os
from types import FunctionType, ModuleType
from typing import Any

from ..core.errors import printable
from ..core.origin import Origin, origin_of_module
from ..core.stacks import short_path
from .races.findings import Findings
from .rewrite.swapping import Swap

MOST_NAMED = 6


def packages_used(names: dict[str, Any]) -> set[str]:
    """The installed packages that a module has imported something from."""
    used = set()
    for value in list(names.values()):
        if issubclass(type(value), ModuleType | FunctionType | type):
            name = getattr(value, "__name__" if issubclass(type(value), ModuleType) else "__module__", None)
            if type(name) is str and origin_of_module(name) is Origin.INSTALLED:
                used.add(name.partition(".")[0])
    return used - {"pytest"}  # which nobody expects to be watched


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return printable(", ".join(names[:MOST_NAMED]) + more)


class Coverage:
    """What the runs of a search have watched, and what they have not."""

    def __init__(self) -> None:
        #: For each watched module that a run used, the installed packages that it uses.
        self._packages_used: dict[str, set[str]] = {}
        #: The accesses that raced in one run, and that no later run has made.
        self._unrepeated: dict[str, str] = {}
        self.has_runs = False

    def add(self, findings: Findings) -> None:
        self.has_runs = True
        for names in findings.modules:
            if (name := str(names.get("__name__"))) not in self._packages_used:
                self._packages_used[name] = packages_used(names)
        self._unrepeated = {
            site: race for site, race in (self._unrepeated | findings.new_races).items() if site not in findings.stepped
        }

    def incomplete_reason(self) -> str | None:
        """A race that no order had again, as on a singleton that the first run has made for good."""
        for race in self._unrepeated.values():
            return f"threads raced on {race} in an early run only, so that state outlasts a run and must be reset"
        return None

    def assumptions(self, swap: Swap) -> list[str]:
        watched = " and ".join(filter(None, ("your own code", _some(list(swap.packages)))))
        others = sorted(set().union(*self._packages_used.values()).difference(swap.packages))
        said = [
            f"Threads share data only through messages, futures, locks, events, queues and the state of {watched}. "
            "Each run starts afresh.",
            "No race is in what was not watched: the standard library, C code, code with no source file, class bodies, "
            "objects deep inside one that is read whole, and "
            + (f"the installed {_some(others)} (--watch adds a package)." if others else "other installed packages."),
        ]
        if swap.unreadable:
            files = _some(sorted(map(short_path, swap.unreadable), key=lambda path: (os.path.isabs(path), path)))
            said.append(f"No race is in {files}: not watched, since the source is missing or is not what was loaded.")
        return said
