"""The bytes of a trace file as UTF-8, however it was packed or saved, and while it still grows."""

import codecs
import io
import json
import time
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from ..core.errors import BadInput, printable

CHUNK = 1 << 16
FOLLOW_SECONDS = 0.1

_GZIP = b"\x1f\x8b"
_ZIP = b"PK\x03\x04"
_OTHER_PACKERS = {b"\x1f\x9d": "compress", b"BZh": "bzip2", b"\xfd7zXZ": "xz", b"\x28\xb5\x2f\xfd": "zstd"}


def wide_encoding(start: bytes) -> str | None:
    """The UTF-16 or UTF-32 that a file begins in. All our formats begin with an ASCII character, as JSON does."""
    encoding = json.detect_encoding(start)
    return None if encoding.startswith("utf-8") else encoding


def read_chunks(path: Path, while_waiting: Callable[[], None] | None = None) -> Iterator[bytes]:
    """The file's text, a part at a time. With `while_waiting`, wait at the end for more."""
    try:
        with path.open("rb") as file:
            if not file.seekable():
                raise BadInput(f"{path}: a trace must be a file, since it is read more than once")
            start = file.peek(8)
            for mark, packer in _OTHER_PACKERS.items():
                if start.startswith(mark):
                    raise BadInput(f"{path}: this file is packed with {packer}; unpack it first")
            chunks = _unzip(path, file) if start.startswith(_ZIP) else _grow(file, while_waiting)
            yield from _as_utf8(_inflate(_without_last_newline(chunks)) if start.startswith(_GZIP) else chunks)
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


def _without_last_newline(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A newline that was added to a cut-off gzip stream would unpack as noise. A whole stream ends in no data."""
    held = b""
    for chunk in chunks:
        if kept := chunk.rstrip(b"\r\n"):
            yield held + kept
            held = b""
        held += chunk[len(kept) :]


def _inflate(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Like gzip, read streams that were joined end to end, and ignore padding or anything else after them."""
    packed = b""
    while (packed := _at_least(len(_GZIP), packed, chunks, padding=b"\0")).startswith(_GZIP):
        # zlib rather than gzip: it hands over all that it has from a stream that is cut off or growing.
        inflater = zlib.decompressobj(wbits=31)
        while not inflater.eof:
            data = inflater.decompress(packed, CHUNK)
            packed = inflater.unconsumed_tail
            if data:
                yield data
            elif not inflater.eof and not (packed := next(chunks, b"")):
                return
        packed = inflater.unused_data


def _unzip(path: Path, file: io.BufferedReader) -> Iterator[bytes]:
    import zipfile  # slow to load, and seldom needed

    try:
        with zipfile.ZipFile(file) as archive:
            if len(names := archive.namelist()) != 1:
                raise BadInput(f"{path}: this zip archive holds {len(names)} files; unpack the trace first")
            with archive.open(names[0]) as member:
                yield from iter(lambda: member.read(CHUNK), b"")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BadInput(f"{path}: cannot read the zip archive: {printable(str(error))}") from None


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    start = _at_least(len(codecs.BOM_UTF32), b"", chunks)
    if encoding := wide_encoding(start):
        decode = codecs.getincrementaldecoder(encoding)("replace").decode
        return (decode(chunk).encode() for chunk in chain([start], chunks))
    return chain([start.removeprefix(codecs.BOM_UTF8)], chunks)


def _at_least(length: int, start: bytes, chunks: Iterator[bytes], padding: bytes = b"") -> bytes:
    """Extend `start` to that length, not counting padding before it, unless the chunks run out."""
    while len(start := start.lstrip(padding)) < length and (more := next(chunks, b"")):
        start += more
    return start
