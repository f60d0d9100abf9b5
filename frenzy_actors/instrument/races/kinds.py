"""What the objects of a class hold that threads could share. It is worked out once for each class."""

import _thread
import types
import weakref
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from ...core.origin import Origin, origin_of, origin_of_module
from .containers import UNBOUND_BUILT_IN, WINDOWS, Mode, is_native, is_plain_key, is_subclass_of_container
from .foreign import Code, is_unseen, unwatched_code_of, words

_MISSING = object()
#: By module and name, since most of these modules are not loaded.
_IMMUTABLE = words(
    """builtins.int builtins.float builtins.complex builtins.str builtins.bytes builtins.tuple builtins.frozenset
    builtins.range builtins.slice builtins.NoneType builtins.ellipsis builtins.NotImplementedType
    builtins.frozendict
    re.Pattern re.Match datetime.date datetime.time datetime.timedelta datetime.tzinfo decimal.Decimal
    fractions.Fraction uuid.UUID pathlib.PurePath _struct.Struct operator.itemgetter operator.attrgetter
    posix.DirEntry nt.DirEntry"""
)
#: C classes whose objects hold only what an attribute shows, or are part of the program's code.
_TRANSPARENT = words(
    """object function method builtin_function_or_method builtin_method
    method_descriptor wrapper_descriptor method-wrapper module
    code frame traceback cell property classmethod staticmethod super coroutine async_generator
    member_descriptor getset_descriptor classmethod_descriptor ReferenceType partial"""
)
_NO_OPERATORS = frozenset({"__init__", "__new__", "__del__", "__call__", "__getattr__", "__setattr__", "__delattr__"})


class Kind:
    def __init__(self, cls: type) -> None:
        self.is_container = is_subclass_of_container(cls)
        self.is_window = cls in WINDOWS if type(cls) is type else False
        self.is_class = issubclass(cls, type)
        self.is_module = issubclass(cls, types.ModuleType)
        has_slots = any(vars(base).get("__slots__") for base in cls.__mro__)
        is_immutable = _is_immutable(cls)
        #: Whether C code keeps a state in it that we know nothing of.
        self.is_native = not (self.is_container or self.is_window or self.is_class or is_immutable) and any(
            map(_keeps_unknown_state, cls.__mro__)
        )
        #: Whether each use takes something out of it.
        self.is_iterator = (self.is_native or self.is_window) and class_attribute(cls, "__next__") is not None
        #: Its special methods that may be unwatched Python code.
        self.operators = [] if is_immutable or self.is_class else _foreign_operators(cls)
        #: Whether an operator may enter unwatched code with it, other than a container's own.
        self.is_foreign = (
            self.is_native or bool(self.operators) or issubclass(cls, types.SimpleNamespace | BaseException)
        )
        #: Whether it shows what the program has printed or logged.
        self.is_capture = cls.__name__ in ("CaptureFixture", "LogCaptureFixture", "LogCaptureHandler")
        self.has_attributes = (
            (bool(cls.__dictoffset__) or has_slots or cls is types.CellType or self.is_native)
            and not (is_immutable and _origin(cls) is Origin.STANDARD)  # whose attributes are only caches
            and not issubclass(cls, _thread._local)
            and (_origin(cls) is not Origin.TOOLKIT or self.is_native)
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
        self._foreign: dict[str, list[types.FunctionType]] = {}
        self._stored: dict[str, bool] = {}
        self._loaded: dict[str, bool] = {}
        #: Its callback forgets this when the class dies, since another may get the address.
        self._class = weakref.ref(cls, partial(_kinds.pop, id(cls)))

    def is_read_natively(self, mode: Mode) -> bool:
        return mode is not Mode.SIZE or "__len__" in self.native

    def foreign_behind(self, cls: type, name: str) -> list[types.FunctionType]:
        if (found := self._foreign.get(name)) is None:
            found = self._foreign[name] = [each for each in _code_behind(cls, name) if may_be_foreign(each)]
        return found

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
            setter = class_attribute(cls, "__setattr__")
            is_generated = type(setter) is types.FunctionType and unwatched_code_of(setter) is Code.GENERATED
            stored = self._stored[name] = (type(setter) is types.WrapperDescriptorType or is_generated) and (
                type(attribute) in (types.MemberDescriptorType, types.GetSetDescriptorType)
                or class_attribute(type(attribute), "__set__") is None
            )
        return stored


def _origin(cls: type) -> Origin | None:
    return origin_of_module(vars(cls).get("__module__"))


def module_of_class(cls: type) -> str:
    try:
        return str(type.__getattribute__(cls, "__module__"))
    except AttributeError:  # it was made by code that is in no module
        return ""


def _is_immutable(cls: type) -> bool:
    return any(f"{module_of_class(base).partition('.')[0]}.{base.__name__}" in _IMMUTABLE for base in cls.__mro__)


def _keeps_unknown_state(cls: type) -> bool:
    module = module_of_class(cls)
    if issubclass(cls, BaseException) or (is_unseen(module) and cls.__name__ != "_lru_cache_wrapper"):
        return False
    if module in ("builtins", "weakref") and cls.__name__ in _TRANSPARENT:
        return False
    return any(type(each) in UNBOUND_BUILT_IN and each.__objclass__ is cls for each in vars(cls).values())


def _foreign_operators(cls: type) -> list[types.FunctionType]:
    names = {name for base in cls.__mro__ for name in vars(base) if type(name) is str and name[:2] == name[-2:] == "__"}
    methods = [class_attribute(cls, name) for name in sorted(names - _NO_OPERATORS) if "state" not in name]
    return [each for each in methods if type(each) is types.FunctionType and may_be_foreign(each)]


def may_be_foreign(function: types.FunctionType) -> bool:
    """Unlike whether it is watched just now, this holds for every search, and so may be cached."""
    code = unwatched_code_of(function)
    if code is Code.SOURCELESS:  # the user's own, which is watched if it has a source
        return function.__code__.co_filename.startswith("<")
    return code is not Code.KNOWN


_kinds: dict[int, Kind] = {}


def kind_of(value: object) -> Kind:
    try:
        return _kinds[id(type(value))]
    except KeyError:
        return _kinds.setdefault(id(type(value)), Kind(type(value)))


def is_changed_in_place(value: object) -> bool:
    """Whether `+=` and its kin may do that."""
    kind = kind_of(value)
    return kind.is_container or kind.is_foreign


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


def _code_behind(cls: type, name: str) -> list[Any]:
    """The Python functions that using this attribute of an object may run."""
    attribute = class_attribute(cls, name)
    found = [class_attribute(cls, each) for each in ("__getattribute__", "__setattr__", "__delattr__", "__getattr__")]
    if type(attribute) is property:
        found += [attribute.fget, attribute.fset, attribute.fdel]
    elif type(attribute) is cached_property:
        found.append(attribute.func)
    else:
        found += [class_attribute(type(attribute), each) for each in ("__get__", "__set__")]
    return [each for each in found if type(each) is types.FunctionType]


def is_cached_property(cls: type, name: str) -> bool:
    return type(class_attribute(cls, name)) is cached_property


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
