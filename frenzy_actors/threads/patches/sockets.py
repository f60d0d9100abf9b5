"""Sockets in a controlled run, and the semaphores with which `multiprocessing` guards its pipes.

A socket is the run's own if it is one of a pair, if the run bound it, or if it connects to an address that the run
bound. descriptors.py does the waiting.
"""

import _socket
import socket
import sys
from collections.abc import Hashable
from functools import partial
from typing import Any

from ...core.libraries.renaming import Function, Rename
from ..current import current
from ..steps import ControlledThread
from ..verbs import Verb
from .descriptors import await_data, await_room, identity, is_own, making_a_pair, write_all
from .patching import Patch, Posing, Wrapper, redirects
from .process import refuse_process_pool

_SOCKET = "a socket"
_DO_NOT_WAIT = getattr(socket, "MSG_DONTWAIT", 0)
_THIS_HOST = ("", "localhost", "0.0.0.0", "::", "::1")


def _place(address: Any) -> Hashable:
    """A port of this host, or a path."""
    if not isinstance(address, tuple):
        return "path", str(address)
    return "port" if address[0] in _THIS_HOST or str(address[0]).startswith("127.") else address[0], address[1]


def _receiving(name: str, flags_at: int) -> Function:
    original = getattr(_socket.socket, name)

    def receive(self: socket.socket, *args: Any, **kwargs: Any) -> Any:
        if (me := current.controlled) is not None and self.fileno() >= 0:
            flags = args[flags_at] if len(args) > flags_at else kwargs.get("flags", 0)
            timeout = 0 if flags & _DO_NOT_WAIT else self.gettimeout()
            if not await_data(me, self.fileno(), _SOCKET, timeout) and timeout:
                raise TimeoutError("timed out")
        return original(self, *args, **kwargs)

    return receive


def _sending(name: str) -> Function:
    original = getattr(_socket.socket, name)

    def send(self: socket.socket, data: Any, *more: Any) -> Any:
        if (me := current.controlled) is None or self.fileno() < 0:
            return original(self, data, *more)
        if name == "sendto" and more:
            _reach(me, self, more[-1])
        if not is_own(me, self):
            return original(self, data, *more)
        timeout = 0 if _flags_in(name, more) & _DO_NOT_WAIT else self.gettimeout()
        if timeout is None:
            sent = _send_blocking(me, self, name, data, more)
            return None if name == "sendall" else sent
        if timeout and name == "sendall":
            with memoryview(data) as whole, whole.cast("B") as view:
                done = socket.socket.send(self, view, *more)
                while done < len(view):
                    done += socket.socket.send(self, view[done:], *more)
            return None
        # With a timeout, Python too waits until the socket calls itself writable, and then sends what fits.
        if not await_room(me, self.fileno(), _SOCKET, timeout) and timeout:
            raise TimeoutError("timed out")
        return original(self, data, *more)

    return send


def _flags_in(name: str, more: tuple[Any, ...]) -> int:
    """`more` is the arguments that follow the data."""
    flags = more[:-1] if name == "sendto" else more[1:] if name == "sendmsg" else more
    return int(flags[0]) if flags else 0


def _send_blocking(me: ControlledThread, sock: socket.socket, name: str, data: Any, more: tuple[Any, ...]) -> int:
    send = getattr(_socket.socket, "send" if name == "sendall" else name)
    if name == "sendmsg":
        data = b"".join(data)

    def write(part: memoryview) -> Any:
        if name != "sendmsg":
            return send(sock, part, *more)
        if len(part) == len(data):
            return send(sock, [part], *more)
        return send(sock, [part], [], *more[1:])  # the ancillary data went with the first part

    return write_all(me, sock.fileno(), _SOCKET, write, data, partial(_socket.socket.setblocking, sock))


def _reach(me: ControlledThread, sock: socket.socket, address: Any) -> bool:
    system = me.controller.system
    place = _place(address)
    if own := place in system.own:
        system.own.add(identity(sock))
        system.unvisited.discard(place)
    else:
        system.own.discard(identity(sock))
    return own


def _connecting(name: str) -> Function:
    original = getattr(_socket.socket, name)

    def connect(self: socket.socket, address: Any) -> Any:
        if (me := current.controlled) is not None:
            me.controller.act_on_system(me, Verb.TRANSMIT, _SOCKET)
            _reach(me, self, address)
        return original(self, address)

    return connect


def _changing(name: str, verb: Verb) -> Function:
    original = getattr(_socket.socket, name)

    def change(self: socket.socket, *args: Any) -> Any:
        if (me := current.controlled) is not None and identity(self) in me.controller.system.own:
            me.controller.act_on_system(me, verb, _SOCKET)
        return original(self, *args)

    return change


def _bind(self: socket.socket, address: Any) -> None:
    _socket.socket.bind(self, address)
    if (me := current.controlled) is not None:
        system = me.controller.system
        place = _place(self.getsockname())
        system.own |= {identity(self), place}
        system.unvisited.add(place)
        system.uses_network = True


def _accept(self: socket.socket) -> Any:
    if (me := current.controlled) is None or self.fileno() < 0:
        return _real_accept(self)
    if not await_data(me, self.fileno(), _SOCKET, timeout := self.gettimeout()) and timeout:
        raise TimeoutError("timed out")
    accepted = _real_accept(self)
    system = me.controller.system
    if is_own(me, self) and _place(self.getsockname()) not in system.unvisited:
        system.own.add(identity(accepted[0]))
    return accepted


class _Semaphore(Wrapper):
    """Stands for the C part of a `multiprocessing` lock, on which a thread would block while the holder was parked."""

    def __init__(self, semaphore: Any) -> None:
        self.real = semaphore

    def __getattr__(self, name: str) -> Any:
        return getattr(self.real, name)

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        me = current.controlled
        real = self.real
        if me is None or (real.kind == 0 and real._is_mine()):  # 0 is a recursive mutex
            return bool(real.acquire(block, timeout))
        seconds = 0 if not block else timeout and max(float(timeout), 0)
        what = "a lock between processes"
        while me.controller.await_system(me, Verb.SYNCHRONIZE, what, lambda: not real._is_zero(), seconds, own=True):
            if real.acquire(False):  # or another process was first
                return True
        return False

    def release(self) -> None:
        if (me := current.controlled) is not None:
            me.controller.act_on_system(me, Verb.SYNCHRONIZE, "a lock between processes")
        self.real.release()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *exception: object) -> None:
        self.release()


def _semaphores() -> list[Patch]:
    try:
        import _multiprocessing

        make: Any = _multiprocessing.SemLock
    except (ImportError, AttributeError):  # some systems have none
        return []

    class SemLock(metaclass=Posing):
        genuine = make

        def __new__(cls, *args: Any, **kwargs: Any) -> Any:
            if (me := current.controlled) is None:
                return make(*args, **kwargs)
            refuse_process_pool(me)
            return _Semaphore(make(*args, **kwargs))

    return [Rename(sys.modules["_multiprocessing"], "SemLock", SemLock)]


_real_accept = _socket.socket._accept  # type: ignore[attr-defined]
#: Each method that receives, and the place of `flags` among its arguments.
_RECEIVERS = {"recv": 1, "recvfrom": 1, "recv_into": 2, "recvfrom_into": 2, "recvmsg": 2, "recvmsg_into": 2}
_METHODS = {
    **{name: _receiving(name, at) for name, at in _RECEIVERS.items() if hasattr(_socket.socket, name)},
    **{name: _sending(name) for name in ("send", "sendall", "sendto", "sendmsg") if hasattr(_socket.socket, name)},
    **{name: _connecting(name) for name in ("connect", "connect_ex")},
    "listen": _changing("listen", Verb.TRANSMIT),
    "shutdown": _changing("shutdown", Verb.CLOSE),
    "_real_close": _changing("close", Verb.CLOSE),
    "bind": _bind,
    "_accept": _accept,
}

PATCHES: list[Patch] = [
    *redirects(_socket, "socketpair", making_a_pair),
    *[Rename(socket.socket, name, method) for name, method in _METHODS.items()],
    *_semaphores(),
]
