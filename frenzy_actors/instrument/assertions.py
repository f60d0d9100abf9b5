"""The values in an `assert` that failed, as pytest shows them.

They cannot be looked up afterward: a call must not be made twice, and another thread may have changed the rest. So the
rewritten statement keeps each operand in a variable of its frame, under a name that no program can have:

    assert shop.total() == due      @assert = @assert0 = @assert1 = <its Assertion>
                                    assert (@assert0 := shop.total()) == (@assert1 := due)
                                    del @assert, @assert0, @assert1
"""

import ast
import re
import traceback
from functools import reduce

from ..core.errors import recordable
from ..core.text.describe import describe
from ..core.text.masking import Mask

VARIABLE = "@assert"


class Assertion:
    def __init__(self, line: int, last_line: int) -> None:
        self._lines = range(line, last_line + 1)
        #: The test with each operand's number between two NULs, and the source of each operand.
        self._outline = ""
        self._texts: list[str] = []

    def take_apart(self, test: ast.expr) -> dict[ast.AST, str]:
        """The operands that are worth showing, each with its variable."""
        operands: list[ast.expr] = []

        def outline(node: ast.expr) -> ast.expr:
            match node:
                case ast.Constant() | ast.UnaryOp(operand=ast.Constant()):
                    return node
                case ast.BoolOp():
                    return ast.BoolOp(node.op, [*map(outline, node.values)])
                case ast.UnaryOp():
                    return ast.UnaryOp(node.op, outline(node.operand))
                case ast.BinOp():
                    return ast.BinOp(outline(node.left), node.op, outline(node.right))
                case ast.Compare():
                    return ast.Compare(outline(node.left), node.ops, [*map(outline, node.comparators)])
            name = ast.Name(f"\0{len(operands)}\0")
            operands.append(node)
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):  # such as len(items)
                operands.extend(each for each in node.args if isinstance(each, ast.Name | ast.Attribute))
            return name

        self._outline = ast.unparse(outline(test))
        self._texts = [*map(ast.unparse, operands)]
        return {node: f"{VARIABLE}{number}" for number, node in enumerate(operands)}

    def _told(self, variables: dict[str, object], mask: Mask) -> str:
        # What is compared with a secret is one too.
        strictest = reduce(Mask.under, re.findall(r"\w+", " ".join(self._texts)), mask)
        values = (variables.get(f"{VARIABLE}{number}", self) for number in range(len(self._texts)))
        shown = [
            mask.scrub(text, is_source=True) if value is self else describe(value, mask=strictest)
            for text, value in zip(self._texts, values, strict=True)
        ]
        parts = self._outline.split("\0")
        parts[1::2] = [shown[int(number)] for number in parts[1::2]]
        if strictest.secrecy:
            parts[::2] = [re.sub(r"""['"].*['"]""", "...", each) for each in parts[::2]]
        sources = (mask.scrub(text, is_source=True) for text in self._texts)
        where = dict.fromkeys(f"{text} is {value}" for text, value in zip(sources, shown, strict=True) if text != value)
        line = f"assert {''.join(parts)}" + (f", where {' and '.join(where)}" if where else "")
        return recordable(mask.scrub(line, is_source=True), 1000)


def failed_assertion(error: BaseException, mask: Mask) -> str | None:
    """Such as "assert 4 == 5, where shop.audits is 4". None unless an `assert` in watched code raised this."""
    if type(error) is not AssertionError or error.__traceback__ is None:
        return None
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    variables = dict(frame.f_locals)
    assertion = variables.get(VARIABLE)
    return assertion._told(variables, mask) if type(assertion) is Assertion and line in assertion._lines else None
