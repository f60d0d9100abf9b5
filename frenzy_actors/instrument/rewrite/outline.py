"""What the rewriting of one function needs to know about the rest of its file.

It is read from the file's compiled code, which is had sooner than a syntax tree, and is far smaller.
"""

import __future__

import dis
from collections.abc import Iterator
from inspect import CO_NEWLOCALS
from types import CodeType
from typing import NamedTuple

_FUTURE_FLAGS = __future__.annotations.compiler_flag
_IMPORTS = (dis.opmap["IMPORT_NAME"], dis.opmap["IMPORT_FROM"])
_PADDING = bytes([dis.opmap["CACHE"], dis.EXTENDED_ARG])


class Part(NamedTuple):
    """A function, lambda or comprehension that is inside no other."""

    #: The classes around it, from the outermost.
    classes: tuple[str, ...]
    first_line: int
    last_line: int
    #: For an expression: where it begins on its first line and ends on its last, in bytes.
    columns: tuple[int, int] | None


class Outline:
    def __init__(self, module: CodeType) -> None:
        self.flags = module.co_flags & _FUTURE_FLAGS
        self.parts = list(_parts_of(module, ()))
        codes = list(codes_in(module))
        #: Every global and attribute that it names.
        self.words = frozenset[str]().union(*(code.co_names for code in codes))
        #: The globals that it binds, and those of them that it imports. A call on one of those is compiled another way.
        self.bound = {name for code in codes for _, name in _names(code, "STORE_GLOBAL", "DELETE_GLOBAL")}
        self.imported = set[str]()
        operations = module.co_code[::2]
        for index, name in _names(module, "STORE_NAME", "DELETE_NAME", "STORE_GLOBAL"):
            self.bound.add(name)
            if operations[_before(operations, index)] in _IMPORTS:
                self.imported.add(name)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if type(each) is CodeType:
            yield from codes_in(each)


def is_function(code: CodeType) -> bool:
    """And not the body of a module or of a class."""
    return bool(code.co_flags & CO_NEWLOCALS)


def _parts_of(body: CodeType, classes: tuple[str, ...]) -> Iterator[Part]:
    words = body.co_code
    operations = words[::2]
    positions = list(body.co_positions())
    for index in _indexes(operations, "MAKE_FUNCTION"):
        code = body.co_consts[_argument(words, _before(operations, index))]
        _, last_line, start, end = positions[index]
        if not is_function(code):
            yield from _parts_of(code, (*classes, code.co_name))
        elif code.co_name != "__annotate__" and last_line is not None and start is not None and end is not None:
            is_expression = code.co_name.startswith("<") and not code.co_name.startswith("<generic")
            yield Part(classes, code.co_firstlineno, last_line, (start, end) if is_expression else None)


def _names(code: CodeType, *wanted: str) -> list[tuple[int, str]]:
    """Each instruction of these kinds, with the name that it is about. `dis` takes longer than the compiler."""
    words = code.co_code
    operations = words[::2]
    return [(index, code.co_names[_argument(words, index)]) for each in wanted for index in _indexes(operations, each)]


def _indexes(operations: bytes, name: str) -> Iterator[int]:
    index = -1
    while (index := operations.find(dis.opmap[name], index + 1)) >= 0:
        yield index


def _before(operations: bytes, index: int) -> int:
    index -= 1
    while operations[index] in _PADDING:
        index -= 1
    return index


def _argument(words: bytes, index: int) -> int:
    is_extended = index > 0 and words[2 * index - 2] == dis.EXTENDED_ARG
    return words[2 * index + 1] | (_argument(words, index - 1) << 8 if is_extended else 0)
