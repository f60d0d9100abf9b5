"""Turns an actor's or the laws' fields into a value that can be hashed, and that value into a new object.

Two frozen values are equal only if no handler could tell their originals apart. So 1, 1.0 and True differ, a dict
keeps its order, and two fields that hold one list differ from two that hold equal lists. A frozen value is one of:

- a string, an int or None, which stands for itself;
- a `Constant`, for whatever never changes or is shared: thawing gives back the very same object;
- a `_Again`, for a mutable object that has been met before;
- a tuple of a class, the content, the fields' names and the fields' values.
"""

import copy
from collections.abc import Hashable, Sequence
from logging import Logger
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import msgspec

from ..actor import Actor
from ..laws import Laws
from .objects import ATOMS, FROZEN_DICT, SINGLETONS, Refusal, base_of, content_of, fields_of, fill, is_immutable
from .sharing import Shared, field_title

Frozen = Hashable
_CODE = (type, FunctionType, ModuleType, Logger, *SINGLETONS)
#: These get their content as they are made.
_MADE_WHOLE = (tuple, frozenset, int, float, str, bytes, *FROZEN_DICT)


class Constant:
    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value


class _Again(NamedTuple):
    #: Mutable objects are numbered in the order in which they are met.
    number: int


class Owner(NamedTuple):
    """An actor or the laws, with the name by which a refusal calls it."""

    name: str
    value: object


class Freezer:
    def __init__(self, shared: Shared) -> None:
        self.shared = shared
        self._by_id: dict[int, Constant] = {}
        self._by_content: dict[Hashable, Constant] = {}
        self._names: dict[tuple[str, ...], tuple[str, ...]] = {}
        #: An instance of each class of struct, since a new one would run the user's `__post_init__`.
        self._structs: dict[type, Any] = {}
        #: The mutable objects of the owner that is being frozen: by id, the number, the object and its field.
        self._met: dict[int, tuple[int, object, str]] = {}
        self._owner = self._field = ""
        self._mutable_parts = 0

    def keep(self, value: object) -> Constant:
        """Let this very object stand for itself from now on."""
        constant = self._by_id[id(value)] = Constant(value)
        return constant

    def freeze(self, owners: Sequence[Owner]) -> list[Frozen]:
        """Whatever two of them hold becomes shared, and so may no longer change."""
        shared = self.shared
        for owner in owners:
            if id(type(owner.value)) not in shared.objects:
                shared.add_class_of(owner.value)
        while True:
            known = len(shared.objects)
            frozen = []
            held: set[int] = set()
            for owner in owners:
                frozen.append(self._freeze_owner(owner))
                for key in held & self._met.keys():
                    shared.add(field_title(owner.name, self._met[key][2]), self._met[key][1])
                held.update(self._met)
            if len(shared.objects) == known:
                return frozen

    def value(self, name: str, value: object) -> Constant:
        """A message, an event or a generator's state. One that could change is shared by all who get it."""
        self._met = {}
        self._owner = name
        self._field = type(value).__name__
        frozen = self._freeze(value)
        if not isinstance(frozen, Constant):
            self.shared.add(f"a {type(value).__name__} from {name}", value)
            return self.keep(value)
        return frozen

    def thaw(self, frozen: Frozen) -> Any:
        return self._thaw(frozen, [])

    def _freeze_owner(self, owner: Owner) -> Frozen:
        self._owner = owner.name
        self._met = {id(owner.value): (0, owner.value, "")}
        kind: type = type(owner.value)
        if base_of(kind) is not object:
            raise Refusal(f"{owner.name} is a {kind.__name__}, whose built-in base cannot be copied and compared")
        fields = fields_of(owner.value)
        values = []
        names = self._names.setdefault(names := tuple(sorted(fields)), names)
        for name in names:
            self._field = name
            if (function := self.shared.compared_by_identity.get(name)) and _holds_struct(fields[name]):
                raise Refusal(
                    f"{function} compares {field_title(owner.name, name)} by `is`. Give it a number, and use =="
                )
            try:
                values.append(self._freeze(fields[name]))
            except RecursionError:
                raise Refusal(f"{field_title(owner.name, name)} is nested too deeply") from None
        return kind, (), names, tuple(values)

    def _freeze(self, value: Any) -> Frozen:
        kind: type = type(value)
        if kind is str or kind is int or value is None:
            return value  # type: ignore[no-any-return]
        if (constant := self._by_id.get(id(value))) is not None:
            return constant
        if kind in ATOMS:
            return self._constant((kind, value if kind is bytes else repr(value)), value)
        if (met := self._met.get(id(value))) is not None:
            self._mutable_parts += 1
            return _Again(met[0])
        if kind is MethodType:
            return kind, (self._freeze(value.__func__), self._freeze(value.__self__)), (), ()
        if kind is BuiltinFunctionType and not isinstance(value.__self__, ModuleType | type | None):
            return kind, (value.__name__, self._freeze(value.__self__)), (), ()
        immutable = is_immutable(kind)
        if issubclass(kind, _CODE) or kind in (BuiltinFunctionType, object):
            return self._freeze_code(value)
        if id(value) in self.shared.objects and not (immutable and issubclass(kind, _MADE_WHOLE)):
            return self.keep(value)
        return self._freeze_object(value, kind, immutable)

    def _freeze_code(self, value: Any) -> Constant:
        if type(value) is FunctionType and not (value.__closure__ or value.__defaults__ or value.__kwdefaults__):
            self.shared.add(field_title(self._owner, self._field), first := self._constant(value.__code__, value).value)
            return self._by_id[id(first)]
        self.shared.add(field_title(self._owner, self._field), value)
        return self.keep(value)

    def _freeze_object(self, value: Any, kind: type, immutable: bool) -> Frozen:
        if (base := base_of(kind)) is None or issubclass(kind, Actor | Laws):
            why = "whose fields must be its own" if base else "which cannot be copied and compared"
            raise Refusal(f"{field_title(self._owner, self._field)} holds a {kind.__name__}, {why}")
        if id(kind) not in self.shared.objects:
            self.shared.add(kind.__name__, kind)
        if base is msgspec.Struct:
            self._structs.setdefault(kind, value)
        before = self._mutable_parts
        if not immutable:
            self._mutable_parts += 1
            if base not in _MADE_WHOLE:
                self._met[id(value)] = len(self._met), value, self._field
        parts = content_of(value, base)
        if base in (set, frozenset) and not all(map(_has_fixed_hash, parts)):
            parts.sort(key=self._rank)
        content = tuple(map(self._freeze, parts))
        fields = fields_of(value)
        frozen: Any = kind, content, tuple(fields), tuple(map(self._freeze, fields.values()))
        return self._constant(frozen, value) if self._mutable_parts == before else frozen

    def _rank(self, member: object) -> tuple[int, str | int]:
        """An order for a set whose own order changes from one process to the next, so that no handler may use it."""
        if type(member) is str:
            return 0, member
        if type(member) is int:
            return 1, member
        met = dict(self._met)
        frozen = self._freeze(member)
        self._met = met
        return 2, hash(frozen)

    def _constant(self, content: Hashable, value: object) -> Constant:
        if (constant := self._by_content.get(content)) is None:
            constant = self._by_content[content] = self.keep(value)
        return constant

    def _thaw(self, frozen: Any, made: list[object]) -> Any:
        form = type(frozen)
        if form is Constant:
            return frozen.value
        if form is _Again:
            return made[frozen.number]
        if form is not tuple:
            return frozen
        kind, content, names, values = frozen
        if kind is MethodType:
            return MethodType(self._thaw(content[0], made), self._thaw(content[1], made))
        if kind is BuiltinFunctionType:
            return getattr(self._thaw(content[1], made), content[0])
        base: Any = base_of(kind)
        if base in _MADE_WHOLE:
            parts = [self._thaw(each, made) for each in content]
            if base in FROZEN_DICT:
                value = base.__new__(kind, zip(parts[::2], parts[1::2], strict=True))
            else:
                value = base.__new__(kind, parts if base in (tuple, frozenset) else parts[0])
        else:
            value = copy.copy(self._structs[kind]) if base is msgspec.Struct else _empty(kind, base)
            if not is_immutable(kind):
                made.append(value)
            if base is not object:
                fill(value, base, [self._thaw(each, made) for each in content])
        put = msgspec.structs.force_setattr if base is msgspec.Struct else object.__setattr__
        for name, each in zip(names, values, strict=True):
            put(value, name, self._thaw(each, made))
        return value


def _empty(kind: type, base: Any) -> Any:
    return base.__new__(kind, print) if base.__name__ == "partial" else base.__new__(kind)


def _holds_struct(value: object) -> bool:
    """Equal messages thaw as one object."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
    return any(isinstance(each, msgspec.Struct) and is_immutable(type(each)) for each in parts)


def _has_fixed_hash(value: object) -> bool:
    return isinstance(value, int | float) or (isinstance(value, tuple) and all(map(_has_fixed_hash, value)))


def fields_in(frozen: Any) -> dict[str, Frozen]:
    """A frozen owner's fields."""
    return dict(zip(frozen[2], frozen[3], strict=True))
