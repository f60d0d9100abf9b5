"""Makes the pieces of syntax that the rewriter adds, each at the place of the code that it stands for."""

import ast
from typing import Any, TypeVar

_Node = TypeVar("_Node", bound=ast.AST)
_LOAD = ast.Load()
#: The parameter of each lambda that we add.
OURS = "@"
#: In `site.watched_cell_ is name`, the compiled code is changed to load the cell in place of its value.
CELL_TEST = "watched_cell_"


class AstBuilder:
    """A site is given by the name that stands for it among the constants."""

    def __init__(self, place: Any) -> None:
        # Only its first line, so that a debugger or a tracer sees no line out of turn.
        end = place.end_col_offset if place.end_lineno == place.lineno else place.col_offset
        self._place = {
            "lineno": place.lineno,
            "end_lineno": place.lineno,
            "col_offset": place.col_offset,
            "end_col_offset": end,
        }

    def at(self, node: _Node) -> _Node:
        node.__dict__.update(self._place)
        return node

    def constant(self, value: Any) -> ast.expr:
        return self.at(ast.Constant(value))

    def name(self, name: str) -> ast.expr:
        return self.at(ast.Name(name, _LOAD))

    def field(self, site: str, name: str, context: ast.expr_context = _LOAD) -> ast.Attribute:
        return self.at(ast.Attribute(self.constant(site), name, context))

    def call(self, function: ast.expr, *arguments: ast.expr) -> ast.expr:
        return self.at(ast.Call(function, list(arguments), []))

    def method(self, site: str, name: str, *arguments: ast.expr) -> ast.expr:
        return self.call(self.field(site, name), *arguments)

    def value(self, of: str | ast.expr) -> ast.expr:
        """The same at no cost, in a form that the compiler takes neither for a method nor for a string to call."""
        return self.choice(self.constant(True), self.constant(of) if isinstance(of, str) else of, self.constant(None))

    def choice(self, test: ast.expr, then: ast.expr, otherwise: ast.expr) -> ast.expr:
        return self.at(ast.IfExp(test, then, otherwise))

    def same(self, left: ast.expr, right: ast.expr) -> ast.expr:
        return self.at(ast.Compare(left, [ast.Is()], [right]))

    def either(self, *tests: ast.expr) -> ast.expr:
        return self.at(ast.BoolOp(ast.Or(), list(tests))) if len(tests) > 1 else tests[0]

    def both(self, *tests: ast.expr) -> ast.expr:
        return self.at(ast.BoolOp(ast.And(), list(tests))) if len(tests) > 1 else tests[0]

    def cache_test(self, site: str, cache: str, value: ast.expr, type_function: str) -> ast.expr:
        cached = self.field(site, cache)
        if cache == "kind":
            return self.same(self.call(self.value(type_function), value), cached)
        return self.same(value, self.call(self.value(cached)) if cache == "weak" else cached)

    def cell(self, name: str) -> ast.expr:
        """`(lambda: name).__closure__[0]`"""
        parameters = ast.arguments([], [], self.at(ast.arg(OURS)), [], [], None, [])
        closure = self.at(ast.Attribute(self.at(ast.Lambda(parameters, self.name(name))), "__closure__", _LOAD))
        return self.at(ast.Subscript(closure, self.constant(0), _LOAD))

    def statement(self, value: ast.expr) -> ast.stmt:
        return self.at(ast.Expr(value))

    def declaration(self, name: str) -> ast.stmt:
        return self.at(ast.AnnAssign(self.at(ast.Name(name, ast.Store())), self.constant(None), None, 1))

    def countdown(self, site: str) -> list[ast.stmt]:
        """`if site.laps: site.laps -= 1`, or else `site.lapped()`."""
        count = self.at(ast.AugAssign(self.field(site, "laps", ast.Store()), ast.Sub(), self.constant(1)))
        return [self.at(ast.If(self.field(site, "laps"), [count], [self.statement(self.method(site, "lapped"))]))]
