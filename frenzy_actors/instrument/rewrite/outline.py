"""What the rewriting of one function needs to know about the rest of its file.

It is read from the file's compiled code, which is had sooner than a syntax tree, and is far smaller.
"""

import __future__

import dis
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from .bytecode import argument_at, before, codes_in, indexes_of, is_function, names_in

_FUTURE_FLAGS = __future__.annotations.compiler_flag
_IMPORTS = (dis.opmap["IMPORT_NAME"], dis.opmap["IMPORT_FROM"])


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
        self.bound = {name for code in codes for _, name in names_in(code, "STORE_GLOBAL", "DELETE_GLOBAL")}
        self.imported = set[str]()
        operations = module.co_code[::2]
        for index, name in names_in(module, "STORE_NAME", "DELETE_NAME", "STORE_GLOBAL"):
            self.bound.add(name)
            if operations[before(operations, index)] in _IMPORTS:
                self.imported.add(name)


def _parts_of(body: CodeType, classes: tuple[str, ...]) -> Iterator[Part]:
    words = body.co_code
    operations = words[::2]
    positions = list(body.co_positions())
    for index in indexes_of(operations, "MAKE_FUNCTION"):
        code = body.co_consts[argument_at(words, before(operations, index))]
        _, last_line, start, end = positions[index]
        if not is_function(code):
            yield from _parts_of(code, (*classes, code.co_name))
        elif code.co_name != "__annotate__" and last_line is not None and start is not None and end is not None:
            is_expression = code.co_name.startswith("<") and not code.co_name.startswith("<generic")
            yield Part(classes, code.co_firstlineno, last_line, (start, end) if is_expression else None)
