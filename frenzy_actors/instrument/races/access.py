"""An access that was a step, as the story tells it: what was read or written, with its value, and what was lost."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Self

from ...core.choice import Action
from ...core.text.describe import describe
from ...core.text.masking import Mask
from .containers import KEYED, WRITES, Mode, conflict
from .host import Lane
from .places import Place
from .site import AccessSite

_OPERATORS = frozenset({"__getitem__", "__setitem__", "__delitem__", "__contains__", "__iadd__"})


class _Words(NamedTuple):
    """A value with its text, and with only the type and length of that. Which is told is known after the run."""

    whole: str
    bare: str

    @classmethod
    def of(cls, value: object, depth: int, mask: Mask) -> Self:
        whole = describe(value, depth, mask)
        return cls(whole, whole if type(value) is int else describe(value, depth, mask.without_text()))


class Access(Action):
    def __init__(self, site: AccessSite, mode: Mode, call: str, args: Sequence[Any], witness: "Witness") -> None:
        self.site = site
        self.mode = mode
        #: The other thread's write that this one overwrote, though its own thread had read the place before that.
        self.overwrote: Access | None = None
        self.thread = self.title = ""
        self._touched: list[tuple[Place, Mode, Hashable]] = []
        self._call = call
        self._witness = witness
        #: What was read, written or returned. It is put in words at once, since the object may change.
        self._value: _Words | None = None
        self._keeps_text = True
        #: Whether it is a later part of a call of C code, which has called Python meanwhile.
        self.is_inside = False
        self._mask = witness.mask.under(site.where.text)
        self._argument_words = []
        for each in args[:3]:
            self._argument_words.append(_Words.of(each, 1, self._mask))
            self._mask = self._mask.under(each)  # a key

    @property
    def value(self) -> str | None:
        return None if self._value is None else self._told(self._value)

    @property
    def _arguments(self) -> list[str]:
        return [self._told(each) for each in self._argument_words]

    def _told(self, words: _Words) -> str:
        if not self._keeps_text:
            return words.bare
        fields = [(place.kind, key) for place, _, key in self._touched if type(key) is str and not place.is_items]
        if any(self._mask.under_field(*each).secrecy > self._mask.secrecy for each in fields):  # its class hides it
            return words.bare
        return words.whole

    def keep_text_if_among(self, raced: Sequence[object]) -> None:
        """Withhold the text in its values, unless one of these touched the same."""
        theirs = [touch for each in raced if isinstance(each, Access) for touch in each._touched]
        # All files are one place, so that two accesses to it need have nothing to do with each other.
        theirs = [touch for touch in theirs if touch[0].kind is not object]
        self._keeps_text = self in raced or any(
            place is its_place and (key == its_key or mode not in KEYED or its_mode not in KEYED)
            for place, mode, key in self._touched
            for its_place, its_mode, its_key in theirs
        )

    @property
    def name(self) -> str:
        """What it touched, without the way in which it did."""
        is_item = self._call in ("", "__getitem__", "__setitem__", "__delitem__")
        is_outside = any(place.kind is object for place, _, _ in self._touched)
        return self.subject if is_item or is_outside else self.site.where.container

    @property
    def subject(self) -> str:
        """The expression as the user wrote it, with the value of an item's key."""
        text = self.site.where.text
        if self._call in ("__getitem__", "__setitem__", "__delitem__") and text.endswith("]") and self._arguments:
            key = self._arguments[0]
            return text if key.startswith("<") else f"{_without_key(text)}[{key}]"
        return text

    @property
    def text(self) -> str | None:
        """None if no other thread's step met it, for then it tells nothing."""
        if not any(self._witness.was_met(self.thread, *each) for each in self._touched):
            return None
        subject = self.subject
        value = self.value
        if self.is_inside:
            return f"goes on inside {subject}"
        if self._call == "__exit__":
            return f"leaves the `with` of {subject}"
        if self._call and self._call not in _OPERATORS:
            function = subject.partition("(")[0] if subject.endswith(")") else subject
            return f"calls {function}({', '.join(self._arguments)})" + (f": {value}" if value else "")
        if self._call == "__contains__":
            return f"finds {subject}: {value}" if " not in " not in subject else f"finds {subject}: {value != 'True'}"
        if self.mode not in WRITES:
            return f"reads {subject}" + (f": {value}" if value else "")
        if value is None:
            deletes = self.mode is Mode.RESIZE or self._call == "__delitem__"
            return f"{'deletes' if deletes else 'changes'} {subject}"
        if (lost := self.overwrote) is not None:
            return f"writes {subject} = {value}, so {lost.title}'s write of {lost.value} is lost"
        return f"writes {subject} = {value}"

    def got(self, value: object) -> None:
        self._value = _Words.of(value, 2, self._mask)

    put = got

    def raised(self, error: BaseException) -> None:
        if isinstance(error, Exception):
            text = f"it raises {type(error).__name__}"
            self._value = _Words(text, text)

    def returned(self, value: object) -> None:
        if value is not None or self.mode not in WRITES:
            self.got(value)

    def touched(self, thread: Lane, place: Place, mode: Mode, key: Hashable) -> None:
        self.thread = thread.name
        self.title = thread.title
        self._touched.append((place, mode, key))
        self._witness.saw(self, place, mode, key)


def _without_key(text: str) -> str:
    depth = 0
    for index in reversed(range(len(text))):
        depth += (text[index] == "]") - (text[index] == "[")
        if not depth:
            return text[:index]
    return text


class Witness:
    """Notices a lost update: a thread reads a place, another writes it, and the first writes without reading again."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask
        self._written: dict[Hashable, Access] = {}
        #: For each thread and place that it has read: the write that it saw.
        self._seen: dict[tuple[str, Hashable], Access | None] = {}
        self._uses: defaultdict[Hashable, set[tuple[str, Mode, Hashable]]] = defaultdict(set)

    def was_met(self, thread: str, place: Place, mode: Mode, key: Hashable) -> bool:
        uses = self._uses[place] | self._uses[key] if mode is Mode.GET else self._uses[place]
        return issubclass(place.kind, type) or any(
            other != thread and conflict(mode, key, its_mode, its_key) for other, its_mode, its_key in uses
        )

    def saw(self, access: Access, place: Place, mode: Mode, key: Hashable) -> None:
        # A class's attribute is also read through its objects, so it goes by its name.
        self._uses[key if issubclass(place.kind, type) else place].add((access.thread, mode, key))
        where = place, key
        last = self._written.get(where)
        if mode is Mode.GET:
            self._seen[access.thread, where] = last
        elif mode in (Mode.SET, Mode.RESIZE):
            if self._seen.pop((access.thread, where), last) is not last and last is not None and last.value:
                access.overwrote = last
            self._written[where] = access
