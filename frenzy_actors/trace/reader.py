"""Reads a trace a line at a time, whole or cut off, plain or gzipped, finished or still growing."""

import codecs
import io
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from ..runtime.errors import BadInput, printable
from .format import FORMAT, LONGEST_LINE, VERSION, End, Header, Line

CHUNK = 1 << 16
FOLLOW_SECONDS = 0.1
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class _Stamp(msgspec.Struct):
    format: str
    version: int


def is_trace(path: Path) -> bool:
    """Whether a file begins as a trace of any version does."""
    try:
        first = next(_split(path, _chunks(path, None)), (0, b""))[1]
        return msgspec.json.decode(first, type=_Stamp).format == FORMAT
    except (BadInput, *_UNREADABLE):
        return False


class Trace:
    """A trace file. Each iteration reads it afresh, so memory stays flat however long it is."""

    def __init__(self, path: Path, notify: Callable[[str], None] = lambda text: None) -> None:
        self.path = path
        #: The summary that a finished run ends with, known once an iteration has reached it.
        self.end: dict[str, Any] | None = None
        self._notify = notify
        self._noticed = False
        self._number = 1
        self.header = self._read_header(next(_split(path, _chunks(path, None)), (1, b""))[1])

    def __iter__(self) -> Iterator[Line]:
        return self.lines()

    def lines(self, while_waiting: Callable[[], None] | None = None) -> Iterator[Line]:
        """The deliveries. With `while_waiting`, wait for a running game to write more."""
        decode = msgspec.json.Decoder(Line).decode
        raws = _split(self.path, _chunks(self.path, while_waiting))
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
                if number < 0:  # the file stops in the middle of this line
                    break
                raise self.damaged(str(error)) from None
            count += 1
            if line.n != count:
                raise self.damaged(f"it is delivery {line.n}, and {count} should come next")
            if line.cause is not None and not 0 < line.cause < count:
                raise self.damaged(f"its cause, {line.cause}, is not an earlier delivery")
            yield line
        if not self._noticed:
            self._noticed = True
            self._notify(f"{self.path}: the trace is cut off; read up to its last whole delivery, {count}")

    def damaged(self, cause: str) -> BadInput:
        """The error for the line that was read last."""
        return BadInput(f"{self.path}, line {abs(self._number)}: damaged line: {printable(cause)}")

    def _read_end(self, raw: bytes) -> bool:
        try:
            self.end = msgspec.json.decode(raw, type=End).end
        except _UNREADABLE:
            return False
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


def _split(path: Path, chunks: Iterator[bytes]) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, with their numbers; negative for a last line with no newline."""
    number = 0
    rest = b""
    for chunk in _as_utf8(chunks):
        *whole, rest = (rest + chunk).split(b"\n") if b"\n" in chunk else [rest + chunk]
        yield from [(at, raw) for at, raw in enumerate(whole, number + 1) if raw.strip()]
        number += len(whole)
        if len(rest) > LONGEST_LINE:
            raise BadInput(f"{path}, line {number + 1}: the line is longer than {LONGEST_LINE >> 20} MB")
    if rest.strip():
        yield -(number + 1), rest


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Undo what an editor, or a redirection in PowerShell, may have done to the encoding."""
    first = next(chunks, b"")
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        decode = codecs.getincrementaldecoder("utf-16")("replace").decode
        yield decode(first).encode()
        yield from (decode(chunk).encode() for chunk in chunks)
    else:
        yield first.removeprefix(codecs.BOM_UTF8)
        yield from chunks


def _chunks(path: Path, while_waiting: Callable[[], None] | None) -> Iterator[bytes]:
    # zlib rather than gzip: it hands over all that it has from a stream that is cut off or growing.
    try:
        with path.open("rb") as file:
            if not file.seekable():
                raise BadInput(f"{path}: a trace must be a file, since it is read more than once")
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            inflater = zlib.decompressobj(wbits=31)
            for chunk in _grow(file, while_waiting):
                if not packed:
                    yield chunk
                    continue
                while (data := inflater.decompress(chunk, CHUNK)) or inflater.eof:
                    yield data
                    chunk = inflater.unconsumed_tail
                    if inflater.eof:  # gzip files may be joined end to end
                        chunk, inflater = inflater.unused_data, zlib.decompressobj(wbits=31)
    except OSError as error:
        raise BadInput(f"{path}: cannot read the trace: {error.strerror}") from None
    except zlib.error as error:
        raise BadInput(f"{path}: the gzip data is damaged: {error}") from None


def _grow(file: io.BufferedReader, while_waiting: Callable[[], None] | None) -> Iterator[bytes]:
    while True:
        if chunk := file.read(CHUNK):
            yield chunk
        elif while_waiting is None:
            return
        else:
            while_waiting()
            time.sleep(FOLLOW_SECONDS)
