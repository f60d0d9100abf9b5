"""A student's file, or the starter in its place."""

import linecache
import os
import random
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType

from ..core.errors import BadInput, printable
from ..core.text.describe import describe_error
from ..games.kit.textfile import read_text
from ..instrument.rewrite.swapping import as_watched

MODULE = "your_program"


class Unfit(BadInput):
    """A student's file cannot take part in its exercise."""


def compile_file(path: Path) -> CodeType:
    text = read_text(path)
    file = os.path.abspath(path)
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)  # in any encoding
    try:
        return compile(text, file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        cause = error.args[0] if error.args else "it is nested too deeply"
        raise Unfit(printable(f"{path}{line}: {type(error).__name__}: {cause}")) from None


def describe_failure(file: str, what: str, error: BaseException | None = None) -> str:
    """With the last line of that file that the error passed through."""
    frames = traceback.extract_tb(error.__traceback__) if error else []
    line = "".join([f", line {each.lineno}" for each in frames if each.filename == file][-1:])
    cause = "" if error is None else f": {error if isinstance(error, BadInput) else describe_error(error)}"
    return printable(f"{os.path.basename(file)}{line}: {what}{cause}")


@dataclass(frozen=True)
class Solution:
    """It is run anew for each run, so that nothing is left over from the last."""

    code: CodeType

    @classmethod
    def read(cls, path: Path) -> "Solution":
        return cls(compile_file(path))

    @property
    def file(self) -> str:
        return self.code.co_filename

    def run(self, **stand_ins: object) -> ModuleType:
        """`stand_ins` take the place of built-in functions."""
        random.seed(0)  # or a file that draws from it would never replay
        module = sys.modules[MODULE] = ModuleType(MODULE)
        vars(module).update(stand_ins, __file__=self.file)
        try:
            exec(as_watched(self.code), vars(module))
        except (Exception, SystemExit) as error:
            raise self.unfit("it could not be imported", error) from None
        return module

    def unfit(self, what: str, error: BaseException | None = None) -> Unfit:
        return Unfit(describe_failure(self.file, what, error))
