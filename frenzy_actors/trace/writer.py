"""Records a run to a file."""

import io
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from ..actors.messages import Delivery
from ..actors.schedulers.base import Scheduler
from ..core.outcome import Outcome
from .format import ROOM_FOR_VALUES, encode_deliveries, encode_end, encode_header
from .output import open_trace

#: A run that is killed loses what it had not yet flushed.
FLUSH_SECONDS = 0.1


class TraceWriter:
    """Records a scheduler's run, and fails it if the disk does.

    With `notify`, as in a game that somebody is playing, it says so once instead and lets the run go on.
    """

    def __init__(self, path: Path, scheduler: Scheduler, notify: Callable[[str], None] | None = None) -> None:
        header = encode_header(scheduler.program.identity(), scheduler.seed)
        self._path = path
        self._scheduler = scheduler
        self._notify = notify
        self._flushed = time.monotonic()
        self._unflushed = False
        self._file: io.BufferedIOBase | None = open_trace(path)
        self._write(header, flush=True)
        scheduler.journal.readers.append(self)
        scheduler.times_handlers = True
        if scheduler.validator is not None:
            scheduler.validator.room = ROOM_FOR_VALUES

    def __call__(self, batch: Sequence[Delivery]) -> None:
        if self._file is not None and (batch or self._unflushed):
            overdue = time.monotonic() - self._flushed >= FLUSH_SECONDS
            self._write(encode_deliveries(batch), flush=overdue)

    def close(self, outcome: Outcome | None) -> None:
        """With no outcome, the trace is left as one that was cut off."""
        if outcome is not None:
            self._write(encode_end(outcome.summary), flush=True)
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
        trouble = f"{self._path}: recording stopped: {error.strerror}"
        if self._notify is None:
            self._scheduler.fail(trouble)
        else:
            self._notify(f"{trouble}. The trace reads up to that point.")
