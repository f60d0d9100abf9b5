"""The cuts that a shrinker tries."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def without_parts(items: Sequence[Item]) -> Iterator[list[Item]]:
    """The items without all of them, then without each half, each quarter, and so on down to single ones."""
    size = len(items)
    while size:
        for first in range(0, len(items), size):
            yield [*items[:first], *items[first + size :]]
        size = size // 2 if size != 3 else 2
