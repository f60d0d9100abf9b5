"""Gives the instrumented copy of a code object, by compiling its file again.

The file is first compiled as it is. Only code that comes out equal to what is loaded gets a copy, so a file that has
been edited since, or that an import hook changed, is never run in place of what the user has. Nothing is written.
"""

import ast
import dis
import io
import linecache
import re
import sys
import tokenize
import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import Any

from ...core.libraries.pytest_internals import rewrite_asserts
from ...core.process.tuning import no_collections
from .ast_builder import CELL_TEST, OURS
from .rewriter import Rewriter

_LOAD_CELL = dis.opmap["LOAD_CLOSURE" if sys.version_info < (3, 13) else "LOAD_FAST"]
_HARMLESS = re.compile(r"#.*\bfrenzy:\s*harmless\b")


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if type(each) is CodeType:
            yield from codes_in(each)


def instrumented_in(file: str, names: dict[str, Any]) -> dict[CodeType, CodeType]:
    """The copy of each code object of a file, whose globals are `names`."""
    path = str(names.get("__file__")) if file.startswith("<frozen") else file
    linecache.checkcache(path)
    source = "".join(linecache.getlines(path, names))
    config = getattr(names.get("__loader__"), "config", None) if "@pytest_ar" in names else None
    return _instrumented(file, source, "@pytest_ar" in names, config) if source else {}


@lru_cache(maxsize=4096)
def _instrumented(file: str, source: str, has_pytests_asserts: bool, config: Any) -> dict[CodeType, CodeType]:
    with warnings.catch_warnings(), no_collections():  # a syntax tree is many objects and no garbage
        warnings.simplefilter("ignore")  # they were given when it was imported
        try:
            tree = ast.parse(source, file)
            if has_pytests_asserts:
                rewrite_asserts(tree, source.encode(), file, config)
            plain = compile(tree, file, "exec", dont_inherit=True)
            watched = rewritten(tree, file, source, plain)
        except (SyntaxError, ValueError, RecursionError):
            return {}
    originals: defaultdict[Hashable, set[CodeType]] = defaultdict(set)
    for code in codes_in(plain):
        originals[_key(code)].add(code)
    copies = {}
    for copy in codes_in(watched):
        alike = [] if OURS in copy.co_varnames else [*originals[_key(copy)]]
        if len(alike) == 1 and alike[0].co_freevars == copy.co_freevars:
            copies[alike[0]] = copy
    return copies


def rewritten(tree: ast.Module, file: str, source: str, plain: CodeType) -> CodeType:
    rewriter = Rewriter(tree, file, source, _harmless_lines(source))
    words = frozenset(word for code in codes_in(plain) for word in code.co_names)
    return _filled(compile(rewriter.rewrite(tree, words), file, "exec", dont_inherit=True), rewriter.constants)


def _filled(code: CodeType, constants: Mapping[str, object]) -> CodeType:
    def fill(each: object) -> object:
        if type(each) is CodeType:
            return _filled(each, constants)
        return constants.get(each, each) if type(each) is str else each

    code = code.replace(co_consts=tuple(map(fill, code.co_consts)))
    return _with_cell_tests(code) if CELL_TEST in code.co_names else code


def _with_cell_tests(code: CodeType) -> CodeType:
    """Python has no syntax for a variable's cell, but it has an instruction, of the same size as that for its value."""
    changed = bytearray(code.co_code)
    instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    for before, load in pairwise(instructions):
        if (before.opname, before.argval, load.opname) == ("LOAD_ATTR", CELL_TEST, "LOAD_DEREF"):
            changed[load.offset] = _LOAD_CELL
    return code.replace(co_code=bytes(changed))


def _key(code: CodeType) -> Hashable:
    """What a code object and its copy have in common. Lambdas on one line differ in where they end."""
    if not code.co_name.startswith("<") or code.co_name == "<module>":
        return code.co_qualname, code.co_firstlineno
    end = max(((line or 0, column or 0) for _, line, _, column in code.co_positions() if column), default=None)
    return code.co_qualname, code.co_firstlineno, end


def _harmless_lines(source: str) -> frozenset[int]:
    if not _HARMLESS.search(source):
        return frozenset()
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    return frozenset(each.start[0] for each in tokens if each.type == tokenize.COMMENT and _HARMLESS.match(each.string))
