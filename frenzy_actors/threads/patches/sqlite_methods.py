"""Stand-ins for the methods of sqlite3 that may wait for a lock, or let go of one. sqlite.py does the waiting.

They go into the built-in classes themselves, so they serve every connection and subclass, whenever it was made.
"""

import ctypes
import functools
import gc
import importlib
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import Any

from ...core.current import unwatched
from ...core.libraries.renaming import Function, Undo
from ...instrument.races.foreign import OPAQUE
from ..current import current
from ..steps import ControlledThread
from .patching import Patch
from .sqlite import Attempt, asking, note_call

#: A statement that reads or sets the timeout must meet the program's own. It never waits.
_ABOUT_THE_TIMEOUT = re.compile(r"(?:\s|--[^\n]*+|/\*.*?\*/)*+pragma\b[^=(]*\bbusy_timeout\b", re.I | re.S)


class _Rows:
    """The parameters of an `executemany`. Each try begins with the row at which the last found the database busy."""

    def __init__(self, rows: Iterable[Any]) -> None:
        self._rest = iter(rows)
        self._in_hand: list[Any] = []
        #: While this is set, an error is from the program's own iterator.
        self.is_fetching = False

    def __iter__(self) -> Iterator[Any]:
        yield from self._in_hand
        self.is_fetching = True
        for row in self._rest:
            self._in_hand = [row]
            self.is_fetching = False
            yield row
            self.is_fetching = True


class _StandIns:
    def __init__(self, module: Any) -> None:
        self._module = module
        self._of_connection = dict(vars(module.Connection))
        self._of_cursor = dict(vars(module.Cursor))

    def by_class(self) -> dict[type, dict[str, Function]]:
        """Each is called in a controlled run only, with the thread before its own arguments."""
        of_cursor: dict[str, Function] = {
            "execute": self._execute,
            "executemany": self._executemany,
            "executescript": self._executescript,
        }
        of_connection: dict[str, Function] = {
            **{name: functools.partial(self._on_a_new_cursor, method) for name, method in of_cursor.items()},
            **{name: functools.partial(self._waiting, name) for name in ("commit", "blobopen")},
            **{name: functools.partial(self._letting_go, name) for name in ("rollback", "close")},
            "__exit__": self._exit,
        }
        return {self._module.Cursor: of_cursor, self._module.Connection: of_connection}

    def _attempt(self, me: ControlledThread, connection: Any) -> Attempt:
        return Attempt(me, connection, lambda on, sql: self._of_cursor["execute"](self._module.Cursor(on), sql))

    def _connection_of(self, cursor: Any) -> Any:
        return self._of_cursor["connection"].__get__(cursor)  # a subclass may have given the name another meaning

    def _on_a_new_cursor(self, method: Function, me: ControlledThread, connection: Any, /, *args: Any) -> Any:
        return method(me, self._of_connection["cursor"](connection), *args)

    def _waiting(self, name: str, me: ControlledThread, connection: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self._attempt(me, connection).make(lambda: self._of_connection[name](connection, *args, **kwargs))

    def _letting_go(self, name: str, me: ControlledThread, connection: Any, /, *args: Any) -> Any:
        try:
            return self._of_connection[name](connection, *args)
        finally:
            note_call(me, connection)

    def _exit(self, me: ControlledThread, connection: Any, /, *exception: Any) -> Any:
        """sqlite3's own rolls back when its commit finds the database busy, so it cannot be tried twice."""
        if len(exception) != 3 or any(each is not None for each in exception):
            return self._letting_go("__exit__", me, connection, *exception)
        try:
            self._waiting("commit", me, connection)
        except self._module.Error:
            self._letting_go("rollback", me, connection)
            raise
        return False

    def _execute(self, me: ControlledThread, cursor: Any, /, *args: Any) -> Any:
        call = functools.partial(self._of_cursor["execute"], cursor, *args)
        if not args or not isinstance(args[0], str) or _ABOUT_THE_TIMEOUT.match(args[0]):
            return call()
        return self._attempt(me, self._connection_of(cursor)).make(call)

    def _executemany(self, me: ControlledThread, cursor: Any, /, *args: Any) -> Any:
        original = self._of_cursor["executemany"]
        if len(args) != 2:
            return original(cursor, *args)
        rows = _Rows(args[1])
        attempt = self._attempt(me, self._connection_of(cursor))
        return attempt.make(lambda: original(cursor, args[0], rows), lambda: not rows.is_fetching)

    def _executescript(self, me: ControlledThread, cursor: Any, /, *args: Any) -> Any:
        """A statement at a time, since sqlite does not say how far a script got."""
        original = self._of_cursor["executescript"]
        if len(args) != 1 or not isinstance(args[0], str) or "\0" in args[0]:
            return original(cursor, *args)
        connection = self._connection_of(cursor)
        self._attempt(me, connection).make(lambda: original(cursor, ""))  # for the commit that comes before a script
        for statement in self._statements(args[0]):
            call = functools.partial(self._in_a_script, connection, statement)
            if _ABOUT_THE_TIMEOUT.match(statement):
                call()
            else:
                self._attempt(me, connection).make(call)
        return cursor

    def _in_a_script(self, connection: Any, statement: str) -> None:
        """`executescript` would commit an open transaction, and `execute` would open one if there is none."""
        cursor = self._module.Cursor(connection)
        if connection.in_transaction:
            self._of_cursor["execute"](cursor, statement).fetchall()
        else:
            self._of_cursor["executescript"](cursor, statement)

    def _statements(self, script: str) -> Iterator[str]:
        start = 0
        for semicolon in re.finditer(";", script):
            if self._module.complete_statement(statement := script[start : semicolon.end()]):
                yield statement
                start = semicolon.end()
        if script[start:].strip():
            yield script[start:]


def _when_controlled(original: Function, stand_in: Function) -> Function:
    def method(receiver: Any, /, *args: Any, **kwargs: Any) -> Any:
        me = current.controlled
        if me is None or (kwargs and original.__name__ != "blobopen"):  # no other takes any, and sqlite3 will say so
            return original(receiver, *args, **kwargs)
        return stand_in(me, receiver, *args, **kwargs)

    return method


def _deaf_to_our_statements(original: Function) -> Function:
    """For a method that sets a callback which hears of every statement. To an authorizer, 0 means yes."""

    def method(receiver: Any, /, *args: Any, **kwargs: Any) -> Any:
        def deaf(callback: Any) -> Any:
            return (lambda *told: 0 if asking.is_ours else callback(*told)) if callable(callback) else callback

        return original(receiver, *map(deaf, args), **{name: deaf(each) for name, each in kwargs.items()})

    return method


@functools.cache
def _methods(module: Any) -> list[tuple[type, str, Function]]:
    methods = [
        (kind, name, _when_controlled(vars(kind)[name], stand_in))
        for kind, stand_ins in _StandIns(module).by_class().items()
        for name, stand_in in stand_ins.items()
    ]
    for name in ("set_trace_callback", "set_authorizer"):
        methods.append((module.Connection, name, _deaf_to_our_statements(vars(module.Connection)[name])))
    for kind, name, method in methods:
        functools.update_wrapper(method, vars(kind)[name])
        vars(method)[OPAQUE] = True  # what it does to a database is as unknown as what the C method does
    return methods


def _put(kind: type, name: str, value: object) -> None:
    """`setattr` refuses a built-in class."""
    gc.get_referents(vars(kind))[0][name] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


class _OnceImported:
    """Patches sqlite3 now, or else when it is imported, which it hears of as a finder that finds nothing."""

    def __init__(self) -> None:
        self._undo = ExitStack()
        self._is_patched = False

    def apply(self) -> Undo:
        self._is_patched = False
        if sys.modules.get("_sqlite3") is not None:
            self._patch()
        else:
            sys.meta_path.insert(0, self)
            self._undo.callback(self._stop_listening)
        return self._undo.close

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "sqlite3.dbapi2" and not self._is_patched:
            with suppress(ImportError):  # the program's own import will raise it
                unwatched(self._patch)

    def _stop_listening(self) -> None:
        with suppress(ValueError):  # the program has put back an older list
            sys.meta_path.remove(self)

    def _patch(self) -> None:
        for kind, name, method in _methods(importlib.import_module("_sqlite3")):
            self._undo.callback(_put, kind, name, vars(kind)[name])
            _put(kind, name, method)
        self._is_patched = True


PATCHES: list[Patch] = [_OnceImported()]
