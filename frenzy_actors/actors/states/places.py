"""Places outside any actor in which a value is kept, each with what it held when it was last read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import repeat


class Place:
    """Everything that one object holds."""

    def __init__(self, name: str, read: Callable[[], Sequence[object]]) -> None:
        self._name = name
        self.read = read
        self.before = read()

    def has_changed(self) -> bool:
        now = self.read()
        try:
            return now != self.before
        except Exception:  # only what is no longer the same object is ever compared
            return True

    def held(self) -> Iterator[tuple[str, object]]:
        """What it held, each with a name for a refusal to use."""
        return zip(repeat(self._name), self.before)

    def culprit(self) -> str:
        return self._name


class Variables(Place):
    """Some of a module's or a class's variables, which need not exist yet."""

    def __init__(self, space: Mapping[str, object]) -> None:
        self._space = space
        self._names = dict[str, str]()
        super().__init__("", lambda: [*map(space.get, self._names, repeat(...))])

    def add(self, key: str, name: str) -> Iterator[tuple[str, object]]:
        if key not in self._names:
            self._names[key] = name
            self.before = [*self.before, self._space.get(key, ...)]
            yield name, self.before[-1]

    def held(self) -> Iterator[tuple[str, object]]:
        return zip(self._names.values(), self.before, strict=True)

    def culprit(self) -> str:
        return next(name for (name, before), now in zip(self.held(), self.read(), strict=True) if now is not before)
