"""Writes users' files safely: never over a file of another kind, and never two runs into one trace.

A run holds a lock on the trace itself. The system frees it when the process ends, however it ends, so there is
no lock file to be left behind, and readers are not held up.
"""

import errno
import gzip
import io
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ..core.errors import BadInput
from .reader import is_trace

if sys.platform == "win32":
    import ctypes
    import msvcrt

    _kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)

    def _lock(descriptor: int) -> None:
        # Nobody else may read a locked byte, so lock the one at 2**62, far past the end of any trace.
        offset_low = 0
        offset_high = 1 << 30
        length_low = 1
        length_high = 0
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        if not _kernel32.LockFile(handle, offset_low, offset_high, length_low, length_high):
            raise ctypes.WinError(ctypes.get_last_error())

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


_COPIED_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Past:
    """The beginning of a trace file, up to a size that `mark` gave."""

    path: Path
    size: int


def ensure_writable(path: Path, kind: str = "trace", is_that_kind: Callable[[Path], bool] = is_trace) -> None:
    """Refuse now, and without changing it, a path that `open_trace` or `save_export` would refuse later."""
    with _writing(path, kind):
        try:
            is_pipe = stat.S_ISFIFO(path.stat().st_mode)
        except FileNotFoundError:
            # Not under its own name: another run might open that in the moment before it was removed.
            with _draft_beside(path) as draft:
                draft.touch(exist_ok=False)
            return
        if not is_pipe:  # opening a pipe waits for its reader, and closing it would send that reader away
            _claim(path, f"a {kind}", is_that_kind).close()


def open_trace(path: Path, past: Past | None = None) -> io.BufferedIOBase:
    """A file to write a trace to, gzipped if its name ends in .gz. It is locked until it is closed.

    It is empty, or else a copy of the beginning of another that is packed in the same way.
    """
    with _writing(path, "trace"), ExitStack() as on_error:
        file = on_error.enter_context(_claim(path, "a trace", is_trace))
        if _is_regular(file):
            file.truncate(0)
        if past is not None:
            with past.path.open("rb") as source:
                for start in range(0, past.size, _COPIED_AT_ONCE):
                    file.write(source.read(min(_COPIED_AT_ONCE, past.size - start)))
        opened = _GzipFile(file) if path.suffix.lower() == ".gz" else file
        on_error.pop_all()
        return opened


def mark(file: io.BufferedIOBase) -> int:
    """Write everything out, and return the size of a file from `open_trace`. Up to there it can be read alone."""
    if isinstance(file, _GzipFile):
        return file.begin_member()
    file.flush()
    return file.tell()


def save_trace(path: Path, data: bytes) -> None:
    """Write a whole trace, given as plain JSON Lines."""
    with _writing(path, "trace"), open_trace(path) as file:
        file.write(data)


@dataclass(frozen=True)
class NewFile:
    """`stem.jsonl`, or else `stem-2.jsonl` and so on. An earlier failure may be the only record of a rare race."""

    stem: str

    def save(self, data: bytes) -> Path:
        """The name is taken as the file is made, so two searches in one folder never take the same."""
        for number in count(1):
            path = Path(f"{self.stem}.jsonl" if number == 1 else f"{self.stem}-{number}.jsonl")
            with _writing(path, "trace"), suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
        try:
            save_trace(path, data)
        except BadInput:
            path.unlink(missing_ok=True)
            raise
        return path


def save_to(place: Path | NewFile, data: bytes) -> Path:
    if isinstance(place, NewFile):
        return place.save(data)
    save_trace(place, data)
    return place


def save_export(path: Path, chunks: Iterable[bytes], is_export: Callable[[Path], bool]) -> None:
    """Write an export. An earlier one stays as it was until the new one is whole."""
    with _writing(path, "export"):
        if _is_stream(path):
            with path.open("ab") as file:
                file.writelines(chunks)
            return
        if path.exists():
            _claim(path, "an export", is_export).close()
        with _draft_beside(path) as draft:
            with draft.open("xb") as file:
                if path.exists():
                    draft.chmod(stat.S_IMODE(path.stat().st_mode))
                file.writelines(chunks)
            draft.replace(os.path.realpath(path))


class _GzipFile(gzip.GzipFile):
    """Closes the file beneath it too."""

    def __init__(self, file: io.BufferedWriter) -> None:
        self._beneath = file
        super().__init__("", "wb", compresslevel=1, fileobj=file)

    def begin_member(self) -> int:
        """A gzip file may be several whole streams end to end. Returns where the new one begins."""
        super().close()
        self._beneath.flush()
        start = self._beneath.tell()
        super().__init__("", "wb", compresslevel=1, fileobj=self._beneath)
        return start

    def close(self) -> None:
        with self._beneath:
            super().close()


def _claim(path: Path, kind: str, is_that_kind: Callable[[Path], bool]) -> io.BufferedWriter:
    """Open and lock a file, with its content untouched, if that content may be overwritten."""
    with ExitStack() as on_error:
        file = on_error.enter_context(open(path, "wb", opener=_without_truncating))
        if _is_regular(file):
            try:
                _lock(file.fileno())
            except OSError as error:
                if error.errno in (errno.EAGAIN, errno.EACCES):  # any other: this file system has no locks
                    raise BadInput(f"{path}: another run is writing a trace to this file; name another") from None
            if os.fstat(file.fileno()).st_size and not is_that_kind(path):
                found = "is a trace" if is_trace(path) else f"exists and is not {kind}"
                raise BadInput(f"{path}: this file {found}, so it will not be overwritten")
        on_error.pop_all()
        return file


def _without_truncating(path: str, flags: int) -> int:
    return os.open(path, flags & ~os.O_TRUNC, 0o666)


def _is_regular(file: io.BufferedWriter) -> bool:
    return stat.S_ISREG(os.fstat(file.fileno()).st_mode)


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or a name for an open descriptor, none of which can be replaced."""
    return str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/")) or (path.exists() and not path.is_file())


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    """A free name in the folder where the file really is, so that a symlink stays a symlink."""
    draft = Path(os.path.realpath(path)).with_name(f".frenzy-{os.urandom(8).hex()}.tmp")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: cannot write the {what}: {error.strerror}") from None
