"""Calls that touch shared state from unwatched code: a container's methods, `getattr`, `heappush` and the like."""

import types
from collections.abc import Callable, Sequence
from typing import Any

from ..races.access import Access
from ..races.containers import (
    METHODS,
    STORING,
    Keyed,
    Mode,
    behind,
    effect_on_first_argument,
    method_of,
    reads_within,
    resolve,
    within,
)
from ..races.kinds import kind_of
from ..races.log import Log, active_log
from ..races.site import AccessSite

_ON_ATTRIBUTES = {
    **dict.fromkeys(("getattr", "hasattr", "__getattribute__"), Mode.GET),
    **dict.fromkeys(("setattr", "__setattr__"), Mode.SET),
    **dict.fromkeys(("delattr", "__delattr__"), Mode.RESIZE),
}
_BUILT_INS = frozenset(map(id, (getattr, hasattr, setattr, delattr, vars, next)))
_SLOTS = (types.WrapperDescriptorType, types.MethodWrapperType)


def drop_our_frame(error: BaseException) -> None:
    """A bare `raise` does not put it back, so the traceback is as it would be unwatched."""
    if (traceback := BaseException.__traceback__.__get__(error)) is not None:  # type: ignore[union-attr]
        BaseException.with_traceback(error, traceback.tb_next)


def is_watched_call(function: Any) -> bool:
    return (
        id(function) in _BUILT_INS
        or (type(function) in _SLOTS and function.__name__ in _ON_ATTRIBUTES)
        or method_of(function) is not None
        or effect_on_first_argument(function) is not None
    )


def watched(site: AccessSite, function: Any) -> Callable[..., Any]:
    """The function, for one call, which is logged once its arguments are known."""

    def call(*args: Any, **kwargs: Any) -> Any:
        access = None
        try:
            if (log := active_log()) is not None:
                access = _log_call(log, site, function, args)
            result = function(*args, **kwargs)
        except BaseException as error:
            if access is not None:
                access.raised(error)
            drop_our_frame(error)
            raise
        if access is not None:
            access.returned(result)
        return result

    return call


def _log_call(log: Log, site: AccessSite, function: Any, args: tuple[Any, ...]) -> Access | None:
    if (method := method_of(function)) is not None:
        box, name = method
        if box is None and args and kind_of(args[0]).is_container:
            box = args[0]
            args = args[1:]
        return None if box is None else log_method(log, site, box, name, args)
    if (mode := effect_on_first_argument(function)) is not None:
        first = _containers_in(args[:1])
        others = _containers_in(args[1:])
        if reads_within(function):
            first, others = [], [*first, *others, *within(args)]
        if not first and not others:
            return None
        access = log.step_before(site, mode, function.__name__, args)
        log.note_all(site, first, mode, access)
        log.note_all(site, others, Mode.ORDER, access)
        return access
    if type(function) is types.MethodWrapperType:
        args = (function.__self__, *args)
    if function is vars and args:
        log.alias_dict(site, args[0])
    elif function is next and args:
        return _log_next(log, site, args[0])
    elif len(args) > 1 and type(args[1]) is str and kind_of(args[0]).has_attributes:
        mode = _ON_ATTRIBUTES[function.__name__]
        raw = type(function) in _SLOTS
        access = log_attribute(site, args[0], args[1], mode, raw)
        if access is not None and mode is Mode.SET and len(args) > 2:
            access.put(args[2])
        return access
    return None


def _log_next(log: Log, site: AccessSite, iterator: Any) -> Access | None:
    """An iterator is shared state too, as a counter often is. One that is written in Python is watched from within."""
    if kind_of(iterator).has_attributes:
        return None
    access = log.step_before(site, Mode.CHANGE, "next", (iterator,))
    log.note_all(site, [iterator], Mode.CHANGE, access)
    log.note_all(site, _containers_in([iterator]), Mode.ORDER, access)
    return access


def _containers_in(values: Sequence[Any]) -> list[Any]:
    boxes = []
    for value in values:
        kind = kind_of(value)
        boxes += behind(value) if kind.is_window else [value] if kind.is_container else []
    return boxes


def log_method(log: Log, site: AccessSite, box: Any, name: str, args: Sequence[Any]) -> Access | None:
    effect = METHODS[name]
    key = None
    access = log.step_before(site, effect.at_most if isinstance(effect, Keyed) else effect, name, args)
    if isinstance(effect, Keyed):
        effect, key = resolve(box, name, effect, args[0]) if args else (effect.at_most, None)
    log.note(site, log.items_of(site, box), effect, key, access)
    if name not in STORING:
        log.note_all(site, _containers_in(args), Mode.ORDER, access)
    return access


def log_attribute(site: AccessSite, owner: Any, name: str, mode: Mode, raw: bool = False) -> Access | None:
    """`raw` is for `object.__setattr__`, which passes by the class's own."""
    if (log := active_log()) is None:
        return None
    access = log.step_before(site, mode)
    log.note_attribute(site, owner, name, mode, kind_of(owner), access, raw)
    return access
