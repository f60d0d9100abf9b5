"""The rewriter's expressions: variables, attributes, items, calls, and operands that may be containers."""

import ast
import builtins
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .containers import DEEP_BUILTINS, METHODS, READING_BUILTINS, Mode
from .nodes import CELL_TEST, Maker
from .scopes import Comprehension, Scopes, Storage
from .site import Site, Use, Where
from .sites import AttributeSite, CallSite, DeepSite, ItemSite, OperandSite, VariableSite

#: Built-ins that may touch shared state. A call of any other is left as it is.
_TOUCHING = frozenset({*READING_BUILTINS, "getattr", "setattr", "delattr", "hasattr", "vars", "next"})
#: These give a value that nothing else refers to, or that is no container.
_FRESH = (ast.Constant | ast.JoinedStr | ast.Tuple | ast.List | ast.Set | ast.Dict | ast.Lambda | Comprehension) | (
    ast.BinOp | ast.UnaryOp | ast.Compare
)
_FRESH_FROM = frozenset({"len", "range", "sorted", "isinstance", "list", "set", "dict", "tuple", "int", "str", "bool"})
_ON_CONTAINERS = ast.Add | ast.Sub | ast.Mult | ast.BitOr | ast.BitAnd | ast.BitXor
_MAY_STEP = ast.Call | ast.Attribute | ast.Subscript | ast.Starred | ast.NamedExpr | ast.comprehension
_USES = {ast.Load: Use.LOAD, ast.Store: Use.STORE, ast.Del: Use.DELETE}
LONGEST_TEXT = 60
_WEAK, _HELD, _KIND = "weak", "held", "kind"


def label_of(node: ast.AST) -> str:
    """The last name in an expression."""
    while isinstance(node, ast.Subscript | ast.Call | ast.Starred | ast.Await):
        node = node.func if isinstance(node, ast.Call) else node.value
    return str(getattr(node, "attr", None) or getattr(node, "id", "value"))


def _constant_name(number: int) -> str:
    return f"\0constant {number}"


class Expressions(ast.NodeVisitor):
    def __init__(self, module: ast.Module, file: str, source: str, harmless: frozenset[int]) -> None:
        self.constants: dict[str, object] = {}
        #: The name of each site so far.
        self.names: list[str] = []
        self.maker = Maker
        #: How many loops are around the code that is being rewritten. Inside one, speed is worth longer code.
        self.loops = 0
        self._scopes = Scopes(module)
        self.scope = self._scopes.of[module]
        self._file, self._file_name, self._harmless = file, os.path.basename(file), harmless
        self._lines = source.encode(errors="replace").split(b"\n")
        self._type = self.constant(type)

    def constant(self, value: object) -> str:
        name = _constant_name(len(self.constants))
        self.constants[name] = value
        return name

    def site(
        self, kind: type[Site], at: Any, label: str, use: Any = None, *, within: Any = None, **timing: bool
    ) -> str:
        """`within` is the expression or statement at whose end the access happens."""
        lines = range((within or at).lineno, (within or at).end_lineno + 1)
        container = label
        if use is Use.CALL or kind is CallSite:
            container = label_of(at.value) if use is Use.CALL else label_of(at.args[0]) if at.args else label
        text = label
        if at.lineno == at.end_lineno and at.lineno <= len(self._lines) and kind is not VariableSite:
            written = self._lines[at.lineno - 1][at.col_offset : at.end_col_offset].decode(errors="replace")
            text = written if 0 < len(written) <= LONGEST_TEXT and not written.startswith("assert") else label
        suffix = "[:]" if issubclass(kind, OperandSite) else " =" if use is Use.STORE else ""
        name = f"{self._file_name}:{self.scope.qualname}:{text}{suffix}"
        self.names.append(name)
        where = Where(
            name, self._file, self.scope.qualname, at.lineno, text, lines, at.lineno in self._harmless, container
        )
        return self.constant(kind(where, self.scope.mangled(label), use, **timing))

    @contextmanager
    def inside(self, node: ast.AST) -> Iterator[None]:
        outer, self.scope = self.scope, self._scopes.of[node]
        yield
        self.scope = outer

    @contextmanager
    def in_loop(self) -> Iterator[None]:
        self.loops += 1
        yield
        self.loops -= 1

    def is_builtin(self, node: ast.AST) -> bool:
        return (
            isinstance(node, ast.Name)
            and node.id not in self._scopes.bound
            and node.id in vars(builtins)
            and self.scope.storage(node.id) is Storage.GLOBAL
        )

    def is_shared(self, node: ast.Name) -> bool:
        return not (self.scope.is_class or self.scope.storage(node.id) is Storage.PRIVATE or self.is_builtin(node))

    def timing(self, *operands: ast.AST) -> tuple[bool, bool]:
        """Whether a step may come while these are evaluated, and whether the frame may be suspended."""
        late = False
        for node in (each for operand in operands for each in ast.walk(operand)):
            if isinstance(node, ast.Await | ast.Yield | ast.YieldFrom) or getattr(node, "is_async", False):
                return True, True
            late |= isinstance(node, _MAY_STEP) or (isinstance(node, ast.Name) and self.is_shared(node))
        return late, False

    def _told(self, node: ast.expr, site: str, *caches: str) -> ast.expr:
        """An expression whose value the site sees. The test is inline if the value can be had twice."""
        make, first = self.maker(node), len(self.constants)
        again: ast.expr
        if isinstance(node, ast.Name):
            again, seen = node, make.method(site, "see", node)
            guards = [self._has_read(node)] if self.is_shared(node) else []
        elif self.loops and isinstance(node, ast.Attribute) and self._is_private(node.value):
            again = ast.copy_location(ast.Attribute(node.value, node.attr, node.ctx), node)
            guards = [make.same(node.value, make.call(make.value(make.field(_constant_name(first), "plain"))))]
            seen = make.method(site, "see", self.visit(node))  # which makes the site that the guard asks
        else:
            return make.method(site, "see", self.visit(node))
        tests = [make.cache_test(site, each, again, self._type) for each in caches]
        return make.choice(make.both(*guards, make.either(*tests)), again, seen)

    def _is_private(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id.isidentifier() and self.scope.storage(node.id) is Storage.PRIVATE

    def cell_of(self, name: str, at: ast.AST) -> list[ast.expr]:
        return [self.maker(at).cell(name)] if self.scope.storage(name) is Storage.CELL else []

    def has_seen(self, site: str, node: ast.Name) -> ast.expr:
        make = self.maker(node)
        if self.scope.storage(node.id) is Storage.CELL:
            return make.same(make.field(site, CELL_TEST), make.name(node.id))
        return make.field(site, "seen")

    def _has_read(self, node: ast.Name) -> ast.expr:
        make, site = self.maker(node), self.site(VariableSite, node, node.id, Use.LOAD)
        return make.either(self.has_seen(site, node), make.method(site, "read", *self.cell_of(node.id, node)))

    def variable_target(self, site: str, node: ast.Name, context: ast.expr_context) -> ast.expr:
        make = self.maker(node)
        return make.at(ast.Attribute(make.method(site, "variable", *self.cell_of(node.id, node)), "value", context))

    def stored(self, name: str, at: ast.AST, value: ast.expr) -> ast.expr:
        """A value that is about to be stored in a shared variable."""
        site = self.site(VariableSite, at, name, Use.STORE)
        return self.maker(at).method(site, "storing", value, *self.cell_of(name, at))

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if not self.is_shared(node):
            return node
        if isinstance(node.ctx, ast.Load):
            make = self.maker(node)
            return make.choice(self._has_read(node), node, make.constant(None))
        return self.variable_target(self.site(VariableSite, node, node.id, _USES[type(node.ctx)]), node, node.ctx)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        node.value = self.visit(node.value)
        if self.is_shared(node.target):
            node.value = self.stored(node.target.id, node.target, node.value)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        return self.attribute(node, _USES[type(node.ctx)])

    def attribute(
        self, node: ast.Attribute, use: Use, late: bool = False, pauses: bool = False, within: Any = None
    ) -> ast.Attribute:
        if self.scope.is_class or (isinstance(node.value, ast.Name) and node.value.id.startswith("@py_builtins")):
            node.value = self.visit(node.value)
        else:
            site = self.site(AttributeSite, node, node.attr, use, late=late, pauses=pauses, within=within)
            likeliest = (_HELD, _WEAK) if use is Use.CALL and node.attr in METHODS else (_WEAK, _HELD)
            node.value = self._told(node.value, site, *likeliest, _KIND)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        return self.item(node, _USES[type(node.ctx)])

    def item(
        self, node: ast.Subscript, use: Use, late: bool = False, pauses: bool = False, within: Any = None
    ) -> ast.Subscript:
        if self.scope.is_class:
            node.value = self.visit(node.value)
        else:
            key_late, key_pauses = self.timing(node.slice)
            late, pauses = late or key_late, pauses or key_pauses
            site = self.site(ItemSite, node, label_of(node.value), use, late=late, pauses=pauses, within=within)
            node.value = self._told(node.value, site, _HELD, _WEAK, _KIND)
        node.slice = self.visit(node.slice)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function, name = node.func, label_of(node.func)
        if self.is_builtin(function) and name in READING_BUILTINS and len(node.args) == 1 and not node.keywords:
            node.args = [self.operand(node.args[0], READING_BUILTINS[name], deep=name in DEEP_BUILTINS)]
            return node
        if self.scope.is_class or (self.is_builtin(function) and name not in _TOUCHING):
            node.func = self.visit(function)
        elif name == "vars" and not node.args:  # it reads its caller's frame
            return node
        else:
            late, pauses = self.timing(*node.args, *node.keywords)
            if isinstance(function, ast.Attribute):
                self.attribute(function, Use.CALL, late, pauses, node)
            else:
                site = self.site(CallSite, node, name, late=late, pauses=pauses)
                node.func = self._told(function, site, _WEAK, _HELD, _KIND)
        node.args = [self.visit(each) for each in node.args]
        for each in node.keywords:
            each.value = self.visit(each.value) if each.arg else self.operand(each.value, Mode.ORDER)
        return node

    def _is_fresh(self, node: ast.expr) -> bool:
        return (
            self.scope.is_class
            or isinstance(node, _FRESH | ast.Starred)
            or (isinstance(node, ast.Call) and self.is_builtin(node.func) and label_of(node) in _FRESH_FROM)
        )

    def operand(self, node: ast.expr, mode: Mode, *then: ast.expr, within: Any = None, deep: bool = False) -> Any:
        """A value that is read whole if it is a container, once the operands in `then` have been evaluated."""
        if self._is_fresh(node):
            return self.visit(node)
        site = self.site(
            DeepSite if deep else OperandSite, node, label_of(node), mode, late=self.timing(*then)[0], within=within
        )
        return self._told(node, site, _KIND, _HELD, _WEAK)

    def iterated(self, node: ast.expr) -> Any:
        if self._is_fresh(node):
            return self.visit(node)
        site = self.site(OperandSite, node, label_of(node), Mode.ORDER)
        return self.maker(node).method(site, "each", self.visit(node))

    def changing(self, target: ast.Name, value: ast.expr) -> ast.expr:
        """The right side of `items += value`, where the variable is private but what it holds may not be."""
        make, site = self.maker(target), self.site(OperandSite, target, target.id, Mode.CHANGE)
        name = make.name(target.id)
        is_plain = make.same(make.call(make.value(self._type), name), make.field(site, _KIND))
        return make.choice(is_plain, value, make.method(site, "changing", name, value))

    def test(self, node: ast.expr) -> Any:
        """A value whose truth is tested."""
        if isinstance(node, ast.BoolOp):
            node.values = [self.test(each) for each in node.values]
            return node
        return self.operand(node, Mode.SIZE)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        node.values = [*map(self.test, node.values[:-1]), self.visit(node.values[-1])]
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        node.operand = self.test(node.operand) if isinstance(node.op, ast.Not) else self.visit(node.operand)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        node.test, node.body, node.orelse = self.test(node.test), self.visit(node.body), self.visit(node.orelse)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        has_constant = isinstance(node.left, ast.Constant) or isinstance(node.right, ast.Constant)
        if isinstance(node.op, ast.Mod) and isinstance(getattr(node.left, "value", None), str):
            values = node.right.elts if isinstance(node.right, ast.Tuple) else None
            node.left = self.visit(node.left)
            if values is None:
                node.right = self.operand(node.right, Mode.ORDER, deep=True)
            else:
                values[:] = [self.operand(each, Mode.ORDER, deep=True) for each in values]
        elif isinstance(node.op, _ON_CONTAINERS) and not has_constant:
            node.left = self.operand(node.left, Mode.ORDER, node.right, within=node)
            node.right = self.operand(node.right, Mode.ORDER)
        else:
            node.left, node.right = self.visit(node.left), self.visit(node.right)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        operands = [node.left, *node.comparators]
        if isinstance(node.ops[0], ast.In | ast.NotIn) and len(node.ops) == 1 and not self._is_fresh(operands[1]):
            site = self.site(ItemSite, node, label_of(operands[1]), Use.LOAD)
            node.left, node.comparators = self.visit(node.left), [self._told(operands[1], site, _HELD, _WEAK, _KIND)]
            return node
        by_identity = all(isinstance(each, ast.Is | ast.IsNot) for each in node.ops)
        if by_identity or (len(operands) == 2 and any(isinstance(each, ast.Constant) for each in operands)):
            node.left, *node.comparators = map(self.visit, operands)
        else:
            node.left, *node.comparators = [
                self.operand(each, Mode.CONTENTS, *operands[number + 1 : number + 2], within=node, deep=True)
                for number, each in enumerate(operands)
            ]
        return node

    def visit_Starred(self, node: ast.Starred) -> ast.expr:
        is_target = isinstance(node.ctx, ast.Store)
        node.value = self.visit(node.value) if is_target else self.operand(node.value, Mode.ORDER)
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        node.value = self.operand(node.value, Mode.ORDER, deep=True)
        node.format_spec = node.format_spec and self.visit(node.format_spec)
        return node

    def visit_Dict(self, node: ast.Dict) -> ast.expr:
        pairs = [
            (self.visit(key), self.visit(value)) if key else (None, self.operand(value, Mode.ORDER))
            for key, value in zip(node.keys, node.values, strict=True)
        ]
        node.keys, node.values = [key for key, _ in pairs], [value for _, value in pairs]
        return node

    def visit_YieldFrom(self, node: ast.YieldFrom) -> ast.expr:
        node.value = self.iterated(node.value)
        return node

    def visit_defaults(self, parameters: ast.arguments) -> None:
        parameters.defaults = [self.visit(each) for each in parameters.defaults]
        parameters.kw_defaults = [each and self.visit(each) for each in parameters.kw_defaults]

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        self.visit_defaults(node.args)
        with self.inside(node):
            node.body = self.visit(node.body)
        return node

    def visit_ListComp(self, node: Comprehension) -> ast.expr:
        first, loops = node.generators[0], list[ast.comprehension]()
        first.iter = self.visit(first.iter) if first.is_async else self.iterated(first.iter)
        with self.inside(node), self.in_loop():
            for loop in node.generators:
                if loop is not first:
                    loop.iter = self.visit(loop.iter) if loop.is_async else self.iterated(loop.iter)
                tests, loop.ifs = loop.ifs, []
                loops += [loop, *self._stores_of_captured(loop.target, len(loops))]
                loops[-1].ifs = [self.test(each) for each in tests]
            if isinstance(node, ast.DictComp):
                node.key, node.value = self.visit(node.key), self.visit(node.value)
            else:
                node.elt = self.visit(node.elt)
        node.generators = loops
        return node

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def _stores_of_captured(self, target: ast.expr, number: int) -> Iterator[ast.comprehension]:
        """`for job in jobs` becomes `for new in jobs for job in [stored(new)]`, if a lambda captures `job`."""
        for node in ast.walk(target):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and self.is_shared(node):
                make, name = self.maker(node), node.id
                node.id = f"@{name}{number}"
                value = make.at(ast.List([self.stored(name, node, make.name(node.id))], ast.Load()))
                yield ast.comprehension(make.at(ast.Name(name, ast.Store())), value, [], 0)
