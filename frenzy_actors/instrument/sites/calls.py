"""Calls that touch shared state from unwatched code: a container's methods, `getattr`, `heappush` and the like."""

import functools
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any

from ..races.access import Access
from ..races.callees import C_FUNCTIONS, makers_of, needs_a_look
from ..races.containers import (
    DEEP_BUILTINS,
    METHODS,
    STORING,
    Keyed,
    Mode,
    behind,
    effect_on_first_argument,
    keeps_some_order,
    method_of,
    resolve,
    takes_containers,
)
from ..races.foreign import Code, code_of, has_gil, package_of
from ..races.kinds import class_attribute, kind_of
from ..races.log import Log, active_log
from ..races.reach import Depth
from ..races.site import AccessSite
from .foreign import Touch, enter, is_native_attribute, step_at_callbacks, touch, use_attribute, use_operator, write_to
from .unknown import unknown_effect

__frenzy_calls__ = True

_ON_ATTRIBUTES = {
    **dict.fromkeys(("getattr", "hasattr", "__getattribute__"), Mode.GET),
    **dict.fromkeys(("setattr", "__setattr__"), Mode.SET),
    **dict.fromkeys(("delattr", "__delattr__"), Mode.RESIZE),
}
_BUILT_INS = frozenset(map(id, (getattr, hasattr, setattr, delattr, vars)))
#: A container's methods that may run an iterator or a callback.
_CONSUMING = frozenset({"extend", "extendleft", "update", "sort", "__init__"})
_SLOTS = (types.WrapperDescriptorType, types.MethodWrapperType)


def drop_our_frame(error: BaseException) -> None:
    """A bare `raise` does not put it back, so the traceback is as it would be unwatched."""
    if (traceback := BaseException.__traceback__.__get__(error)) is not None:  # type: ignore[union-attr]
        BaseException.with_traceback(error, traceback.tb_next)


def prepared(log: Log, site: AccessSite, function: Any) -> Any:
    """What to call in place of a function, just now."""
    if not needs_a_look(function):
        return function
    cls = type(function)
    if cls is functools.partial:
        inner = prepared(log, site, function.func)
        return function if inner is function.func else functools.partial(inner, *function.args, **function.keywords)
    if method_of(function) is not None or cls in C_FUNCTIONS:
        return watched(site, function)
    receiver = None
    if cls is types.MethodType:
        receiver = function.__self__
        parts = [function.__func__]
    elif issubclass(cls, type):
        parts = makers_of(function)
    elif cls is types.FunctionType:
        parts = [function]
    else:
        receiver = function
        parts = [class_attribute(cls, "__call__")]
    python = [each for each in parts if type(each) is types.FunctionType]
    are_entered = [enter(log, site, each, receiver) for each in python]
    if (
        not python
        or not all(are_entered)
        or any(code_of(each) is Code.LIBRARY and takes_containers(each) for each in python)
    ):
        return watched(site, function)
    return function


def watched(site: AccessSite, function: Any) -> Callable[..., Any]:
    """The function, for one call, which is logged once its arguments are known."""

    def call(*args: Any, **kwargs: Any) -> Any:
        access: Access | None = None
        try:
            if (log := active_log(site)) is None:
                return function(*args, **kwargs)
            effect = _effect_of(log, site, function, args, kwargs)
            if not isinstance(effect, Touch):
                access = effect
                result = function(*args, **kwargs)
            else:
                access = touch(log, site, effect, getattr(function, "__name__", "call"), args)
                segment = log.segment
                stop = None if access is None else step_at_callbacks(log, site, effect, sys._getframe())
                try:
                    result = function(*args, **kwargs)
                finally:
                    if stop is not None:
                        stop()
                if access is None and log.segment is not segment and (log := active_log(site)) is not None:
                    touch(log, site, effect, "call")  # a callback has let other threads run
        except BaseException as error:
            if access is not None:
                access.raised(error)
            drop_our_frame(error)
            raise
        if access is not None:
            access.returned(result)
        return result

    return call


def _effect_of(
    log: Log, site: AccessSite, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Touch | Access | None:
    """What is known exactly is logged here and now. For anything else, returns what the call is taken to touch."""
    if (method := method_of(function)) is not None:
        box, name = method
        if box is None and args and kind_of(args[0]).is_container:
            box = args[0]
            args = args[1:]
        if box is None:
            return None
        if name in _CONSUMING and not all(map(_is_simple, (*args, *kwargs.values()))):
            return Touch(given=[*args, *kwargs.values()], mode=Mode.ORDER, depth=Depth.TOP, boxes=[box])
        return log_method(log, site, box, name, args)
    if function is print:
        return _log_print(log, site, args, kwargs)
    if function is next and args:
        is_python = type(class_attribute(type(args[0]), "__next__")) is types.FunctionType
        if is_python:
            use_operator(log, site, args[0], kind_of(args[0]), Mode.CHANGE)
        return None if is_python else Touch(given=args[:1], mode=Mode.ORDER, depth=Depth.TOP)
    if (mode := effect_on_first_argument(function)) is not None:
        return _log_known_function(log, site, function, mode, args, kwargs)
    if id(function) in _BUILT_INS or (type(function) in _SLOTS and function.__name__ in _ON_ATTRIBUTES):
        return _log_attribute_call(log, site, function, args)
    return unknown_effect(log, site, function, args, kwargs)


def _is_simple(value: object) -> bool:
    """Whether reading it runs no code, and takes nothing out of it."""
    kind = kind_of(value)
    return not (kind.is_foreign or kind.is_iterator or callable(value))


def _log_print(log: Log, site: AccessSite, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Access | None:
    if len(args) > 1 or kwargs:  # a lone argument has a site of its own
        touch(log, site, Touch(given=args, mode=Mode.ORDER, depth=Depth.ITEMS), "print", args)
    write_to(log, site, [sys.stdout if kwargs.get("file") is None else kwargs["file"]], "print", args)
    return None


def _log_known_function(
    log: Log, site: AccessSite, function: Any, mode: Mode, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Touch | Access | None:
    if mode is Mode.CONTENTS and args and keeps_some_order(function, args[0], kwargs.get("key")):
        mode = Mode.ORDER
    if mode is not Mode.CHANGE:
        if not has_gil():
            log.unwatched.not_atomic.add(site)
        is_deep = function.__name__ in (*DEEP_BUILTINS, "format_map")
        if is_deep or not all(map(_is_simple, (*args, *kwargs.values()))):
            return Touch(given=[*args, *kwargs.values()], mode=mode, depth=Depth.ITEMS if is_deep else Depth.TOP)
    first = _containers_in(args[:1])
    others = _containers_in(args[1:])
    if not first and not others:
        return None
    access = log.step_before(site, mode, function.__name__, args)
    log.note_all(site, first, mode, access)
    log.note_all(site, others, Mode.ORDER, access)
    return access


def _log_attribute_call(log: Log, site: AccessSite, function: Any, args: tuple[Any, ...]) -> Access | None:
    if type(function) is types.MethodWrapperType:
        args = (function.__self__, *args)
    if function is vars and args:
        log.alias_dict(site, args[0])
    elif len(args) > 1 and type(args[1]) is str and kind_of(args[0]).has_attributes:
        mode = _ON_ATTRIBUTES[function.__name__]
        access = log_attribute(site, args[0], args[1], mode, raw=type(function) in _SLOTS)
        if access is not None and mode is Mode.SET and len(args) > 2:
            access.put(args[2])
        return access
    return None


def _containers_in(values: Sequence[Any]) -> list[Any]:
    boxes = []
    for value in values:
        kind = kind_of(value)
        if kind.is_window:
            boxes += behind(value)
        elif kind.is_container:
            boxes.append(value)
    return boxes


def log_method(log: Log, site: AccessSite, box: Any, name: str, args: Sequence[Any]) -> Access | None:
    effect = METHODS[name]
    key = None
    if type(method := class_attribute(type(box), name)) is types.FunctionType and code_of(method) is Code.LIBRARY:
        log.unwatched.packages[site].add(package_of(method.__code__, method.__globals__))  # it is not one step
    access = log.step_before(site, effect.at_most if isinstance(effect, Keyed) else effect, name, args)
    if isinstance(effect, Keyed):
        effect, key = resolve(box, name, effect, args[0]) if args else (effect.at_most, None)
    log.note(site, log.items_of(site, box), effect, key, access)
    if name not in STORING:
        log.note_all(site, _containers_in(args), Mode.ORDER, access)
    return access


def log_attribute(site: AccessSite, owner: Any, name: str, mode: Mode, raw: bool = False) -> Access | None:
    """`raw` is for `object.__setattr__`, which passes by the class's own."""
    if (log := active_log(site)) is None:
        return None
    kind = kind_of(owner)
    if is_native_attribute(owner, name, kind):
        return touch(log, site, Touch(changed=[owner]))
    if not raw:
        use_attribute(log, site, owner, name, kind)
    access = log.step_before(site, mode)
    log.note_attribute(site, owner, name, mode, kind, access, raw)
    return access
