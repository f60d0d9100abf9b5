"""The sites at which a value is used whole: tested, compared, printed, matched or looped over."""

import types
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice
from typing import Any

from ..races.containers import Mode, behind
from ..races.crowds import CROWD_USES
from ..races.foreign import Code, code_of, has_gil, package_of
from ..races.kinds import class_attribute, kind_of
from ..races.log import Log, active_log
from ..races.reach import Depth, reach, reads_its_fields
from ..races.site import AccessSite, until_disarmed
from .calls import drop_our_frame, watched
from .foreign import Touch, has_threads, touch, use_operator

__frenzy_calls__ = True

#: A loop over a longer list is followed in C code, which takes more setting up.
LONG_LIST = 64
_END = object()
_WALKS = (Mode.CONTENTS, Mode.ORDER)


class OperandSite(AccessSite):
    """A value that is read whole, or changed, if it is a container. Its `use` is the mode."""

    __slots__ = ()

    def see(self, value: Any) -> Any:
        if (
            type(value) is self.kind
            or value is self.held
            or value is self.weak()
            or (self.known and self.knows(value))
            or (self.crowd is not None and self.crowd.admits(value))
            or (log := active_log(self, value)) is None
        ):
            return value
        kind = kind_of(value)
        if self.use in _WALKS and (kind.is_window or kind.is_container) and not has_gil():
            log.unwatched.not_atomic.add(self)
        if kind.is_iterator and self.use is not Mode.SIZE:
            self._take_from(log, value)
        elif kind.is_window:
            log.touch_all(self, behind(value), self.use)
        elif kind.is_foreign and not (kind.is_container and kind.is_read_natively(self.use)):
            use_operator(log, self, value, kind, self.use)
        elif not kind.is_container or not kind.is_read_natively(self.use):
            self.kind = type(value)
        else:
            for function in kind.operators:
                if code_of(function) is Code.LIBRARY:
                    log.unwatched.packages[self].add(package_of(function.__code__, function.__globals__))
            places = log.touch_all(self, [value], self.use)
            if self.late or self.name not in log.stepping:
                log.arm(self, places[0], value, self.use, None, self.late)
                if self.uses > CROWD_USES:
                    log.gather(self, value, (self.use,), None, is_items=True, late=self.late)
        return value

    def _take_from(self, log: Log, iterator: object) -> None:
        """Python code that makes the items runs inside the C code that takes them, where there is no step."""
        found = reach([iterator], Depth.TOP)
        if found.functions or any(type(each) is types.GeneratorType for each in found.objects):
            log.unwatched.not_atomic.add(self)
        touch(log, self, Touch(given=[iterator], mode=Mode.ORDER, depth=Depth.TOP))

    def changing(self, box: Any, value: Any) -> Any:
        self.see(box)
        return value

    def each(self, iterable: Any) -> Any:
        if type(iterable) is self.kind or (log := active_log(self)) is None:
            return iterable
        if self.crowd is not None and self.crowd.admits(iterable):
            return self._follow(iterable, [iterable], log)
        kind = kind_of(iterable)
        if kind.is_iterator:
            return self._take_each(iterable) if has_threads(log) else iterable
        if not kind.is_window and "__iter__" not in kind.native:
            if kind.is_foreign:
                use_operator(log, self, iterable, kind, Mode.ORDER)
                if kind.is_native:
                    log.unwatched.not_atomic.add(self)
            else:
                self.kind = type(iterable)
            return iterable
        boxes = behind(iterable) if kind.is_window else [iterable]
        if not boxes:
            return iterable
        log.touch_all(self, boxes, Mode.ORDER)
        if self.uses > CROWD_USES and not kind.is_window:
            log.gather(self, iterable, (Mode.ORDER,), None, is_items=True, goes_on=True)
        return self._follow(iterable, boxes, log)

    def _follow(self, iterable: Any, boxes: list[Any], log: Log) -> Iterator[Any]:
        if type(iterable) is not list or len(iterable) <= LONG_LIST or self.name in log.switch_points:
            return self._read_each(iter(iterable), boxes, log, log.segment)
        stretches = self._stretches(boxes, log, log.segment)
        # Finding the end of the list is a read too, but `compress` asks for a stretch only once it has an item.
        end = compress(islice(stretches, 1), (False,))
        return compress(chain(iterable, end), chain.from_iterable(stretches))

    def _stretches(self, boxes: list[Any], log: Log, logged: object) -> Iterator[Iterable[bool]]:
        """Each is for some items that need no logging, since the list has been read in their step."""
        while True:
            if log.segment is not logged:
                logged = self._read_again(boxes)
            yield until_disarmed() if log.segment is logged else (True,)

    def _take_each(self, iterator: Iterator[Any]) -> Iterator[Any]:
        """Each item is a call of `next`. Only the first of each step needs logging, but at a switch point."""
        take = watched(self, next)
        logged = None
        try:
            while True:
                log = active_log(self)
                if log is None or (log.segment is logged and self.name not in log.switch_points):
                    item = next(iterator, _END)
                else:
                    item = take(iterator, _END)
                    logged = log.segment
                if item is _END:
                    return
                yield item
                del item
        except BaseException as error:
            drop_our_frame(error)
            raise

    def _read_each(self, iterator: Iterator[Any], boxes: list[Any], log: Log, logged: object) -> Iterator[Any]:
        """Each item is a read. Only the first of each step needs logging, unless the site is a switch point."""
        try:
            switches = self.name in log.switch_points
            if switches or log.segment is not logged:
                logged = self._read_again(boxes)
            for item in iterator:
                yield item
                del item
                if switches or log.segment is not logged:
                    logged = self._read_again(boxes)
        except BaseException as error:
            drop_our_frame(error)
            raise

    def _read_again(self, boxes: list[Any]) -> object:
        if (log := active_log(self)) is None:
            return self
        log.touch_all(self, boxes, Mode.ORDER)
        return log.segment


class DeepSite(OperandSite):
    """A value that is printed or compared, and so is read with all that is inside it."""

    __slots__ = ()

    def see(self, value: Any) -> Any:
        if type(value) is self.kind or (log := active_log(self, value)) is None:
            return value
        if type(value) is not tuple and not kind_of(value).is_container:
            return super().see(value)
        if self.name in log.stepping or value is not self.held:
            found = reach([value], depth=Depth.ITEMS)
            if len(found.objects) == 1 and found.objects[0] is value and not kind_of(value).is_foreign:
                return super().see(value)
            if not has_gil() or any(
                kind_of(each).operators and reads_its_fields(kind_of(each)) for each in found.objects
            ):
                log.unwatched.not_atomic.add(self)
            if (access := touch(log, self, Touch(given=[value], mode=self.use, depth=Depth.ITEMS))) is not None:
                access.got(value)
        return value


class PatternSite(AccessSite):
    """The subject of a `match` with class patterns. Its `use` is their most positional parts, and their keywords."""

    __slots__ = ()

    def see(self, subject: Any) -> Any:
        if type(subject) is self.kind or (log := active_log(self)) is None:
            return subject
        if not (kind := kind_of(subject)).has_attributes:
            self.kind = type(subject)
            return subject
        positional, keywords = self.use
        in_order = class_attribute(type(subject), "__match_args__")
        access = log.step_before(self, Mode.GET)
        for name in (*(in_order[:positional] if type(in_order) is tuple else ()), *keywords):
            log.note_attribute(self, subject, name, Mode.GET, kind, access)
        if access is not None:
            access.got(subject)
        return subject
