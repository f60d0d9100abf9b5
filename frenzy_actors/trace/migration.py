"""Traces of 0.1.0 and 0.2.0 hold some facts only as text. This gives them the keys that later traces have.

Those releases are frozen, so their wording is a file format like any other. Nothing else reads our sentences.
"""

import re
from typing import Any

from ..core.record import Header, Line

_INJECTED = "ImposedCrash: the search called for a crash"
_CULPRIT = re.compile(r"stuck: (the laws)|(.+?) crashed\b")
_WAIT = re.compile(r"  (\S.*?) waits for ((?:.*, which (.+) holds|(.+?) to (?:answer .*|end)|.*))")


def is_old(header: Header) -> bool:
    return header.release in ("0.1.0", "0.2.0")


def wrote_null_for_floats(header: Header) -> bool:
    """Release 0.1.0 wrote null for a float that is not finite, and marked no such line as inexact."""
    return header.release == "0.1.0"


def migrate_line(line: Line) -> None:
    line.injected |= line.crashed == _INJECTED


def migrate_end(end: dict[str, Any]) -> None:
    if found := _CULPRIT.match(str(end.get("failure"))):
        end.setdefault("culprit", found[1] or found[2])
    details = end.get("details")
    matches = [_WAIT.fullmatch(str(each)) for each in details] if isinstance(details, list) else []
    if waits := [{"actor": each[1], "for": each[2], "on": each[3] or each[4]} for each in matches if each]:
        end.setdefault("waits", waits)
