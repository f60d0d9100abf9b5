"""What a call is taken to touch, if no table says exactly."""

import io
import operator
import types
from typing import Any

from ..races.callees import C_FUNCTIONS, UNBOUND, module_of
from ..races.containers import Mode, takes_containers
from ..races.foreign import Code, code_of, effect_on_arguments, effect_outside, has_gil
from ..races.kinds import kind_of
from ..races.log import Log
from ..races.reach import ATOMS, CACHED_FUNCTION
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
        return Touch([function], [*given, function.__wrapped__], Mode.CONTENTS, into_fields=False)
    if cls in (operator.itemgetter, operator.attrgetter):
        return Touch(given=given, mode=Mode.CONTENTS)
    if cls not in C_FUNCTIONS and not issubclass(cls, type):
        return Touch([function, getattr(function, "__self__", None)], given, outside=Mode.CHANGE)
    module = module_of(function)
    name = function.__name__
    receiver = None if issubclass(cls, type) else getattr(function, "__self__", None)
    if cls in UNBOUND and given:
        receiver = given.pop(0)
    outside = effect_outside(module, name)
    mode = effect_on_arguments(module)
    if module in ("_io", "io"):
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
        return Touch(given=given, mode=mode, into_fields=False, boxes=[receiver])
    changed = [receiver] if kind.is_native or kind.is_iterator else []
    if kind.is_iterator or kind.is_window:
        return Touch(given=[receiver, *given], mode=Mode.ORDER, outside=outside, into_fields=False)
    return Touch(changed, given, mode, outside, into_fields=module not in ("builtins", "math", "itertools"))


def _effect_of_python(
    log: Log, site: AccessSite, function: types.FunctionType, receivers: list[Any], given: list[Any]
) -> Touch:
    code = code_of(function)
    if code is Code.LIBRARY and takes_containers(function):
        return Touch(given=given, mode=Mode.CHANGE if function.__name__ == "shuffle" else Mode.ORDER)
    if function.__module__.startswith("asyncio"):  # a loop leads to all of the program
        log.unwatched.not_atomic.add(site)
        for each in receivers:
            log.note(site, log.place_of(site, each), Mode.CHANGE, None)
        return Touch()
    if code is not Code.OPAQUE:
        log.unwatched.not_atomic.add(site)
    if code is Code.GENERATED:
        return Touch(given=[*receivers, *given], mode=Mode.CONTENTS, into_fields=False)
    return Touch(receivers, given, outside=Mode.CHANGE)


def _effect_on_files(function: Any, stream: object, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Mode | None:
    in_memory = (io.StringIO, io.BytesIO)
    if issubclass(type(stream), in_memory) or function in in_memory:
        return None
    if function.__name__ == "open":
        how = args[1] if len(args) > 1 else kwargs.get("mode", "r")
    else:
        how = getattr(stream, "mode", None) if type(stream).__module__ == "_io" else None
    return Mode.ORDER if how in ("r", "rb", "rt") else Mode.CHANGE
