"""What an operation does to a container: a table of the built-in types, their methods, and functions that take them."""

import array
import collections
import gc
import itertools
import types
import weakref
from collections.abc import Callable, Hashable
from enum import Enum, IntEnum, auto
from typing import Any


class Mode(IntEnum):
    """How an access touches an object. The first three have a key: an attribute's name, or an item's key."""

    GET = auto()
    SET = auto()
    #: Adds or removes a key.
    RESIZE = auto()
    SIZE = auto()
    #: Reads every item, as `==` does.
    CONTENTS = auto()
    #: Reads every item, and sees their order.
    ORDER = auto()
    #: May change anything.
    CHANGE = auto()


WRITES = frozenset({Mode.SET, Mode.RESIZE, Mode.CHANGE})
KEYED = frozenset({Mode.GET, Mode.SET, Mode.RESIZE})


def conflict(mode: Mode, key: Hashable, other_mode: Mode, other_key: Hashable) -> bool:
    """Whether the order of two accesses to one object can matter."""
    modes = {mode, other_mode}
    if modes <= KEYED:
        return modes == {Mode.RESIZE} or (key == other_key and modes != {Mode.GET})
    return Mode.CHANGE in modes or Mode.RESIZE in modes or (Mode.SET in modes and Mode.SIZE not in modes)


class Keyed(Enum):
    """An operation on one item, with the mode that it has if the key is there and if it is not."""

    LOOK_UP = Mode.GET, Mode.GET
    STORE = Mode.SET, Mode.RESIZE
    ADD = Mode.GET, Mode.RESIZE
    REMOVE = Mode.RESIZE, Mode.GET

    @property
    def at_most(self) -> Mode:
        return Mode.CONTENTS if self is Keyed.LOOK_UP else Mode.CHANGE


Effect = Mode | Keyed

SEQUENCES = (list, collections.deque, bytearray, array.array)
_WRITTEN_IN_PYTHON = (
    *(collections.UserDict, collections.UserList, collections.ChainMap),
    *(weakref.WeakKeyDictionary, weakref.WeakValueDictionary, weakref.WeakSet),
)
CONTAINERS: tuple[type, ...] = (dict, set, *SEQUENCES, *_WRITTEN_IN_PYTHON)
_CONTAINER_IDS = frozenset(map(id, CONTAINERS))
_OWNERS = _CONTAINER_IDS | {id(collections.OrderedDict), id(collections.defaultdict)}
#: Where the methods of containers come from. Any other method is somebody's own, and is watched from within.
_LIBRARY = frozenset({"collections", "collections.abc", "_collections_abc", "weakref", "_weakrefset"})

_READERS = """__iter__ __reversed__ __repr__ __str__ __add__ __mul__ __or__ __and__ __sub__ __xor__ __copy__ copy index
    most_common elements union intersection difference symmetric_difference decode hex find tobytes tolist"""
_COUNTERS = "__eq__ __ne__ count total issubset issuperset isdisjoint startswith endswith"
_CHANGERS = """__init__ __iadd__ __imul__ __ior__ __iand__ __isub__ __ixor__ append appendleft extend extendleft insert
    popleft popitem clear sort reverse rotate update subtract move_to_end difference_update intersection_update
    symmetric_difference_update frombytes fromlist"""
METHODS: dict[str, Effect] = {
    **dict.fromkeys(_READERS.split(), Mode.ORDER),
    **dict.fromkeys(_COUNTERS.split(), Mode.CONTENTS),
    **dict.fromkeys(_CHANGERS.split(), Mode.CHANGE),
    **dict.fromkeys(("__getitem__", "__contains__", "get"), Keyed.LOOK_UP),
    **dict.fromkeys(("add", "setdefault"), Keyed.ADD),
    **dict.fromkeys(("__delitem__", "pop", "remove", "discard"), Keyed.REMOVE),
    "__setitem__": Keyed.STORE,
    "__len__": Mode.SIZE,
}
#: The methods that put their arguments in the container, or look them up, and do not read through them.
STORING = frozenset(
    {"append", "appendleft", "insert", "popleft", "popitem", "clear", "move_to_end"}
    | {name for name, effect in METHODS.items() if isinstance(effect, Keyed)}
)

#: These give a window, and read nothing yet.
VIEWS = frozenset({"keys", "values", "items"})
#: Built-ins that only read their argument.
READING_BUILTINS = {
    **dict.fromkeys(("len", "bool"), Mode.SIZE),
    **dict.fromkeys(("sorted", "set", "frozenset", "any", "all"), Mode.CONTENTS),
    **dict.fromkeys(("list", "tuple", "dict", "sum", "min", "max", "str", "repr", "bytes", "bytearray"), Mode.ORDER),
    **dict.fromkeys(("print", "format", "iter", "enumerate", "reversed", "zip", "map", "filter"), Mode.ORDER),
    **dict.fromkeys(("int", "float", "complex", "abs", "hash", "ascii", "frozendict", "memoryview"), Mode.ORDER),
}
DEEP_BUILTINS = frozenset({"str", "repr", "print", "format"})
#: The Python functions of these take containers, and are logged as reading them until their module is watched.
_READING_MODULES = frozenset({"heapq", "random", "copy", "json", "pickle", "statistics", "pprint"})

_SAMPLES: list[Any] = [[], {}, set(), collections.deque(), collections.OrderedDict(), bytearray(), array.array("b")]
_VIEWS = [view for each in (_SAMPLES[1], _SAMPLES[4]) for view in (each.keys(), each.values(), each.items())]
#: What reads a container that it refers to, each time that it is used.
WINDOWS = frozenset(
    {type(each) for each in _VIEWS}
    | {type(iter(each)) for each in _SAMPLES + _VIEWS}
    | {type(reversed(each)) for each in _SAMPLES + _VIEWS if not isinstance(each, set)}
    | {enumerate, zip, map, filter, types.MappingProxyType, itertools.islice, itertools.chain, itertools.zip_longest}
)
_VALUES: type = type({}.values())
_ITEMS: type = type({}.items())
_KEYED: tuple[type, ...] = (dict, set, frozenset, collections.defaultdict, collections.Counter, type({}.keys()))
_PLAIN_KEYS = frozenset({str, int, bool, bytes, types.NoneType})
UNBOUND_BUILT_IN = (types.MethodDescriptorType, types.WrapperDescriptorType)
#: Some C methods are of a subclass, which has no public name.
BOUND_BUILT_IN = (types.BuiltinFunctionType, *types.BuiltinFunctionType.__subclasses__(), types.MethodWrapperType)


def is_subclass_of_container(cls: type) -> bool:
    # Not `issubclass`, which would run the hooks of abstract classes.
    return not _CONTAINER_IDS.isdisjoint(map(id, cls.__mro__))


def is_container(value: object) -> bool:
    return is_subclass_of_container(type(value))


def is_native(method: object) -> bool:
    """Whether a method, as its class holds it, is the container's own."""
    if type(method) is types.FunctionType:
        return method.__module__ in _LIBRARY
    return type(method) in UNBOUND_BUILT_IN


def behind(window: object, depth: int = 4) -> list[Any]:
    """The containers that a view or an iterator reads."""
    found = []
    for each in gc.get_referents(window):
        if type(each) in WINDOWS:
            found += behind(each, depth - 1) if depth else []
        elif type(each) is tuple:  # zip's iterators, or the pair that was given out last
            found += [box for part in each if depth and type(part) in WINDOWS for box in behind(part, depth - 1)]
        elif is_container(each):
            found.append(each)
    return found


def is_plain_key(key: object) -> bool:
    """Whether hashing and comparing it runs nobody's code, and gives the same in every run."""
    return type(key) in _PLAIN_KEYS or (type(key) is tuple and all(map(is_plain_key, key)))


def keeps_some_order(function: object, given: Any, key: object) -> bool:
    """Items that tie in a sort stay in the order that they had, and so do those that collide in a set."""
    kind = type(given)
    is_keyed = kind in _KEYED
    if function is sorted:
        if kind is _VALUES and key is None:
            return set(map(type, given)) not in ({int}, {str}, {bytes}, set())
        if kind is _ITEMS and key is None:
            return not all(is_plain_key(each) for each, _ in given)
        return key is not None or not (is_keyed and all(map(is_plain_key, given)))
    if function is set or function is frozenset:
        if not (is_keyed or kind is _VALUES):
            return True
        # Small numbers each have a slot of their own. Where strings go is up to the hash seed in any case.
        slots = range(max(8, len(given)) if is_keyed else 8)
        return not all(type(each) is str or (type(each) is int and each in slots) for each in given)
    return False


def resolve(box: Any, method: str, effect: Keyed, key: object) -> tuple[Mode, Hashable]:
    """What an operation on one item does to this container as it is now."""
    kind = type(box)
    if issubclass(kind, dict | set):
        if method == "__getitem__" and issubclass(kind, collections.defaultdict):
            effect = Keyed.ADD
        if is_plain_key(key):
            contains: Callable[..., bool] = dict.__contains__ if issubclass(kind, dict) else set.__contains__
            return effect.value[not contains(box, key)], key
    elif type(key) is int and method in ("__getitem__", "__setitem__"):
        for sequence in SEQUENCES:
            if issubclass(kind, sequence):
                return effect.value[0], key if key >= 0 else key + sequence.__len__(box)
    return effect.at_most, None


def method_of(function: Any) -> tuple[Any, str] | None:
    """For a container's own method: the container, which is None if the method is not bound, and the method's name."""
    kind = type(function)
    if kind in BOUND_BUILT_IN or (kind is types.MethodType and is_native(function.__func__)):
        if function.__name__ in METHODS and is_container(function.__self__):
            return function.__self__, function.__name__
    elif kind in UNBOUND_BUILT_IN and function.__name__ in METHODS and id(function.__objclass__) in _OWNERS:
        return None, function.__name__
    return None


def effect_on_first_argument(function: Any) -> Mode | None:
    """For a C function that is known to take containers, and not to change what is inside their items."""
    kind = type(function)
    if kind is not types.BuiltinFunctionType and kind is not type:
        return None
    if kind is types.BuiltinFunctionType and type(function.__self__) in (str, bytes):
        return Mode.ORDER if function.__name__ in ("join", "format", "format_map") else None
    module = getattr(function, "__module__", None)
    if module in ("_heapq", "_bisect"):
        return Mode.ORDER if function.__name__.startswith("bisect") else Mode.CHANGE
    return READING_BUILTINS.get(function.__name__) if module == "builtins" else None


def takes_containers(function: types.FunctionType) -> bool:
    return function.__module__ in _READING_MODULES
