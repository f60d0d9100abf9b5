"""The names that a function's code uses."""

import dis
from collections.abc import Iterator, Sequence
from types import CodeType


class Reading:
    def __init__(self, code: CodeType) -> None:
        steps = [step for each in _with_nested(code) for step in dis.get_instructions(each)]
        self.globals = _names(steps, "LOAD_GLOBAL", "STORE_GLOBAL", "LOAD_NAME")
        self.imports = _names(steps, "IMPORT_NAME")
        self.attributes = _names(steps, "LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR", "IMPORT_FROM")
        lines = {_line(step) for at, step in enumerate(steps) if step.opname == "IS_OP" and _is_local(steps, at - 1)}
        #: The attributes on each line that has an `is` with something other than a constant or a global after it.
        self.compared_by_identity = _names([step for step in steps if _line(step) in lines], "LOAD_ATTR")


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
