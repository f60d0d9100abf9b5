"""A forgotten `return`. Its `None` does harm only later, in the lesson's code, which the student has never seen."""

import ast
import dis
import os
import sys
import threading
from types import FrameType
from typing import Any

from ...core.choosers import Repeat, choices_of
from ...core.engine import Engine, Run
from ...core.errors import printable
from ..lesson import Lesson


def forgotten_return(lesson: Lesson, file: str, engine: Engine[Any], run: Run[Any]) -> str | None:
    """Plays a failing run again, to see whether a function that owes a result ends with none."""
    owing = _functions_with_results(lesson.starter_text())
    if not owing or not run.repeatable:
        return None
    found: list[str] = []

    def watch(frame: FrameType, event: str, value: object) -> None:
        code = frame.f_code
        is_theirs = code.co_filename == file and code.co_name in owing
        if event == "return" and value is None and is_theirs and _names_no_value(frame):
            place = f"{os.path.basename(file)}, line {code.co_firstlineno}"
            found.append(f"{place}: {code.co_qualname}() ended without returning a result. Is a `return` missing?")

    before = sys.getprofile(), threading.getprofile()
    with engine.ready():
        sys.setprofile(watch)
        threading.setprofile(watch)
        try:
            engine.play(run.case, Repeat(choices_of(run.steps)))
        finally:
            sys.setprofile(before[0])
            threading.setprofile(before[1])
    return printable(found[0]) if found else None


def _functions_with_results(starter: str) -> set[str]:
    """Those that end in a `return`, in which each `return` has a value, and whose type does not allow None."""
    names = set()
    for function in ast.walk(ast.parse(starter)):
        if isinstance(function, ast.FunctionDef) and "None" not in ast.unparse(function.returns or ast.Pass()):
            last = function.body[-1]
            while isinstance(last, ast.With):
                last = last.body[-1]
            values = [each.value for each in ast.walk(function) if isinstance(each, ast.Return)]
            if isinstance(last, ast.Return) and all(each and ast.unparse(each) != "None" for each in values):
                names.add(function.name)
    return names


def _names_no_value(frame: FrameType) -> bool:
    """Not if it returns a variable that holds None, or if an exception is leaving it."""
    names = [each.opname for each in dis.get_instructions(frame.f_code) if each.offset <= frame.f_lasti]
    before, last = ["", *names][-2:]
    return last == "RETURN_CONST" or (last == "RETURN_VALUE" and before.startswith("LOAD_CO"))
