"""What a call is taken to touch, if no table says exactly."""

import io
import operator
import os
import types
from pathlib import PurePath
from typing import Any

from ...core.current import unwatched
from ..races.callees import C_FUNCTIONS, module_of
from ..races.containers import UNBOUND_BUILT_IN, Mode, takes_containers
from ..races.foreign import Code, code_of, effect_on_arguments, effect_outside, has_gil
from ..races.kinds import kind_of, module_of_class
from ..races.log import Log
from ..races.reach import ATOMS, CACHED_FUNCTION, Depth
from ..races.site import AccessSite
from .foreign import Touch, write_to


def unknown_effect(
    log: Log, site: AccessSite, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Touch | None:
    cls = type(function)
    given = [*args, *kwargs.values()]
    python = function.__func__ if cls is types.MethodType else function
    if type(python) is types.FunctionType:
        return _effect_of_python(log, site, python, [function.__self__] if cls is types.MethodType else [], given)
    if cls is CACHED_FUNCTION:
        return Touch([function], [*given, function.__wrapped__], Mode.CONTENTS, depth=Depth.ITEMS)
    if cls in (operator.itemgetter, operator.attrgetter):
        return Touch(given=given, mode=Mode.CONTENTS)
    if cls not in C_FUNCTIONS and not issubclass(cls, type):
        module = module_of_class(cls)
        changed = [function, getattr(function, "__self__", None)]
        return Touch(changed, given, effect_on_arguments(module), effect_outside(module, "__call__"))
    module = module_of(function)
    name = function.__name__
    receiver = None if issubclass(cls, type) else getattr(function, "__self__", None)
    if cls in UNBOUND_BUILT_IN and given:
        receiver = given.pop(0)
    if module in ("sqlite3", "_sqlite3"):
        return _effect_on_sqlite(name, receiver, given)
    outside = effect_outside(module, name)
    mode = effect_on_arguments(module)
    if module in ("_io", "io"):
        if name in ("text_encoding", "__enter__"):
            return None
        if name in ("write", "flush") and ATOMS.issuperset(map(type, given)):
            write_to(log, site, [receiver], name, args)
            return None
        outside = _effect_on_files(function, receiver, args, kwargs)
    elif module == "builtins" and name == "input":
        outside = Mode.CHANGE
    kind = kind_of(receiver)
    if mode is not Mode.CHANGE and not has_gil() and not kind.is_container:
        log.unwatched.not_atomic.add(site)
    if kind.is_container:
        return Touch(given=given, mode=mode, depth=Depth.TOP, boxes=[receiver])
    changed = [receiver] if kind.is_foreign else []
    if kind.is_iterator or kind.is_window:
        return Touch(given=[receiver, *given], mode=Mode.ORDER, outside=outside, depth=Depth.TOP)
    only_takes_items = module in ("builtins", "math", "itertools", "collections") and name != "dir" and not changed
    return Touch(changed, given, mode, outside, Depth.TOP if only_takes_items else Depth.FIELDS)


def _effect_of_python(
    log: Log, site: AccessSite, function: types.FunctionType, receivers: list[Any], given: list[Any]
) -> Touch:
    code = code_of(function)
    module = str(function.__module__).partition(".")[0]
    if module == "re":
        return Touch(given=given, mode=Mode.ORDER, depth=Depth.ITEMS)
    if code is Code.LIBRARY and takes_containers(function):
        return Touch(given=given, mode=Mode.CHANGE if function.__name__ == "shuffle" else Mode.ORDER, depth=Depth.ITEMS)
    if module == "asyncio":  # a loop leads to all of the program
        log.unwatched.not_atomic.add(site)
        for each in receivers:
            log.note(site, log.place_of(site, each), Mode.CHANGE, None)
        return Touch()
    if code is Code.OPAQUE and receivers and any(each.__module__ == "sqlite3" for each in type(receivers[0]).__mro__):
        return _effect_on_sqlite(function.__name__, receivers[0], given)
    if code is not Code.OPAQUE:
        log.unwatched.not_atomic.add(site)
    if code is Code.GENERATED:
        return Touch(given=[*receivers, *given], mode=Mode.CONTENTS, depth=Depth.ITEMS)
    return Touch(receivers, given, outside=Mode.CHANGE)


def _effect_on_sqlite(name: str, receiver: object, given: list[Any]) -> Touch:
    """Statements touch one item of the outside world, so that opening or closing does not race with them."""
    first = given[0] if given else None
    outside: Mode | None = Mode.SET
    if name in ("cursor", "close", "__enter__"):  # what a transaction has not committed, nobody else has seen
        outside = None
    elif name.startswith("fetch") or (type(first) is str and first.lstrip()[:6].lower() == "select"):
        outside = Mode.GET
    elif name in ("connect", "Connection"):
        is_path = type(first) is str or issubclass(type(first), PurePath)
        exists = is_path and (first == ":memory:" or unwatched(os.path.exists, first))
        outside = Mode.SIZE if exists else Mode.CHANGE
    return Touch([receiver], given, Mode.ORDER, outside, Depth.ITEMS)


def _effect_on_files(function: Any, stream: object, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Mode | None:
    in_memory = (io.StringIO, io.BytesIO)
    if issubclass(type(stream), in_memory) or function in in_memory:
        return None
    if function.__name__ == "open":
        how = args[1] if len(args) > 1 else kwargs.get("mode", "r")
    else:
        how = getattr(stream, "mode", None) if module_of_class(type(stream)) == "_io" else None
    return Mode.ORDER if how in ("r", "rb", "rt") else Mode.CHANGE
