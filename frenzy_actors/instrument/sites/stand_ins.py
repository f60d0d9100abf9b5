"""Objects that take the place of the user's for the length of one access, and log it just as it happens.

At a switch point that is after a step, so the access is the first thing that the step does.
"""

import operator
import types
from collections.abc import Callable
from typing import Any

from ...core import lazy
from ..races.containers import Mode, behind
from ..races.kinds import class_attribute, factory_for, is_changed_in_place, kind_of, will_be_cached
from ..races.log import active_log
from ..races.reach import Depth
from ..races.site import AccessSite, Use
from .calls import drop_our_frame, log_attribute, log_method, prepared
from .foreign import Touch, touch, use_operator

__frenzy_calls__ = True

_UNBOUND = object()


class _StandIn(tuple[AccessSite, Any]):
    """A site and its object. It is a tuple so that it has no attribute of its own to get in the way."""

    __slots__ = ()

    def __new__(cls, site: AccessSite, target: Any) -> Any:
        return tuple.__new__(cls, (site, target))


_parts: Callable[[_StandIn], Any] = tuple.__iter__


class Attributes(_StandIn):
    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        site, owner = _parts(self)
        try:
            access = log_attribute(site, owner, name, Mode.GET)
            if will_be_cached(owner, name):  # as the property does, but with a step before the store
                value = class_attribute(type(owner), name).func(owner)
                if (store := log_attribute(site, owner, name, Mode.SET, raw=True)) is not None:
                    store.put(value)
                object.__getattribute__(owner, "__dict__")[name] = value
                return _updated(site, value)
            value = getattr(owner, name)
        except BaseException as error:
            drop_our_frame(error)
            raise
        if access is not None:
            access.got(value)
        return _updated(site, value)

    def __setattr__(self, name: str, value: Any) -> None:
        site, owner = _parts(self)
        try:
            if (access := log_attribute(site, owner, name, Mode.SET)) is not None:
                access.put(value)
            setattr(owner, name, value)
        except BaseException as error:
            drop_our_frame(error)
            raise

    def __delattr__(self, name: str) -> None:
        site, owner = _parts(self)
        try:
            log_attribute(site, owner, name, Mode.RESIZE)
            delattr(owner, name)
        except BaseException as error:
            drop_our_frame(error)
            raise


class Methods(_StandIn):
    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        site, owner = _parts(self)
        try:
            kind = kind_of(owner)
            if kind.has_attributes and not kind.is_container and not kind.is_native:
                log_attribute(site, owner, name, Mode.GET)
            method = getattr(owner, name)
            log = active_log(site)
            return method if log is None else prepared(log, site, method)
        except BaseException as error:
            drop_our_frame(error)
            raise


class Managed(_StandIn):
    """A context manager that is written in C, such as a file."""

    __slots__ = ()

    def __enter__(self) -> Any:
        site, manager = _parts(self)
        return Methods(site, manager).__enter__()

    def __exit__(self, *raised: Any) -> Any:
        site, manager = _parts(self)
        return Methods(site, manager).__exit__(*raised)


class Items(_StandIn):
    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        site, box = _parts(self)
        try:
            access = _log_item(site, box, "__getitem__", key)
            if access is not None and (factory := factory_for(box, key)) is not None:  # a step before its store
                value = factory()
                self[key] = value
                return _updated(site, value)
            value = box[key]
        except BaseException as error:
            drop_our_frame(error)
            raise
        if access is not None:
            access.got(value)
        return _updated(site, value)

    def __setitem__(self, key: Any, value: Any) -> None:
        site, box = _parts(self)
        try:
            if (access := _log_item(site, box, "__setitem__", key)) is not None:
                access.put(value)
            box[key] = value
        except BaseException as error:
            drop_our_frame(error)
            raise

    def __delitem__(self, key: Any) -> None:
        site, box = _parts(self)
        try:
            _log_item(site, box, "__delitem__", key)
            del box[key]
        except BaseException as error:
            drop_our_frame(error)
            raise

    def __contains__(self, key: Any) -> bool:
        site, box = _parts(self)
        try:
            access = _log_item(site, box, "__contains__", key)
            found = key in box
        except BaseException as error:
            drop_our_frame(error)
            raise
        if access is not None:
            access.got(found)
        return found


def _log_item(site: AccessSite, box: Any, method: str, key: Any) -> Any:
    if (log := active_log(site)) is None:
        return None
    kind = kind_of(box)
    if kind.is_iterator:
        return touch(log, site, Touch(given=[box], mode=Mode.ORDER, depth=Depth.ITEMS))
    if kind.is_window:
        log.touch_all(site, behind(box), Mode.CONTENTS)
    if method in kind.native:
        return log_method(log, site, box, method, (key,))
    return use_operator(log, site, box, kind, Mode.CONTENTS) if kind.is_foreign else None


def _updated(site: AccessSite, value: Any) -> Any:
    return _InPlace(site, value) if site.use is Use.UPDATE and is_changed_in_place(value) else value


class _InPlace(_StandIn):
    """The left side of `+=` and its kin, if that is something which they may change in place."""

    __slots__ = ()


def _in_place(name: str) -> Callable[[_InPlace, Any], Any]:
    def change(self: _InPlace, other: Any) -> Any:
        site, box = _parts(self)
        try:
            if (log := active_log(site)) is not None:
                if (kind := kind_of(box)).is_container:
                    log_method(log, site, box, "__iadd__", (other,))
                else:
                    use_operator(log, site, box, kind, Mode.CHANGE)
            return getattr(operator, name)(box, other)
        except BaseException as error:
            drop_our_frame(error)
            raise

    return change


_OPERATORS = "add sub mul matmul truediv floordiv mod pow lshift rshift and xor or"
for _name in _OPERATORS.split():
    setattr(_InPlace, f"__i{_name}__", _in_place(f"i{_name}"))


class Variable:
    """A global, or a closure cell, as the attribute `value`."""

    __slots__ = ("_cell", "_frame", "_site")

    def __init__(self, site: AccessSite, cell: types.CellType | None, frame: types.FrameType) -> None:
        self._site = site
        self._cell = cell
        self._frame = frame

    def peek(self) -> Any:
        if self._cell is None:
            value = self._frame.f_globals.get(self._site.label, _UNBOUND)
            return self._frame.f_builtins.get(self._site.label, _UNBOUND) if value is _UNBOUND else value
        try:
            return self._cell.cell_contents
        except ValueError:
            return _UNBOUND

    def _log(self, mode: Mode) -> Any:
        if (log := active_log(self._site)) is None:
            return None
        access = log.step_before(self._site, mode)
        place, key = log.variable(self._site, self._cell, self._frame.f_globals)
        log.note(self._site, place, mode, key, access)
        return access

    def log_read(self) -> None:
        if (access := self._log(Mode.GET)) is not None and (value := self.peek()) is not _UNBOUND:
            access.got(value)

    def log_write(self, value: Any) -> None:
        if (access := self._log(Mode.SET)) is not None and value is not ...:
            access.put(value)

    def _unbound(self) -> NameError:
        name = self._site.label
        if self._cell is None:
            return NameError(f"name {name!r} is not defined", name=name)
        lack = f"variable {name!r} where it is not associated with a value"
        if name in self._frame.f_code.co_freevars:
            return NameError(f"cannot access free {lack} in enclosing scope", name=name)
        return UnboundLocalError(f"cannot access local {lack}")

    @property
    def value(self) -> Any:
        try:
            if self._cell is None:
                lazy.resolve(self._frame.f_globals, self._site.label)
            self.log_read()
            if (value := self.peek()) is _UNBOUND:
                raise self._unbound()
        except BaseException as error:
            drop_our_frame(error)
            raise
        return _updated(self._site, value)

    @value.setter
    def value(self, value: Any) -> None:
        self.log_write(value)
        if self._cell is None:
            self._frame.f_globals[self._site.label] = value
        else:
            self._cell.cell_contents = value

    @value.deleter
    def value(self) -> None:
        try:
            self._log(Mode.RESIZE)
            if self._cell is not None and self.peek() is not _UNBOUND:
                del self._cell.cell_contents
            elif self._cell is not None or self._frame.f_globals.pop(self._site.label, _UNBOUND) is _UNBOUND:
                raise self._unbound()
        except BaseException as error:
            drop_our_frame(error)
            raise
