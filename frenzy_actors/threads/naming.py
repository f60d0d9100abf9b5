"""The user's own names for threads, locks, queues and the like.

An object has no name, so one is looked for among the variables from which it can be reached. The main thread's
outermost frame is searched first: a lock is then `forks[0]` for everyone, and not `left` here and `right` there.
These names are only shown. A trace's lines and schedule keep those that are the same in every run.
"""

import re
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from types import FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

from ..core.errors import recordable
from ..core.origin import Origin, is_program, origin_of_module
from ..core.text.describe import describe, stored
from ..core.text.masking import Mask
from .calls import program_frames

#: The search for one name looks at this many objects from each thread, and this many items of each container.
MOST_VISITED, MOST_ITEMS = 5000, 64
#: An object that is further from a variable than this goes by its owner's class, as `Account.lock`.
LONGEST_PATH = 2
LONGEST_NAME = 60
_DEFAULT_NAME = re.compile(r"(Thread|Dummy|ThreadPoolExecutor)-\d")
#: What is inside their objects is no name of the user's.
_OPAQUE = ("threading", "queue", "concurrent", "asyncio", "_asyncio", "pykka", "logging", "_pytest", "unittest")


class _Path(NamedTuple):
    value: object
    name: str
    length: int = 0


class Names:
    """Each name is given once, and stays for the whole run."""

    def __init__(self, mask: Mask) -> None:
        self._mask = mask
        #: By a thread's name in the trace, the user's own, where that is another.
        self.threads: dict[str, str] = {}
        #: By id, with a function that returns the object for as long as it lives.
        self._objects: dict[int, tuple[Callable[[], object], str | None]] = {}
        self._taken: set[str] = set()

    def of_thread(self, name: str, thread: threading.Thread) -> str:
        """A name with no digit in it is the trace's already."""
        if name not in self.threads and re.search(r"\d", thread.name) and not _DEFAULT_NAME.match(thread.name):
            self.threads[name] = self.unique(thread.name)
        return self.threads.get(name, name)

    def of(self, value: object, threads: Iterable[threading.Thread]) -> str | None:
        """What the first of these threads that can reach an object calls it."""
        return self._of(value, (reversed(program_frames(thread)) for thread in threads))

    def among(self, value: object, frames: Iterable[FrameType]) -> str | None:
        """What a suspended task's frames call it, outermost first."""
        return self._of(value, [frames])

    def _of(self, value: object, stacks: Iterable[Iterable[FrameType]]) -> str | None:
        if id(value) not in self._objects or self._objects[id(value)][0]() is not value:
            name = next(filter(None, (_search(value, _variables(each), self._mask) for each in stacks)), None)
            self._objects[id(value)] = _reference(value), name and self.unique(name)
        return self._objects[id(value)][1]

    def share(self, part: object, name: str) -> None:
        """Name a part, such as a condition's lock, after the whole, unless it has a name of its own."""
        if self.of(part, ()) is None:
            self._objects[id(part)] = _reference(part), name

    def unique(self, name: str) -> str:
        name = recordable(self._mask.scrub(name), LONGEST_NAME)
        names = (name if number == 1 else f"{name}#{number}" for number in count(1))
        self._taken.add(free := next(each for each in names if each not in self._taken))
        return free


def _reference(value: object) -> Callable[[], object]:
    """A weak one where that can be, since a program may count on an object's death, as a thread pool does."""
    try:
        return weakref.ref(value)
    except TypeError:
        return lambda: value


def _variables(frames: Iterable[FrameType]) -> Iterator[_Path]:
    for frame in frames:
        if is_program(frame.f_code.co_filename):
            for name, value in (*dict(frame.f_globals).items(), *dict(frame.f_locals).items()):
                if type(name) is str and name.isidentifier() and not name.startswith(("__", "_frenzy")):
                    yield _Path(value, type(value).__name__ if name == "self" else name)


def _search(wanted: object, roots: Iterable[_Path], mask: Mask) -> str | None:
    paths = deque(roots)
    seen = set[int]()
    while paths and len(seen) < MOST_VISITED:
        path = paths.popleft()
        if path.value is wanted:
            return path.name
        if id(path.value) not in seen:
            seen.add(id(path.value))
            paths.extend(_parts(path, mask))
    return None


def _parts(path: _Path, mask: Mask) -> list[_Path]:
    value: Any = path.value
    kind = type(value)
    name = path.name
    length = path.length + 1
    if issubclass(kind, dict):
        items = islice(list(dict.items(value)), MOST_ITEMS)
        return [_Path(each, f"{name}[{describe(key, 1, mask.under(name))}]", length) for key, each in items]
    if kind is list or kind is tuple:
        return [_Path(each, f"{name}[{index}]", length) for index, each in enumerate(value[:MOST_ITEMS])]
    if issubclass(kind, type):
        fields = {} if is_opaque(value) else dict(vars(value))
    elif issubclass(kind, FunctionType | ModuleType) or is_opaque(kind):
        return []
    else:
        fields = stored(value)
        name, length = (kind.__name__, 1) if length > LONGEST_PATH else (name, length)
    return [_Path(each, f"{name}.{field}", length) for field, each in fields.items() if not field.startswith("__")]


def is_opaque(kind: type) -> bool:
    module = str(vars(kind).get("__module__"))
    return module.partition(".")[0] in _OPAQUE or origin_of_module(module) is Origin.TOOLKIT
