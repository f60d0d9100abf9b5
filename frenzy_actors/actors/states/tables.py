"""Tables that give each distinct part of a state a small number, and what a state has to keep track of."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Numbering(Generic[Key]):
    def __init__(self, *first: Key) -> None:
        self.values: list[Key] = list(first)
        self._numbers = {value: number for number, value in enumerate(first)}

    def number(self, value: Key) -> int:
        number = self._numbers.setdefault(value, len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number


class Memo(dict[Key, Value]):
    """A function's results. A look-up costs half of what a call to `functools.cache` does."""

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self._function(key)
        return value


@dataclass(frozen=True)
class Detail:
    """What a state holds beyond fields and mail. Each splits states, so it is left out until it proves to matter."""

    #: The time, and who was seen to read it.
    clock: str | None = None
    #: When each timer would fire if nothing were late, which says what falls after the run's end.
    horizon: bool = False
    #: The same for all other mail, which matters only if some leads to a timer.
    mail_times: bool = False
    #: How many deliveries there have been, which laws can read.
    count: bool = False


class NeedsDetail(BaseException):
    """The search must begin again with more in each state. It passes through a law's `except Exception`."""

    def __init__(self, detail: Detail) -> None:
        self.detail = detail
