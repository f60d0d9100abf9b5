"""What the objects of a class hold that threads could share. It is worked out once for each class."""

import _thread
import types
import weakref
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from ...core.origin import Origin, origin_of, origin_of_module
from .containers import WINDOWS, Mode, is_native, is_plain_key, is_subclass_of_container

_MISSING = object()


class Kind:
    def __init__(self, cls: type) -> None:
        self.is_container = is_subclass_of_container(cls)
        self.is_window = cls in WINDOWS if type(cls) is type else False
        self.is_class = issubclass(cls, type)
        self.is_module = issubclass(cls, types.ModuleType)
        has_slots = any(vars(base).get("__slots__") for base in cls.__mro__)
        self.has_attributes = (
            (bool(cls.__dictoffset__) or has_slots or cls is types.CellType)
            and not issubclass(cls, _thread._local)
            and origin_of_module(vars(cls).get("__module__")) is not Origin.TOOLKIT
        )
        #: Whether it can be referred to weakly.
        self.weak = bool(cls.__weakrefoffset__)
        #: For a container: the operators that it has not overridden.
        self.native = frozenset(
            name
            for name in ("__getitem__", "__setitem__", "__delitem__", "__contains__", "__iter__", "__len__")
            if self.is_container and is_native(class_attribute(cls, name))
        )
        self.is_plain = self.native >= {"__getitem__", "__setitem__"} or cls is set
        self.fills_itself = self.is_container and class_attribute(cls, "__missing__") is not None
        self.is_text = cls is str or cls is bytes
        self._stored: dict[str, bool] = {}
        self._loaded: dict[str, bool] = {}
        self._class = weakref.ref(cls, partial(_kinds.pop, id(cls)))

    def is_read_natively(self, mode: Mode) -> bool:
        return mode is not Mode.SIZE or "__len__" in self.native

    def loads(self, cls: type, name: str) -> bool:
        """Whether reading this attribute runs no code."""
        if (loaded := self._loaded.get(name)) is None:
            attribute = class_attribute(cls, name)
            loaded = self._loaded[name] = (
                type(class_attribute(cls, "__getattribute__")) is types.WrapperDescriptorType
                and class_attribute(cls, "__getattr__") is None
                and (type(attribute) is types.MemberDescriptorType or not is_computed(attribute))
            )
        return loaded

    def stores(self, cls: type, name: str) -> bool:
        """Whether assigning this attribute stores it. A property or a `__setattr__` is watched from within."""
        if (stored := self._stored.get(name)) is None:
            attribute = class_attribute(cls, name)
            stored = self._stored[name] = type(class_attribute(cls, "__setattr__")) is types.WrapperDescriptorType and (
                type(attribute) in (types.MemberDescriptorType, types.GetSetDescriptorType)
                or class_attribute(type(attribute), "__set__") is None
            )
        return stored


_kinds: dict[int, Kind] = {}


def kind_of(value: object) -> Kind:
    try:
        return _kinds[id(type(value))]
    except KeyError:
        return _kinds.setdefault(id(type(value)), Kind(type(value)))


def class_attribute(cls: type, name: str) -> Any:
    for base in cls.__mro__:
        if (found := base.__dict__.get(name, _MISSING)) is not _MISSING:
            return found
    return None


def peek(owner: object, name: str) -> Any:
    """An attribute as it is stored, or None. No code of the user's runs."""
    cls = type(owner)
    if issubclass(cls, type):
        return class_attribute(owner, name)  # type: ignore[arg-type]
    inherited = class_attribute(cls, name)
    if type(inherited) is types.FunctionType:
        return inherited
    if inherited is not None and type(inherited) is not types.MemberDescriptorType and is_computed(inherited):
        return None
    try:
        return object.__getattribute__(owner, name)
    except AttributeError:
        return None


def will_be_cached(owner: object, name: str) -> bool:
    """Whether reading it runs a `cached_property` and stores the result. From Python 3.12 on, no lock guards that."""
    attribute = class_attribute(type(owner), name)
    return (
        type(attribute) is cached_property
        and not hasattr(attribute, "lock")
        and bool(type(owner).__dictoffset__)
        and name not in object.__getattribute__(owner, "__dict__")
    )


def factory_for(box: Any, key: object) -> Callable[[], Any] | None:
    """What a `defaultdict` will call for a missing key, if that is Python code, during which other threads may run."""
    if class_attribute(type(box), "__missing__") is not defaultdict.__missing__ or not is_plain_key(key):
        return None
    factory = box.default_factory
    initializer = class_attribute(factory, "__init__") if issubclass(type(factory), type) else factory
    is_python = (
        type(initializer) is types.FunctionType and origin_of(initializer.__code__.co_filename) is not Origin.TOOLKIT
    )
    return factory if is_python and not dict.__contains__(box, key) else None


def is_computed(attribute: object) -> bool:
    return class_attribute(type(attribute), "__get__") is not None
