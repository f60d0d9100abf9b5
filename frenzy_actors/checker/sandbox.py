"""Keeps calls that nobody asked for from doing harm: they may write only in a temporary working folder.

It goes by Python's audit events. So it does not see what C code does by itself, nor a write to a file that is open.
"""

import os
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from functools import cache
from typing import Any

from ..core.libraries.renaming import Rename
from ..threads import STARTS_A_CHILD
from ..threads.current import current

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
#: For each event that changes files: the places among its arguments of each path, and of the folder which that is in.
_CHANGES: dict[str, tuple[tuple[int, int | None], ...]] = {
    **dict.fromkeys(("os.remove", "os.rmdir"), ((0, 1),)),
    **dict.fromkeys(("os.mkdir", "os.chmod"), ((0, 2),)),
    **dict.fromkeys(("os.chown", "os.utime"), ((0, 3),)),
    **dict.fromkeys(("os.rename", "os.link"), ((0, 2), (1, 3))),
    **dict.fromkeys(("os.truncate", "os.setxattr", "os.removexattr", "os.chflags", "shutil.rmtree"), ((0, None),)),
    **dict.fromkeys(("open", "sqlite3.connect"), ((0, None),)),
    "os.symlink": ((1, 2),),
}
_PROCESSES = ("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn")
_CONNECTIONS = ("connect", "bind", "sendto", "sendmsg", "getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo")
_FORBIDDEN = {
    **dict.fromkeys((*_PROCESSES, "os.startfile", STARTS_A_CHILD), "start a process"),
    **dict.fromkeys(("os.kill", "os.killpg", "signal.pthread_kill"), "signal a process"),
    **dict.fromkeys((*(f"socket.{each}" for each in _CONNECTIONS), "syslog.syslog"), "open a connection"),
    **dict.fromkeys(("winreg.SetValue", "winreg.DeleteKey", "winreg.DeleteValue"), "change the registry"),
    **dict.fromkeys(("builtins.input", "builtins.breakpoint"), "wait for the keyboard"),
}


class Stopped(BaseException):
    """No `except Exception` takes this for a failure to try again after."""


class Sandbox:
    def __init__(self) -> None:
        self.folder = os.path.realpath(tempfile.mkdtemp(prefix="frenzy-"))
        self.remove = weakref.finalize(self, _remove, self.folder)
        #: What was last stopped, as in "it would ...".
        self.stopped: str | None = None
        self._is_used = False
        _listen()

    @contextmanager
    def guarding(self, *, is_on: bool = True) -> Iterator[None]:
        """This thread between runs too, when the collector may call a `__del__`."""
        before = _guards.get(threading.get_ident())
        _guards[threading.get_ident()] = self if is_on else None
        try:
            yield
        finally:
            _guards[threading.get_ident()] = before

    @contextmanager
    def around_a_run(self) -> Iterator[None]:
        with ExitStack() as leaving:
            leaving.callback(Rename(tempfile, "tempdir", self.folder).apply())
            leaving.callback(Rename(sys, "dont_write_bytecode", True).apply())
            leaving.enter_context(chdir(self.folder))
            leaving.enter_context(self.guarding())
            _running.append(self)
            leaving.callback(_running.pop)
            yield

    def empty(self) -> None:
        if self._is_used:
            for each in os.scandir(self.folder):
                shutil.rmtree(each) if each.is_dir(follow_symlinks=False) else os.remove(each)
            self._is_used = False

    def check(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not arguments[2] & _WRITING:
            return
        deed = _FORBIDDEN.get(event)
        for place, folder in _CHANGES.get(event, ()):
            path = arguments[place]
            if isinstance(path, int) or path in (":memory:", "", os.devnull):
                continue
            path = os.fsdecode(path).removeprefix("file:" if event == "sqlite3.connect" else "")
            if folder is not None and arguments[folder] not in (None, -1):
                path = os.path.join(f"/proc/self/fd/{arguments[folder]}", path)
            if os.path.realpath(path).startswith(self.folder + os.sep):
                self._is_used = True
            elif not (os.path.realpath(path) == self.folder and event in ("open", "os.mkdir")):
                deed = f"change {os.path.abspath(path)}, which is outside its temporary folder"
        if deed is not None:
            self.stopped = self.stopped or deed
            raise Stopped(deed)


_guards: dict[int, Sandbox | None] = {}
_running: list[Sandbox] = []
_removers: set[int] = set()


def _remove(folder: str) -> None:
    """The collector may call this on any thread, under another sandbox's guard."""
    _removers.add(threading.get_ident())
    try:
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        _removers.discard(threading.get_ident())


@cache
def _listen() -> None:
    """A hook cannot be taken away again."""

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if (event in _CHANGES or event in _FORBIDDEN) and threading.get_ident() not in _removers:
            is_of_a_run = _running and "_frenzy_member" in vars(threading.current_thread())
            sandbox = (
                _running[-1] if is_of_a_run or (_running and current.thread) else _guards.get(threading.get_ident())
            )
            if sandbox is not None:
                sandbox.check(event, arguments)

    sys.addaudithook(on_event)
