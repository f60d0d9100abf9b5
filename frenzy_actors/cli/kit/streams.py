"""Standard output and standard error, made safe to write to.

A reader may go away, as `head` does, and a disk may fill. Neither raises an exception in the middle of a command:
the rest of the output is discarded, and the command goes on to its own exit status.
"""

import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

WINDOWS = sys.platform == "win32"


class GuardedStream:
    """Stands in for a text stream."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._is_terminal = stream.isatty()  # a terminal that has been closed no longer says so
        self.discarding = False
        #: Why output was lost, unless it is only that nobody reads it any more.
        self.error: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            return self._stream.write(text)
        except OSError as error:
            self._discard(error)
            return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._discard(error)

    def _discard(self, error: OSError) -> None:
        self.discarding = True
        closed_pipe = error.errno == errno.EPIPE or (WINDOWS and error.errno == errno.EINVAL)
        if not (closed_pipe or self._is_terminal):
            self.error = error
        with open(os.devnull, "wb") as nowhere:  # so that Python's own last flush succeeds too
            os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def guarded_streams() -> Iterator[GuardedStream]:
    """Guard both streams, and give the guard of standard output."""
    with ExitStack() as leaving:
        # A stream is None if it was closed before the start, or if there is no console.
        sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
        streams = [stream or leaving.enter_context(open(os.devnull, "w")) for stream in (sys.stdout, sys.stderr)]
        for stream in streams:
            if isinstance(stream, io.TextIOWrapper):
                # Windows would write a file or a pipe in its old code page, which lacks most characters.
                old_code_page = WINDOWS and "PYTHONIOENCODING" not in os.environ
                stream.reconfigure(encoding="utf-8" if old_code_page else None, errors="backslashreplace")
        output, errors = map(GuardedStream, streams)
        leaving.enter_context(redirect_stdout(cast(TextIO, output)))
        leaving.enter_context(redirect_stderr(cast(TextIO, errors)))
        leaving.callback(errors.flush)
        leaving.callback(output.flush)
        yield output


def output_is_discarded() -> bool:
    """Whether a command that has much to print can save itself the trouble."""
    return isinstance(sys.stdout, GuardedStream) and sys.stdout.discarding


def write_utf8() -> None:
    """For output in a format that is UTF-8 whatever the locale is."""
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8", errors="backslashreplace")
