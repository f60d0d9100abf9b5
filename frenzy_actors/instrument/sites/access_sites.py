"""What rewritten code calls when a site's inline test fails.

A site logs the access and arms its cache, so that the same access in the same step costs only the inline test. Where
that would not be exact, it gives back a stand-in: at a switch point, for an item (whose key is still to come), and if a
step may come before the access. After `EXACT_USES` of those in one step any other site arms its cache all the same, and
logs the most that it could do: any item, and in any step until its statement ends.
"""

import sys
import types
import weakref
from collections.abc import Hashable
from typing import Any

from ...core.origin import Origin, origin_of
from ..races.callees import needs_a_look
from ..races.containers import METHODS, STORING, Keyed, Mode, is_native
from ..races.crowds import BATCH, CROWD_USES
from ..races.foreign import Code, code_of
from ..races.kinds import (
    Kind,
    class_attribute,
    is_cached_property,
    is_changed_in_place,
    kind_of,
    may_be_foreign,
    peek,
    will_be_cached,
)
from ..races.log import Log, active_log
from ..races.places import ANY_KEY
from ..races.reach import ATOMS
from ..races.site import NOTHING, AccessSite, Use, holding
from .calls import prepared
from .foreign import enter, is_native_attribute, use_attribute
from .stand_ins import Attributes, Items, Managed, Methods, Variable

__frenzy_calls__ = True

EXACT_USES = 8
#: A statement in a loop stops looking for dropped containers once it has found none so many times running.
VAIN_LOOKS = 4
_ATTRIBUTE_MODES = {
    Use.LOAD: (Mode.GET,),
    Use.CALL: (Mode.GET,),
    Use.STORE: (Mode.SET,),
    Use.DELETE: (Mode.RESIZE,),
    Use.UPDATE: (Mode.GET, Mode.SET),
}
_WITH = ("__enter__", "__exit__")
_ref = weakref.ref
_GET = Mode.GET
_SET = Mode.SET
_CALL = Use.CALL
_UPDATE = Use.UPDATE
_LOAD = Use.LOAD


class AttributeSite(AccessSite):
    __slots__ = ("modes", "usual")

    def __init__(self, *args: Any, **timing: Any) -> None:
        super().__init__(*args, **timing)
        self.modes = _ATTRIBUTE_MODES[self.use]
        #: A class whose objects have been found to need nothing but a line in the log.
        self.usual: type | None = None

    def see(self, owner: Any) -> Any:
        if self.known is not None:  # as `knows`, which is too slow for a loop over many objects
            reference = self.known.get(id(owner), NOTHING)
            if reference is None or reference() is owner:
                return owner
        if (crowd := self.crowd) is not None:
            if type(owner) is crowd.simply_weak:  # these two are as `admits`, at much less cost
                tokens = crowd.tokens
                self.weak = token = _ref(owner)
                tokens.append(token)
                if len(tokens) > crowd.most:
                    crowd.tidy()
                return owner
            if type(owner) is crowd.simply_held and len(crowd.waiting) < BATCH:
                crowd.waiting.append(owner)
                self.held = owner
                return owner
            if crowd.admits(owner):
                return owner
        if (
            owner is self.weak()
            or owner is self.held
            or type(owner) is self.kind
            or (log := active_log(self, owner)) is None
        ):
            return owner
        if type(owner) is self.usual and not self.uses and log.note_first(self, owner, self.modes):
            return owner
        kind = kind_of(owner)
        name = self.label
        use = self.use
        if use is _CALL:
            if kind.is_container and name in METHODS and is_native(class_attribute(type(owner), name)):
                return self._see_container(log, owner)
            if type(owner) is not self.usual and self._needs_a_look(owner, kind):
                return Methods(self, owner)
        elif is_native_attribute(owner, name, kind):
            return Attributes(self, owner)
        is_foreign = use_attribute(log, self, owner, name, kind)
        if not kind.has_attributes:
            self.kind = None if is_foreign else type(owner)
            return owner
        if name == "__dict__":
            log.alias_dict(self, owner)
            return owner
        log.use(self)
        if self.name in log.stepping:
            return Methods(self, owner) if use is _CALL else Attributes(self, owner)
        if use is _LOAD and not kind.loads(type(owner), name) and will_be_cached(owner, name):
            return Attributes(self, owner)
        if use is _UPDATE and (_must_be_exact(self) or is_changed_in_place(peek(owner, name))):
            return Attributes(self, owner)
        for mode in self.modes:
            place = log.note_attribute(self, owner, name, mode, kind)
        log.arm(self, place, owner, mode, name, self.late and use is _UPDATE)
        if use is _LOAD and kind.loads(type(owner), name):
            self.plain = self.weak
        if not (is_foreign or kind.is_class or kind.is_module):
            if self.usual is not type(owner) and kind.weak and self._is_usual(type(owner), kind):
                self.usual = type(owner)
            if self.uses > CROWD_USES:
                self._gather(log, owner, kind)
        return owner

    def _gather(self, log: Log, owner: object, kind: Kind) -> None:
        cls = type(owner)
        name = self.label
        if self.use is _CALL:
            are_alike = self._is_usual(cls, kind)
        elif self.use is _UPDATE:
            are_alike = kind.loads(cls, name) and kind.stores(cls, name)
        else:
            are_alike = not is_cached_property(cls, name)
        if are_alike:
            modes = [mode for mode in self.modes if mode is _GET or kind.stores(cls, name)]
            log.gather(self, owner, modes, name, is_items=False, late=self.late and self.use is _UPDATE)

    def _is_usual(self, cls: type, kind: Kind) -> bool:
        if self.use is _CALL:
            method = class_attribute(cls, self.label)
            return type(method) is types.FunctionType and not may_be_foreign(method)
        if self.use is _LOAD:
            return kind.loads(cls, self.label)
        return self.use is not _UPDATE and kind.stores(cls, self.label)

    def _needs_a_look(self, owner: Any, kind: Kind) -> bool:
        cls = type(owner)
        if cls is bytes:  # whose methods take a buffer too
            return self.label != "decode"
        if kind.is_text:
            return self.label in ("join", "format", "format_map")
        if cls is super or kind.is_native or self.label == "__setattr__":
            return True
        stored = class_attribute(cls, self.label)
        if kind.is_class or kind.is_module or stored is None:
            stored = peek(owner, self.label)
        if cls in ATOMS or cls is tuple:
            return False
        if type(stored) is types.FunctionType and may_be_foreign(stored) and not kind.has_attributes:
            return True  # even while it is watched, or its class would be cached as having nothing to log
        if type(stored) is types.MemberDescriptorType:
            stored = peek(owner, self.label)
        is_computed_anew = stored is None or not (callable(stored) or type(stored) is classmethod)
        return is_computed_anew or needs_a_look(stored)

    def _see_container(self, log: Log, box: Any) -> Any:
        log.use(self)
        effect = METHODS[self.label]
        if self.name in log.stepping or (self.label not in STORING and effect is Mode.CHANGE) or _must_be_exact(self):
            return Methods(self, box)
        if isinstance(effect, Keyed):
            return _roughly(log, self, box, effect.at_most if self.label == "get" else Mode.CHANGE, Methods)
        if self.label not in STORING:  # it reads its arguments too
            return Methods(self, box)
        return _log_whole(log, self, box, effect, None)


def _must_be_exact(site: AccessSite) -> bool:
    return site.pauses or (site.late and site.uses <= EXACT_USES)


def _roughly(log: Log, site: AccessSite, box: Any, mode: Mode, stand_in: type) -> Any:
    if site.uses <= EXACT_USES or site.pauses or site.name in log.stepping or log.wants_keys(site):
        return stand_in(site, box)
    return _log_whole(log, site, box, mode, ANY_KEY)


def _log_whole(log: Log, site: AccessSite, box: Any, mode: Mode, key: Hashable) -> Any:
    place = log.items_of(site, box)
    log.note(site, place, mode, key)
    log.arm(site, place, box, mode, key, site.late)
    if site.uses > CROWD_USES:
        log.gather(site, box, (mode,), key, is_items=True, late=site.late)
    return box


class ItemSite(AccessSite):
    """`box[key]`, or `key in box`."""

    __slots__ = ()

    def see(self, box: Any) -> Any:
        if self.known and self.knows(box):
            return box
        if (crowd := self.crowd) is not None:
            if type(box) is crowd.simply_held and len(crowd.waiting) < BATCH:
                crowd.waiting.append(box)
                self.held = box
                return box
            if crowd.admits(box):
                return box
        if box is self.held or box is self.weak() or type(box) is self.kind or (log := active_log(self, box)) is None:
            return box
        kind = kind_of(box)
        if kind.is_window:
            log.use(self)
            return Items(self, box)
        if not kind.is_container and not kind.is_foreign:
            self.kind = type(box)
            return box
        log.use(self)
        if not kind.is_plain:
            return Items(self, box)
        only_reads = self.use is _LOAD and not kind.fills_itself
        return _roughly(log, self, box, Mode.CONTENTS if only_reads else Mode.CHANGE, Items)


class CallSite(AccessSite):
    """A call of something that is not an attribute."""

    __slots__ = ()

    def see(self, function: Any) -> Any:
        if function is self.weak() or type(function) is self.kind or (log := active_log(self, function)) is None:
            return function
        if type(function) is types.MethodType and function.__func__ is self.plain():
            return function
        if needs_a_look(function):
            return prepared(log, self, function)
        if type(function) in (types.FunctionType, type):
            log.use(self)
            self.weak = weakref.ref(function)
        elif type(function) is types.MethodType and type(function.__func__) is types.FunctionType:
            log.use(self)
            self.plain = weakref.ref(function.__func__)
        return function


class WithSite(AccessSite):
    """A context manager."""

    __slots__ = ()

    def see(self, manager: Any) -> Any:
        if type(manager) is self.kind or (log := active_log(self, manager)) is None:
            return manager
        kind = kind_of(manager)
        if not kind.is_foreign:
            self.kind = type(manager)
        for function in kind.operators:
            enter(log, self, function, manager)
        methods = [class_attribute(type(manager), each) for each in _WITH]
        is_in_c = kind.is_native and None not in methods and any(map(_is_taken_whole, methods))
        return Managed(self, manager) if is_in_c else manager


def _is_taken_whole(method: Any) -> bool:
    return type(method) is not types.FunctionType or code_of(method) is Code.OPAQUE


class EvalSite(AccessSite):
    """`eval`, `exec` or the body of a class, whose code is not rewritten and may do anything."""

    __slots__ = ()

    def see(self, function: Any) -> Any:
        if (log := active_log(self)) is not None and not log.segment.thread.is_unrivalled:
            log.unwatched.cannot_see(self, "runs code that cannot be watched")
        return function


class VariableSite(AccessSite):
    """A global, or else the closure cell that is given."""

    __slots__ = ()

    def read(self, cell: types.CellType | None = None) -> bool:
        if (log := active_log(self, None)) is not None and cell is not self.watched_cell_:
            log.use(self)
            if self.name in log.stepping:
                Variable(self, cell, sys._getframe(1)).log_read()
            else:
                self._note(log, cell, _GET)
        return True

    def variable(self, cell: types.CellType | None = None) -> Variable:
        variable = Variable(self, cell, sys._getframe(1))
        if (log := active_log(self, None)) is not None and self.use in (Use.STORE, _UPDATE):
            log.use(self)
            if self.name not in log.stepping and not _must_be_exact(self) and self.uses > 1:
                if self.use is not _UPDATE:
                    self._note(log, cell, _SET)
                elif not is_changed_in_place(variable.peek()):
                    self._note(log, cell, _GET)
                    self._note(log, cell, _SET)
        return variable

    def _note(self, log: Log, cell: types.CellType | None, mode: Mode) -> None:
        place, key = log.variable(self, cell, sys._getframe(2).f_globals)
        log.note(self, place, mode, key)
        self.seen = True
        self.watched_cell_ = NOTHING if cell is None else cell
        if cell is not None:
            holding.add(self)
        if self.late and mode is _SET:
            log.carry(self, place, mode, key)

    def storing(self, value: Any, cell: types.CellType | None = None) -> Any:
        Variable(self, cell, sys._getframe(1)).log_write(value)
        return value

    def announce(self, cell: types.CellType | None = None) -> None:
        """A statement such as `def` or `import` is about to bind it."""
        if (log := active_log(self)) is not None and self.name in log.stepping:
            Variable(self, cell, sys._getframe(1)).log_write(...)

    def missed(self, cell: types.CellType | None = None) -> None:
        """It has just been bound, with no chance of a step."""
        if (log := active_log(self)) is not None:
            place, key = log.variable(self, cell, sys._getframe(1).f_globals)
            log.note(self, place, _SET, key)


class LoopSite(AccessSite):
    """A `while` loop, which may be waiting for another thread with no step that would let that one run.

    Its `use` is the names of the sites that decide when it ends.
    """

    __slots__ = ()

    def lapped(self) -> None:
        if (log := active_log(self)) is not None:
            log.use(self)
            log.spinning.lapped(log.segment.thread, self)

    def begin_lap(self) -> None:
        if (log := active_log(self)) is not None:
            log.spinning.begin_lap(log.segment.thread, self)

    def end_lap(self) -> None:
        if (log := active_log(self)) is not None:
            me = log.segment.thread
            log.spinning.end_lap(me, self)
            log.begin(me)
            log.spinning.begin_lap(me, self)


class DropSite(AccessSite):
    """A point between statements, at which the containers that the program has dropped are let go.

    Its `use` is whether its module can tell at any moment what has been freed, in which case it never stops looking.
    """

    __slots__ = ()

    def look(self) -> None:
        if (log := active_log(self, None)) is None:
            return
        log.use(self)
        if self.use and not log.sees_lifetimes and origin_of(self.where.file) is Origin.USER:
            log.sees_lifetimes = True
        if log.places.release_dropped(thoroughly=self.uses <= VAIN_LOOKS):
            self.laps = 0
        else:
            self.laps += 1
            if self.laps >= VAIN_LOOKS and not self.use:
                self.seen = True
                log.places.resting.append(self)
