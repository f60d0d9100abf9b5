"""Reads compiled code. `dis` takes longer over that than the compiler does. An index counts words of two bytes."""

import dis
import sys
from collections.abc import Iterator
from inspect import CO_NEWLOCALS
from types import CodeType

_PADDING = bytes([dis.opmap["CACHE"], dis.EXTENDED_ARG])
#: Since Python 3.12, the lowest bit of the argument says whether a method is wanted.
_ATTRIBUTE_SHIFT = sys.version_info >= (3, 12)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if type(each) is CodeType:
            yield from codes_in(each)


def is_function(code: CodeType) -> bool:
    """And not the body of a module or of a class."""
    return bool(code.co_flags & CO_NEWLOCALS)


def attributes_in(code: CodeType) -> list[tuple[int, str]]:
    """Each load of an attribute, with its name."""
    words = code.co_code
    loads = indexes_of(words[::2], "LOAD_ATTR")
    return [(index, code.co_names[argument_at(words, index) >> _ATTRIBUTE_SHIFT]) for index in loads]


def names_in(code: CodeType, *wanted: str) -> list[tuple[int, str]]:
    """Each instruction of these kinds, with the name that it is about."""
    words = code.co_code
    operations = words[::2]
    return [
        (index, code.co_names[argument_at(words, index)]) for each in wanted for index in indexes_of(operations, each)
    ]


def indexes_of(operations: bytes, name: str) -> Iterator[int]:
    index = -1
    while (index := operations.find(dis.opmap[name], index + 1)) >= 0:
        yield index


def before(operations: bytes, index: int) -> int:
    index -= 1
    while operations[index] in _PADDING:
        index -= 1
    return index


def argument_at(words: bytes, index: int) -> int:
    is_extended = index > 0 and words[2 * index - 2] == dis.EXTENDED_ARG
    return words[2 * index + 1] | (argument_at(words, index - 1) << 8 if is_extended else 0)
