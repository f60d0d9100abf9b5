"""Reads a trace a line at a time, whole or cut off, plain or gzipped, finished or still growing."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from ..core.errors import BadInput, printable
from ..core.record import Header, Line
from ..core.story import Story
from .format import FORMAT, LONGEST_LINE, VERSION, End
from .migration import is_old, migrate_end, migrate_line
from .unpacking import read_chunks

_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class _Stamp(msgspec.Struct):
    format: str
    version: int


def is_trace(path: Path) -> bool:
    """Whether a file begins as a trace of any version does."""
    try:
        first = next(_split(path, read_chunks(path, None)), (0, b""))[1]
        return msgspec.json.decode(first, type=_Stamp).format == FORMAT
    except (BadInput, *_UNREADABLE):
        return False


class Trace:
    """A trace file. Each iteration reads it afresh, so memory stays flat however long it is."""

    def __init__(
        self, path: Path, notify: Callable[[str], None] = lambda text: None, *, data: bytes | None = None
    ) -> None:
        """With `data`, no file is read, and `path` only names the trace."""
        self.path = path
        self._data = data
        #: The summary that a finished run ends with, known once an iteration has reached it.
        self.end: dict[str, Any] | None = None
        self._story = msgspec.Raw()
        self._notify = notify
        self._noticed = False
        self._number = 1
        self.header = self._read_header(next(self._split(), (1, b""))[1])

    def __iter__(self) -> Iterator[Line]:
        return self.lines()

    def lines(self, while_waiting: Callable[[], None] | None = None) -> Iterator[Line]:
        """The deliveries. With `while_waiting`, wait for a running game to write more."""
        decode = msgspec.json.Decoder(Line).decode
        raws = self._split(while_waiting)
        next(raws, None)
        count = 0
        for number, raw in raws:
            self._number = number
            try:
                line = decode(raw)
            except _UNREADABLE as error:
                if self._read_end(raw):
                    if while_waiting is None and (extra := next(raws, None)):
                        self._number = extra[0]
                        raise self.damaged("it comes after the run's end") from None
                    return
                # The file stops in the middle of this line, though an editor may have added a newline since.
                if number < 0 or (_stops_short(raw) and next(raws, None) is None):
                    break
                raise self.damaged(str(error)) from None
            count += 1
            if line.n != count:
                raise self.damaged(f"it is delivery {line.n}, and {count} should come next")
            if line.cause is not None and not 0 < line.cause < count:
                raise self.damaged(f"its cause, {line.cause}, is not an earlier delivery")
            if line.crashed is not None and is_old(self.header):
                migrate_line(line)
            yield line
        if not self._noticed:
            self._noticed = True
            self._notify(f"{self.path}: the trace is cut off; read up to its last whole delivery, {count}")

    def story(self) -> Story:
        """What a search told of the run. It is empty for any other trace, and until an iteration has reached it."""
        try:
            return msgspec.json.decode(self._story, type=Story) if self._story else Story()
        except _UNREADABLE as error:
            raise self.damaged(f"its story: {error}") from None

    def damaged(self, cause: str) -> BadInput:
        """The error for the line that was read last."""
        return BadInput(f"{self.path}, line {abs(self._number)}: damaged line: {printable(cause)}")

    def _split(self, while_waiting: Callable[[], None] | None = None) -> Iterator[tuple[int, bytes]]:
        return _split(self.path, read_chunks(self.path, while_waiting) if self._data is None else [self._data])

    def _read_end(self, raw: bytes) -> bool:
        try:
            last = msgspec.json.decode(raw, type=End)
        except _UNREADABLE:
            return False
        self.end = last.end
        self._story = last.story
        if is_old(self.header):
            migrate_end(self.end)
        return True

    def _read_header(self, raw: bytes) -> Header:
        place = f"{self.path}, line 1"
        try:
            stamp = msgspec.json.decode(raw, type=_Stamp)
        except _UNREADABLE:
            stamp = None
        if stamp is None or stamp.format != FORMAT:
            cause = "it does not begin with a whole trace header" if raw else "it is empty"
            raise BadInput(f"{place}: not a Frenzy trace: {cause}")
        if stamp.version > VERSION:
            raise BadInput(
                f"{place}: the trace has format version {stamp.version}, newer than the version "
                f"{VERSION} that this release reads. Upgrade Frenzy Actors"
            )
        try:
            return msgspec.json.decode(raw, type=Header)
        except _UNREADABLE as error:
            raise self.damaged(str(error)) from None


def _split(path: Path, chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, with their numbers; negative for a last line with no newline."""
    number = 0
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n") if b"\n" in chunk else [rest + chunk]
        yield from [(at, raw) for at, raw in enumerate(whole, number + 1) if raw.strip()]
        number += len(whole)
        if len(rest) > LONGEST_LINE:
            raise BadInput(f"{path}, line {number + 1}: the line is longer than {LONGEST_LINE >> 20} MB")
    if rest.strip():
        yield -(number + 1), rest


def _stops_short(raw: bytes) -> bool:
    """Whether a line is sound JSON as far as it goes, and only lacks its end."""
    for digit in (b"", b"0"):  # a number that stops at its sign or its point is malformed, until a digit follows
        try:
            msgspec.json.decode(raw.rstrip() + digit, type=msgspec.Raw)
        except _UNREADABLE as error:
            if "truncated" in str(error):
                return True
    return False
