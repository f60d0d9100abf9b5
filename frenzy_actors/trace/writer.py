"""Writes a run's trace as the run goes on, for either engine."""

import io
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .format import encode_end
from .output import Past, mark, open_trace

#: A run that is killed loses what it had not yet flushed.
FLUSH_SECONDS = 0.1
SEQUEL = "The trace reads up to that point."


class TraceWriter:
    """If the disk fails, it calls `on_error` once, and writes no more."""

    def __init__(self, path: Path, header: bytes, on_error: Callable[[str], None], past: Past | None = None) -> None:
        """It goes on from a `past`, which has its own header."""
        self._path = path
        self._on_error = on_error
        self._flushed = time.monotonic()
        self._unflushed = False
        self._file: io.BufferedIOBase | None = open_trace(path, past)
        self.write(b"" if past else header, flush=True)

    def write(self, lines: bytes, *, flush: bool = False) -> None:
        """Call it now and then even with no lines, so that the last ones are flushed."""
        if self._file is None or not (lines or self._unflushed):
            return
        try:
            self._file.write(lines)
            self._unflushed = not flush and time.monotonic() - self._flushed < FLUSH_SECONDS
            if not self._unflushed:
                self._file.flush()
                self._flushed = time.monotonic()
        except OSError as error:
            self._give_up(error)

    def mark(self) -> int | None:
        """The size of the `Past` that ends here, unless the writing has stopped."""
        try:
            return None if self._file is None else mark(self._file)
        except OSError as error:
            self._give_up(error)
            return None

    def close(self, summary: Mapping[str, Any] | None) -> None:
        """With no summary, the trace is left as one that was cut off."""
        if summary is not None:
            self.write(encode_end(summary), flush=True)
        if self._file is not None:
            try:
                self._file.close()
            except OSError as error:
                self._give_up(error)
            self._file = None

    def _give_up(self, error: OSError) -> None:
        file = self._file
        self._file = None
        assert file is not None
        with suppress(OSError, zlib.error):
            file.close()
        self._on_error(f"{self._path}: recording stopped: {error.strerror}")
