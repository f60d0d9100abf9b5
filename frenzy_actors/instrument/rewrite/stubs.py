"""Makes a stub: code with a function's signature, which asks what to run in its place and hands the arguments on.

Python does not count a frame before its first `RESUME` instruction. So in a stub that instruction comes after the call,
and tracebacks, warnings, logging and `sys._getframe` pass over it. A tracer sees only an empty call, afterward.

It is an instruction that makes a generator or a coroutine, and not the flag. So a stub keeps the flags, for `inspect`,
and simply returns what its call has made.
"""

import dis
import sys
from collections.abc import Callable
from functools import cache
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FunctionType
from typing import Any

#: It is given a function with the globals and the closure of the one that was called.
Ask = Callable[[FunctionType], Callable[..., Any]]

_ASK = "\0ask"
_TEMPLATE = """\
def outer({cells}):
    def stub({parameters}):
        "A place for the docstring."
        try:
            return ({ask!r} if True else None)(lambda: [{cells}])({arguments})
        finally:
            room_to_resume
"""
_SPARE_TOOL = 4
_NOP = bytes([dis.opmap["NOP"], 0])
#: In a table of lines: one word of code, on the same line as the last.
_SAME_LINE = b"\xe8\x00"


def stub_of(code: CodeType, ask: Ask) -> CodeType:
    """It keeps the names and the constants for what reads those, as cloudpickle does. `ask` is the last constant."""
    keywords = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    template = _template(
        code.co_argcount, keywords, code.co_flags & (CO_VARARGS | CO_VARKEYWORDS), len(code.co_freevars)
    )
    docstring = code.co_consts[0] if code.co_consts else None
    own = [ask if each == _ASK else each for each in template.co_consts[1:]]
    stub = template.replace(
        co_posonlyargcount=code.co_posonlyargcount,
        co_flags=code.co_flags,
        co_consts=(docstring, *own, *code.co_consts, code, ask),
        co_names=code.co_names,
        co_varnames=code.co_varnames[: template.co_nlocals],
        co_freevars=code.co_freevars,
        co_filename=code.co_filename,
        co_name=code.co_name,
        co_qualname=code.co_qualname,
        co_firstlineno=code.co_firstlineno,
    )
    _prepare_for_tracers(stub)
    return stub


def _prepare_for_tracers(stub: CodeType) -> None:
    """To tell a tracer of an exception, Python 3.15 reads data that the first `RESUME` makes, and crashes if there is
    none. Asking for no events, in any tool's name, makes that data too."""
    if sys.version_info >= (3, 15):
        if is_free := sys.monitoring.get_tool(_SPARE_TOOL) is None:
            sys.monitoring.use_tool_id(_SPARE_TOOL, "frenzy")
        sys.monitoring.set_local_events(_SPARE_TOOL, stub, 0)
        if is_free:
            sys.monitoring.free_tool_id(_SPARE_TOOL)


@cache
def _template(positional: int, keywords: tuple[str, ...], flags: int, cells: int) -> CodeType:
    def handed_over(name: str) -> str:
        """The stub lets go of it, so that it is freed when the function does."""
        return f"({name}, {name} := None)[0]"

    first = [f"a{number}" for number in range(positional)]
    named = [f"k{number}" for number in range(len(keywords))]
    rest = ["*rest"] if flags & CO_VARARGS else []
    others = ["**others"] if flags & CO_VARKEYWORDS else []
    by_name = [f"{keyword}={handed_over(name)}" for keyword, name in zip(keywords, named, strict=True)]
    text = _TEMPLATE.format(
        ask=_ASK,
        cells=", ".join(f"c{number:05}" for number in range(cells)),
        parameters=", ".join([*first, *(rest or ["*"] * bool(named)), *named, *others]),
        arguments=", ".join([*map(handed_over, first), *rest, *by_name, *others]),
    )
    code = compile(text, "<stub>", "exec", dont_inherit=True, optimize=0)
    for _ in ("outer", "stub"):
        code = next(each for each in code.co_consts if type(each) is CodeType)
    return _resuming_last(code)


def _resuming_last(code: CodeType) -> CodeType:
    """The statement in the `finally`, which is compiled once for each way out, gives up its place."""
    words = bytearray(code.co_code)
    operations = words[::2]
    first = operations.index(dis.opmap["RESUME"])
    size = 2 if operations[first + 1] == dis.opmap["CACHE"] else 1
    resume = words[2 * first : 2 * (first + size)]
    words[2 * first : 2 * (first + size)] = _NOP * size
    for start, operation in enumerate(operations):
        if operation == dis.opmap["LOAD_GLOBAL"]:
            end = operations.index(dis.opmap["POP_TOP"], start) + 1
            words[2 * start : 2 * end] = resume + _NOP * (end - start - size)
    return code.replace(co_code=bytes(words), co_linetable=_SAME_LINE * (len(words) // 2))
