"""The sites at which a value is used whole: tested, compared, printed, matched or looped over."""

from collections.abc import Iterator
from typing import Any

from ..races.containers import Mode, behind, within
from ..races.kinds import class_attribute, kind_of
from ..races.log import Log, active_log
from ..races.site import AccessSite
from .calls import drop_our_frame


class OperandSite(AccessSite):
    """A value that is read whole, or changed, if it is a container. Its `use` is the mode."""

    __slots__ = ()

    def see(self, value: Any) -> Any:
        if (
            type(value) is self.kind
            or value is self.held
            or value is self.weak()
            or (log := active_log(self, value)) is None
        ):
            return value
        if self.known and self.knows(value):
            return value
        kind = kind_of(value)
        if kind.is_window:
            log.touch_all(self, behind(value), self.use)
        elif not kind.is_container or not kind.is_read_natively(self.use):
            self.kind = type(value)
        else:
            shared = log.touch_all(self, [value], self.use)
            if self.late or self.name not in log.stepping:
                log.arm(self, shared[0], value, self.use, None, self.late)
        return value

    def changing(self, box: Any, value: Any) -> Any:
        self.see(box)
        return value

    def each(self, iterable: Any) -> Any:
        if type(iterable) is self.kind or (log := active_log()) is None:
            return iterable
        kind = kind_of(iterable)
        if not kind.is_window and "__iter__" not in kind.native:
            self.kind = type(iterable)
            return iterable
        boxes = behind(iterable) if kind.is_window else [iterable]
        if not boxes:
            return iterable
        log.touch_all(self, boxes, Mode.ORDER)
        return self._read_each(iter(iterable), boxes, log, log.segment)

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
        if (log := active_log()) is None:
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
        if (boxes := within(value)) and (self.name in log.stepping or value is not self.held):
            places = log.touch_all(self, boxes, self.use)
            if len(boxes) == 1 and boxes[0] is value:
                log.arm(self, places[0], value, self.use, None, False)
            for place in places if self.late else ():
                log.carry(self, place, self.use, None)
        return value


class PatternSite(AccessSite):
    """The subject of a `match` with class patterns. Its `use` is their most positional parts, and their keywords."""

    __slots__ = ()

    def see(self, subject: Any) -> Any:
        if type(subject) is self.kind or (log := active_log()) is None:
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
