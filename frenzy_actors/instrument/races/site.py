"""A place in the user's code that may touch shared state, with the caches that its inline test reads."""

import weakref
from enum import Enum, auto
from typing import Any, NamedTuple

from ...core import stacks
from ...core.origin import Origin, origin_of


class Use(Enum):
    LOAD = auto()
    STORE = auto()
    DELETE = auto()
    #: A load and then a store, as in `+=`.
    UPDATE = auto()
    CALL = auto()


class Where(NamedTuple):
    #: File, function and expression. It has no line, so a trace outlasts an edit elsewhere.
    name: str
    file: str
    function: str
    line: int
    #: The expression as the user wrote it, or else its last name.
    text: str
    #: The lines that a frame is on between seeing the object and touching it.
    lines: range
    harmless: bool
    #: What the code calls the object, if that turns out to be a container.
    container: str


def is_site(name: str) -> bool:
    """Whether a name among the switch points is a site's, and so has a file, a function and an expression."""
    return name.count(":") >= 2 and not name.startswith(KEYS_OF)


#: Before a site's name among the switch points, this asks for the key of each access there, and for no step.
KEYS_OF = "keys of "
#: Before the name of a package among what a run has discovered, this asks for that to be watched.
WATCH = "watch "
#: A weak reference whose object has gone.
NOTHING: Any = weakref.ref(set[object]())


class AccessSite:
    """What it caches holds for one step of one thread. The log clears it at the next."""

    __slots__ = (
        *("is_standard", "kind", "label", "late", "name", "pauses", "use", "where"),
        *("crowd", "held", "known", "laps", "plain", "seen", "uses", "watched_cell_", "weak"),
    )

    def __init__(self, where: Where, label: str, use: Any = None, late: bool = False, pauses: bool = False) -> None:
        self.where = where
        self.is_standard = bool(where.file) and origin_of(where.file) is Origin.STANDARD
        self.label = label
        self.use = use
        #: Its name among the switch points. An exempt site is never one.
        self.name = "" if where.harmless else where.name
        #: Whether a step may come between seeing the object and touching it, and whether a `yield` may.
        self.late, self.pauses = late, pauses
        #: The object that it logged last. That is held only if the log must hold it too.
        self.weak: Any = NOTHING
        self.held: Any = None
        #: As `weak`, if the attribute is simply stored, so that reading it twice does no harm.
        self.plain: Any = NOTHING
        #: The cell that it logged last. The name marks the test for compiling.py.
        self.watched_cell_: object = NOTHING
        #: Once it has met a second object: all that it has logged, by address.
        self.known: dict[int, Any] | None = None
        #: Once it has met many: what logs the rest. See crowds.py.
        self.crowd: Any = None
        #: A class whose objects have nothing to log here. This alone outlasts the step, unless there is a crowd.
        self.kind: type | None = None
        #: For a global: whether it has been logged. Between statements: whether there is no need to look.
        self.seen = False
        #: How often it has been used in this step, past its inline test.
        self.uses = 0
        #: For a loop: how many more laps need no look.
        self.laps = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """An executor may pickle a function by its code."""
        return type(self), (self.where, self.label, self.use, self.late, self.pauses)

    def knows(self, target: object) -> bool:
        """A held object has no reference here, and cannot die while it is known."""
        reference = self.known.get(id(target), NOTHING) if self.known else NOTHING
        return reference is None or reference() is target

    @property
    def place(self) -> stacks.SourceLocation:
        return stacks.SourceLocation(
            self.where.file, self.where.line, self.where.function.rpartition(".")[2] or "<module>"
        )


#: The sites that have been used in the step in progress. Runs take turns, so one list serves them all.
armed: list[AccessSite] = []
#: Those of them that may keep an object alive, as their `held` or their `watched_cell_`.
holding: set[AccessSite] = set()

_stretches: list[list[bool]] = []


def until_disarmed() -> list[bool]:
    """A few hundred times True. It is emptied when the step ends, which a loop over it notices with no Python code."""
    if not _stretches:
        _stretches.append([True] * 256)
    return _stretches[0]


def disarm() -> None:
    while _stretches:
        _stretches.pop().clear()
    for site in armed:
        site.weak = site.plain = site.watched_cell_ = NOTHING
        site.held = site.known = None
        site.seen = False
        site.uses = site.laps = 0
        if site.crowd is not None:
            site.crowd.disperse()
            site.crowd = site.kind = None
    armed.clear()
    holding.clear()
