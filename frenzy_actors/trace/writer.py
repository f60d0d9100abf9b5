"""Records a run to a file."""

import io
import platform
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from ..runtime.messages import Delivery
from ..runtime.outcome import Outcome
from ..runtime.release import RELEASE
from ..runtime.scheduler import Scheduler
from .format import FORMAT, VERSION, End, Header, encode_deliveries
from .output import open_trace

#: A run that is killed loses what it had not yet flushed.
FLUSH_SECONDS = 0.1


class TraceWriter:
    """Records a scheduler's run. If the disk fails it says so once, and lets the run go on."""

    def __init__(self, path: Path, scheduler: Scheduler, notify: Callable[[str], None]) -> None:
        self._path = path
        self._notify = notify
        self._encoder = msgspec.json.Encoder()
        self._flushed = time.monotonic()
        self._unflushed = False
        self._file: io.BufferedIOBase | None = open_trace(path)
        header = Header(
            FORMAT, VERSION, RELEASE, platform.python_version(), seed=scheduler.seed, **scheduler.program.identity()
        )
        self._write(self._encoder.encode_lines([header]), flush=True)
        scheduler.journal.readers.append(self)
        scheduler.times_handlers = True

    def __call__(self, batch: Sequence[Delivery]) -> None:
        if self._file is not None and (batch or self._unflushed):
            overdue = time.monotonic() - self._flushed >= FLUSH_SECONDS
            self._write(encode_deliveries(batch), flush=overdue)

    def close(self, outcome: Outcome) -> None:
        self._write(self._encoder.encode_lines([End(dict(outcome.summary))]), flush=True)
        if self._file is not None:
            try:
                self._file.close()
            except OSError as error:
                self._give_up(error)
            self._file = None

    def _write(self, data: bytes, *, flush: bool) -> None:
        if self._file is None:
            return
        try:
            self._file.write(data)
            self._unflushed = not flush
            if flush:
                self._file.flush()
                self._flushed = time.monotonic()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        file, self._file = self._file, None
        assert file is not None
        with suppress(OSError, zlib.error):
            file.close()
        self._notify(f"{self._path}: recording stopped: {error.strerror}. The trace reads up to that point.")
