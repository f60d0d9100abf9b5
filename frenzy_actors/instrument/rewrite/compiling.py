"""Compiles a syntax tree with its accesses watched, and pairs each code object with its plain original."""

import ast
import dis
import sys
from collections import defaultdict
from collections.abc import Hashable, Mapping
from types import CodeType

from .ast_builder import CELL_TEST, OURS
from .bytecode import attributes_in, before, codes_in, indexes_of
from .rewriter import Rewriter
from .site_emitter import File

_LOAD_CELL = dis.opmap["LOAD_CLOSURE" if sys.version_info < (3, 13) else "LOAD_FAST"]


def copies_in(plain: CodeType, watched: CodeType) -> dict[CodeType, CodeType]:
    originals: defaultdict[Hashable, set[CodeType]] = defaultdict(set)
    for code in codes_in(plain):
        originals[_key(code)].add(code)
    copies = {}
    for copy in codes_in(watched):
        alike = [] if OURS in copy.co_varnames else [*originals[_key(copy)]]
        if len(alike) == 1 and alike[0].co_freevars == copy.co_freevars:
            copies[alike[0]] = copy
    return copies


def rewritten(tree: ast.Module, file: File, flags: int) -> CodeType:
    rewriter = Rewriter(tree, file)
    return _filled(compile(rewriter.rewrite(tree), file.path, "exec", flags, dont_inherit=True), rewriter.constants)


def _filled(code: CodeType, constants: Mapping[str, object]) -> CodeType:
    values = [constants.get(each, each) if type(each) is str else each for each in code.co_consts]
    values = [_filled(each, constants) if type(each) is CodeType else each for each in values]
    code = code.replace(co_consts=tuple(values))
    return _with_cell_tests(code) if CELL_TEST in code.co_names else code


def _with_cell_tests(code: CodeType) -> CodeType:
    """Python has no syntax for a variable's cell, but it has an instruction, of the same size as that for its value."""
    changed = bytearray(code.co_code)
    operations = code.co_code[::2]
    tests = {index for index, name in attributes_in(code) if name == CELL_TEST}
    for index in indexes_of(operations, "LOAD_DEREF"):
        if before(operations, index) in tests:
            changed[2 * index] = _LOAD_CELL
    return code.replace(co_code=bytes(changed))


def _key(code: CodeType) -> Hashable:
    """What a code object and its copy have in common. Lambdas on one line differ in where they end."""
    if not code.co_name.startswith("<") or code.co_name == "<module>":
        return code.co_qualname, code.co_firstlineno
    end = max(((line or 0, column or 0) for _, line, _, column in code.co_positions() if column), default=None)
    return code.co_qualname, code.co_firstlineno, end
