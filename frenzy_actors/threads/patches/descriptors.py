"""Pipes, and waiting on any descriptor, in a controlled run. Each call waits its turn, and then cannot block.

control/os_waits.py says how such waits are scheduled. An asyncio loop waits in a selector, except on Windows.
"""

import _io
import os
import select
import selectors
import stat
import sys
import weakref
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from ...core.current import unwatched
from ...core.libraries.renaming import Function, Rename
from .. import real
from ..current import current
from ..steps import ControlledThread
from ..timeouts import as_added, as_number
from ..verbs import Verb
from .clocks import keeps_real_time, sleep_for
from .patching import Patch, Posing, Redirect, Wrapper, redirects
from .process import system

#: Once a descriptor can be written to at all, it takes this much without blocking.
CHUNK = getattr(select, "PIPE_BUF", 512)
_select = real.copy_of(real.builtin(select, "select"))
_poll = real.copy_of(real.builtin(select, "poll")) if hasattr(select, "poll") else None


def identity(descriptor: Any) -> Hashable:
    """What it is open on. Its number will not do, since the next one that is opened may get that too."""
    try:
        number = descriptor if isinstance(descriptor, int) else descriptor.fileno()
        return number if sys.platform == "win32" else os.fstat(number)[stat.ST_INO : stat.ST_DEV + 1]
    except (OSError, AttributeError, TypeError, ValueError, OverflowError):
        return None


def is_own(me: ControlledThread, descriptor: Any) -> bool:
    """One that is closed counts too, since a call on it fails at once."""
    return (name := identity(descriptor)) is None or name in me.controller.system.own


def is_ready(number: int, *, to_write: bool = False) -> bool:
    if _poll is None:
        return _succeeds(lambda: any(_select([] if to_write else [number], [number] if to_write else [], [], 0)))
    poller = _poll()
    return _succeeds(lambda: poller.register(number, select.POLLOUT if to_write else select.POLLIN) or poller.poll(0))


def _succeeds(look: Callable[[], object]) -> bool:
    """An error counts as ready, so that the program's own call meets it."""
    try:
        return bool(look())
    except (OSError, ValueError, TypeError):
        return True


def await_data(me: ControlledThread, number: int, what: str, timeout: float | None) -> bool:
    return me.controller.await_system(me, Verb.RECEIVE, what, lambda: is_ready(number), timeout, own=is_own(me, number))


def await_room(me: ControlledThread, number: int, what: str, timeout: float | None) -> bool:
    return me.controller.await_system(
        me, Verb.TRANSMIT, what, lambda: is_ready(number, to_write=True), timeout, own=True
    )


def write_all(me: ControlledThread, number: int, what: str, write: Function, data: Any, set_blocking: Function) -> int:
    """A blocking write. It is one step, and more each time that it must wait for room.

    Only a try shows what fits: a socket stops calling itself writable when three quarters of its buffer are still free.
    """
    with memoryview(data) as whole, whole.cast("B") as view:
        me.controller.await_system(me, Verb.TRANSMIT, what, lambda: True, None, own=True)
        done = 0
        while True:
            with suppress(BlockingIOError):
                done += _write_what_fits(number, write, view[done:], set_blocking)
                if done >= len(view):
                    return done
            await_room(me, number, what, None)


def _write_what_fits(number: int, write: Function, part: memoryview, set_blocking: Function) -> int:
    # A child process or a thread outside the run may share the descriptor, so its mode is changed only if need be.
    if len(part) <= CHUNK and is_ready(number, to_write=True):
        return int(write(part))
    set_blocking(False)
    try:
        return int(write(part))
    finally:
        set_blocking(True)


def _may_block(number: Any) -> bool:
    try:
        mode = os.fstat(number).st_mode
    except (OSError, TypeError, OverflowError):
        return False
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) or os.isatty(number))


def _reading(number: int, read: Callable[[], Any]) -> Any:
    if (me := current.controlled) is not None and _may_block(number):
        await_data(me, number, "a pipe", None if os.get_blocking(number) else 0)
    return read()


def _writing(number: int, write: Function, data: Any) -> Any:
    if (me := current.controlled) is None or not _may_block(number) or not is_own(me, number):
        return write(data)
    if os.get_blocking(number):
        return write_all(me, number, "a pipe", write, data, partial(os.set_blocking, number))
    await_room(me, number, "a pipe", 0)
    return write(data)


def making_a_pair(original: Function) -> Function:
    def make(*args: Any, **kwargs: Any) -> Any:
        ends = original(*args, **kwargs)
        if (me := current.controlled) is not None:
            me.controller.system.own.update(map(identity, ends))
        return ends

    return make


def _close(original: Function) -> Function:
    def close(fd: int) -> None:
        if (me := current.controlled) is not None and _may_block(fd) and is_own(me, fd):
            me.controller.act_on_system(me, Verb.CLOSE, "a pipe")
        original(fd)

    return close


def _open(original: Function) -> Function:
    def open(*args: Any, **kwargs: Any) -> Any:
        """A buffered file reads through its raw one by name, so that one's methods can be replaced."""
        file = original(*args, **kwargs)
        if current.controlled is not None:
            raw: Any = getattr(buffer := getattr(file, "buffer", file), "raw", buffer)
            if _may_block(raw.fileno()):
                vars(raw).update(_raw_methods(weakref.ref(raw), raw.fileno()))  # weak, so that dropping it closes it
        return file

    return open


def _raw_methods(raw: Callable[[], Any], number: int) -> dict[str, Function]:
    def read(size: int | None = -1) -> Any:
        return read_all() if size is None or size < 0 else _reading(number, lambda: _io.FileIO.read(raw(), size))

    def read_all() -> bytes:
        return b"".join(iter(lambda: read(1 << 16) or b"", b""))

    return {
        "read": read,
        "readall": read_all,
        "readinto": lambda buffer: _reading(number, lambda: _io.FileIO.readinto(raw(), buffer)),
        # Once it is being freed the reference is dead, and its last flush goes straight to the descriptor.
        "write": lambda data: _writing(number, lambda part: _os_write(number, part), data),
    }


def _await_any(
    me: ControlledThread, descriptors: Iterable[Any], look: Callable[[], object], timeout: float | None
) -> None:
    own = all(is_own(me, each) for each in descriptors)
    seconds = None if timeout is None else max(timeout, 0)
    me.controller.await_system(me, Verb.SELECT, "its sockets or pipes", lambda: _succeeds(look), seconds, own=own)


def _selecting(original: Function) -> Function:
    def wait(to_read: Any, to_write: Any, to_fail: Any, timeout: float | None = None, /) -> Any:
        if (me := current.controlled) is None:
            return original(to_read, to_write, to_fail, timeout)
        if timeout is not None and not (timeout := as_number(timeout)) >= 0:
            return original(to_read, to_write, to_fail, timeout)  # which says what is wrong
        lists = list(to_read), list(to_write), list(to_fail)
        if not any(lists) and (sys.platform == "win32" or keeps_real_time(sys._getframe(1))):
            return original(*lists, timeout)  # Windows refuses it, and it is how a debugger waits for real
        if any(lists) or timeout is None:
            _await_any(me, sum(lists, []), lambda: any(unwatched(original, *lists, 0)), timeout)  # noqa: RUF017
        else:
            sleep_for(me, timeout)
        return original(*lists, 0)

    return wait


def _selector(kind: Any) -> Patch:
    original = kind.select

    def wait(self: Any, timeout: float | None = None) -> Any:
        if (me := current.controlled) is None:
            return original(self, timeout)
        seconds = None if timeout is None else as_added(timeout)
        _await_any(me, list(self.get_map() or ()), lambda: unwatched(original, self, 0), seconds)
        return unwatched(original, self, 0)

    return Rename(kind, "select", wait)


class _Poller(Wrapper):
    """Stands for what `select.poll` makes."""

    def __init__(self, poller: Any) -> None:
        self.real = poller
        self._registered: set[int] = set()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.real, name)

    def register(self, fd: Any, *args: Any, **kwargs: Any) -> None:
        self.real.register(fd, *args, **kwargs)
        self._registered.add(_number(fd))

    def unregister(self, fd: Any) -> None:
        self.real.unregister(fd)
        self._registered.discard(_number(fd))

    def poll(self, timeout: float | None = None, /) -> Any:
        if (me := current.controlled) is None:
            return self.real.poll(timeout)
        _await_any(me, self._registered, lambda: self.real.poll(0), _poll_seconds(timeout, unit=0.001))
        return self.real.poll(0)


def _poll_seconds(timeout: float | None, unit: float) -> float | None:
    if timeout is None or (number := as_number(timeout)) < 0:
        return None
    return number * unit


def _number(descriptor: Any) -> int:
    return int(descriptor if isinstance(descriptor, int) else descriptor.fileno())


def _polling(original: Function) -> Function:
    def poll() -> Any:
        return original() if current.controlled is None else _Poller(original())

    return poll


class _Epoll(_Poller, metaclass=Posing):
    genuine: Any = getattr(select, "epoll", object)

    def __init__(self, sizehint: int = -1, flags: int = 0) -> None:
        super().__init__(self.genuine(sizehint, flags))

    def __enter__(self) -> Any:
        self.real.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self.real.close()

    def poll(self, timeout: float | None = None, maxevents: int = -1) -> Any:
        if (me := current.controlled) is None:
            return self.real.poll(timeout, maxevents)
        # An epoll is itself a descriptor, and a look at that uses no edge up.
        _await_any(me, self._registered, lambda: is_ready(self.real.fileno()), _poll_seconds(timeout, unit=1.0))
        return self.real.poll(0, maxevents)


_os_write = real.copy_of(real.builtin(system, "write"))
_SELECTORS = ("SelectSelector", "_PollLikeSelector", "EpollSelector", "KqueueSelector")

PATCHES: list[Patch] = [
    *redirects(system, "pipe pipe2", making_a_pair),
    *redirects(system, "read readv readinto", lambda read: lambda fd, to, /: _reading(fd, lambda: read(fd, to))),
    Redirect(system, "write", lambda write: lambda fd, data, /: _writing(fd, lambda part: write(fd, part), data)),
    Redirect(system, "close", _close),
    Redirect(_io, "open", _open),
    Redirect(select, "select", _selecting),
    *[_selector(getattr(selectors, name)) for name in _SELECTORS if hasattr(selectors, name)],
    *redirects(select, "poll", _polling),
]
if hasattr(select, "epoll"):
    PATCHES.append(Rename(select, "epoll", _Epoll))
