"""The source of a handler, and which of its lines ran."""

import inspect
import os
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from linecache import getline
from textwrap import dedent
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from .origin import Origin, origin_of
from .stacks import Mark, site_at

_PLANTED = os.path.join("", "bugs", "")


class Source(NamedTuple):
    title: str
    #: The file's name, the number there of the first line, and the lines without their common indent.
    file: str
    first: int
    lines: Sequence[str]
    #: The numbers of the lines that ran, or of the one at which a thread stands.
    marked: Collection[int] = ()


@lru_cache(maxsize=512)
def _source_of(first: CodeType, last: CodeType, file: str, title: str, marked: frozenset[int]) -> Source | None:
    # During a search, a function that has not been called yet has its own code among the constants of a stub.
    codes = [last, *(each for each in last.co_consts if type(each) is CodeType and each.co_filename == file)]
    end = max((line or 0 for code in codes for _, line, _, _ in code.co_positions()), default=0)
    lines = [getline(file, number) for number in range(first.co_firstlineno, end + 1)]
    if not any(lines):
        return None
    return Source(title, os.path.basename(file), first.co_firstlineno, dedent("".join(lines)).splitlines(), marked)


def function_source(code: CodeType, marked: Collection[int] = ()) -> Source | None:
    return _source_of(code, code, code.co_filename, code.co_qualname, frozenset(marked))


def source_at(line: Mark | None) -> Source | None:
    """The function in which a thread stands."""
    site = site_at(line)
    return None if line is None or site is None else function_source(line[0], {site.line})


def class_source(kind: type) -> Source | None:
    """The methods of the nearest class that has any."""
    for owner in kind.__mro__:
        if owner.__module__.startswith("pykka."):
            break
        codes = [inspect.unwrap(each).__code__ for each in vars(owner).values() if isinstance(each, FunctionType)]
        codes = [each for each in codes if each.co_name not in ("__init__", "__annotate__")]
        if codes:
            file = codes[0].co_filename
            first, *_, last = sorted([each for each in codes if each.co_filename == file] * 2, key=_line)
            return _source_of(first, last, file, owner.__name__, frozenset())
    return None


def _line(code: CodeType) -> int:
    return code.co_firstlineno


class Footprints:
    """Follows one actor's methods through a step."""

    def __init__(self, actor: object) -> None:
        self._actor = actor
        self._lines: defaultdict[CodeType, set[int]] = defaultdict(set)

    @contextmanager
    def following(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(before)

    def source(self) -> Source | None:
        """The method that has a planted bug, or else the one in which the most lines ran."""
        ran = self._lines
        code = max(ran, key=lambda code: (_PLANTED in code.co_filename, len(ran[code])), default=None)
        return None if code is None else function_source(code, ran[code])

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        is_method = code.co_argcount and frame.f_locals.get(code.co_varnames[0]) is self._actor
        return self._on_line if is_method and origin_of(code.co_filename) is not Origin.TOOLKIT else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self._lines[frame.f_code].add(frame.f_lineno)
        return self._on_line
