"""The names that a function's code uses."""

import dis
from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import CodeType

#: Methods of a list, a set or a deque that put something in, and tell nothing of what is there.
_ADDING = ("append", "add", "extend")
_LOADS = (
    *("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF"),
    *("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"),
)
_KEYS = ("LOAD_FAST", "LOAD_FAST_BORROW", "LOAD_CONST", "LOAD_SMALL_INT", "LOAD_DEREF")


class Reading:
    def __init__(self, code: CodeType) -> None:
        steps = [step for each in _with_nested(code) for step in dis.get_instructions(each)]
        self.globals = _names(steps, "LOAD_GLOBAL", "STORE_GLOBAL", "LOAD_NAME")
        self.imports = _names(steps, "IMPORT_NAME")
        self.attributes = _names(steps, "LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR", "IMPORT_FROM")
        lines = {_line(step) for at, step in enumerate(steps) if step.opname == "IS_OP" and _is_local(steps, at - 1)}
        #: The attributes on each line that has an `is` with something other than a constant or a global after it.
        self.compared_by_identity = _names([step for step in steps if _line(step) in lines], "LOAD_ATTR")
        loads = [at for at, step in enumerate(steps) if step.opname in _LOADS and not _adds(steps[at + 1])]
        #: Of the globals, closure variables and attributes that it uses for more than to add to them: those in which
        #: it sets an item, and those that it uses in any other way.
        self.stored_in = _names([steps[at] for at in loads if _sets_an_item(steps, at + 1)], *_LOADS)
        self.looked_at = _names([steps[at] for at in loads if not _sets_an_item(steps, at + 1)], *_LOADS)
        if any(step.opname == "MATCH_CLASS" for step in steps):  # a pattern reads attributes with no instruction
            self.looked_at += [name for step in steps if type(step.argval) is tuple for name in step.argval]


@lru_cache(maxsize=4096)
def reading_of(code: CodeType) -> Reading:
    return Reading(code)


def _adds(step: dis.Instruction) -> bool:
    return step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in _ADDING


def _sets_an_item(steps: Sequence[dis.Instruction], at: int) -> bool:
    """Whether a plain key, such as `self.name`, begins here, and is then stored under."""
    if steps[at].opname not in _KEYS:
        return False
    at += 1
    while steps[at].opname == "LOAD_ATTR":
        at += 1
    return steps[at].opname == "STORE_SUBSCR"


def _names(steps: Sequence[dis.Instruction], *operations: str) -> list[str]:
    return sorted({step.argval for step in steps if step.opname in operations})


def _line(step: dis.Instruction) -> int | None:
    return step.positions.lineno if step.positions else None


def _is_local(steps: Sequence[dis.Instruction], at: int) -> bool:
    while steps[at].opname == "LOAD_ATTR":
        at -= 1
    is_pytests = str(steps[at].argval).startswith("@")  # it keeps the parts of an `assert` in variables of its own
    return steps[at].opname not in ("LOAD_CONST", "LOAD_GLOBAL") and not is_pytests


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _with_nested(each)
