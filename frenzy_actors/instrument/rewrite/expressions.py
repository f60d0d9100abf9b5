"""The rewriter's expressions: variables, attributes, items, calls, and operands that may be containers."""

import ast
from collections.abc import Iterator
from typing import Any

from ...core.origin import Origin, origin_of
from ..races.containers import DEEP_BUILTINS, METHODS, READING_BUILTINS, Mode
from ..races.site import Use
from ..sites.access_sites import AttributeSite, CallSite, EvalSite, ItemSite, VariableSite
from ..sites.operands import DeepSite, OperandSite
from .scopes import Comprehension
from .site_emitter import SiteEmitter, label_of

#: Built-ins that may touch shared state. A call of any other is left as it is.
_TOUCHING = frozenset(
    {*READING_BUILTINS, "getattr", "setattr", "delattr", "hasattr", "vars", "next", "open", "input", "dir"}
)
#: Built-ins that read their one argument in the same way whatever it holds. See `keeps_some_order` for the others.
_ALWAYS_ALIKE = READING_BUILTINS.keys() - {"sorted", "set", "frozenset"}
#: These give a value that nothing else refers to, or that is no container.
_FRESH = (ast.Constant | ast.JoinedStr | ast.Tuple | ast.List | ast.Set | ast.Dict | ast.Lambda | Comprehension) | (
    ast.BinOp | ast.UnaryOp | ast.Compare
)
_FRESH_FROM = frozenset({"len", "range", "sorted", "isinstance", "list", "set", "dict", "tuple", "int", "str", "bool"})
_USES = {ast.Load: Use.LOAD, ast.Store: Use.STORE, ast.Del: Use.DELETE}
_WEAK = "weak"
_HELD = "held"
_KIND = "kind"


class Expressions(SiteEmitter):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        if not self.is_shared(node):
            return node
        if isinstance(node.ctx, ast.Load):
            make = self.maker(node)
            return make.choice(self.has_read(node), node, make.constant(None))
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
            node.value = self.told(node.value, site, *likeliest, _KIND)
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
            late = late or key_late
            pauses = pauses or key_pauses
            site = self.site(ItemSite, node, label_of(node.value), use, late=late, pauses=pauses, within=within)
            node.value = self.told(node.value, site, _HELD, _WEAK, _KIND)
        node.slice = self.visit(node.slice)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function = node.func
        name = label_of(node.func)
        if self.is_builtin(function) and name in _ALWAYS_ALIKE and len(node.args) == 1 and not node.keywords:
            node.args = [self.operand(node.args[0], READING_BUILTINS[name], deep=name in DEEP_BUILTINS)]
            if name == "print" and not self.scope.is_class:
                node.func = self.told(function, self.site(CallSite, node, name), _KIND)
            return node
        if self.is_builtin(function) and name in ("eval", "exec") and origin_of(self.file) is Origin.USER:
            node.func = self.told(function, self.site(EvalSite, node, name), _KIND)
        elif self.scope.is_class or (self.is_builtin(function) and name not in _TOUCHING):
            node.func = self.visit(function)
        elif name in ("vars", "dir") and not node.args:  # it reads its caller's frame
            return node
        else:
            late, pauses = self.timing(*node.args, *node.keywords)
            if isinstance(function, ast.Attribute):
                self.attribute(function, Use.CALL, late, pauses, node)
            else:
                site = self.site(CallSite, node, name, late=late, pauses=pauses)
                node.func = self.told(function, site, _WEAK, _HELD, _KIND)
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

    def _may_hold_shared(self, node: ast.expr) -> bool:
        """A display is new, but what is in it may not be."""
        if self.scope.is_class or not isinstance(node, ast.List | ast.Tuple | ast.Set | ast.Dict):
            return False
        return any(isinstance(each, ast.Name) for each in ast.walk(node))

    def operand(self, node: ast.expr, mode: Mode, *then: ast.expr, within: Any = None, deep: bool = False) -> Any:
        """A value that is read whole if it is a container, once the operands in `then` have been evaluated."""
        if self._is_fresh(node) and not (deep and self._may_hold_shared(node)):
            return self.visit(node)
        site = self.site(
            DeepSite if deep else OperandSite, node, label_of(node), mode, late=self.timing(*then)[0], within=within
        )
        return self.told(node, site, _KIND, _HELD, _WEAK)

    def iterated(self, node: ast.expr) -> Any:
        if self._is_fresh(node):
            return self.visit(node)
        site = self.site(OperandSite, node, label_of(node), Mode.ORDER)
        return self.maker(node).method(site, "each", self.visit(node))

    def changing(self, target: ast.Name, value: ast.expr) -> ast.expr:
        """The right side of `items += value`, where the variable is private but what it holds may not be."""
        make = self.maker(target)
        site = self.site(OperandSite, target, target.id, Mode.CHANGE)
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
        node.operand = (
            self.test(node.operand) if isinstance(node.op, ast.Not) else self.operand(node.operand, Mode.ORDER)
        )
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        node.test, node.body, node.orelse = self.test(node.test), self.visit(node.body), self.visit(node.orelse)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        if isinstance(node.op, ast.Mod) and isinstance(getattr(node.left, "value", None), str):
            values = node.right.elts if isinstance(node.right, ast.Tuple) else None
            node.left = self.visit(node.left)
            if values is None:
                node.right = self.operand(node.right, Mode.ORDER, deep=True)
            else:
                values[:] = [self.operand(each, Mode.ORDER, deep=True) for each in values]
        else:
            node.left = self.operand(node.left, Mode.ORDER, node.right, within=node)
            node.right = self.operand(node.right, Mode.ORDER)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        operands = [node.left, *node.comparators]
        if isinstance(node.ops[0], ast.In | ast.NotIn) and len(node.ops) == 1 and not self._is_fresh(operands[1]):
            site = self.site(ItemSite, node, label_of(operands[1]), Use.LOAD)
            node.left = self.visit(node.left)
            node.comparators = [self.told(operands[1], site, _HELD, _WEAK, _KIND)]
            return node
        by_identity = all(isinstance(each, ast.Is | ast.IsNot) for each in node.ops)
        if by_identity:
            node.left, *node.comparators = map(self.visit, operands)
        elif len(operands) == 2 and any(isinstance(each, ast.Constant) for each in operands):
            node.left, *node.comparators = [self.operand(each, Mode.CONTENTS) for each in operands]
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
        node.keys = [key for key, _ in pairs]
        node.values = [value for _, value in pairs]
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
        first = node.generators[0]
        loops = list[ast.comprehension]()
        first.iter = self.visit(first.iter) if first.is_async else self.iterated(first.iter)
        with self.inside(node), self.in_loop():
            for loop in node.generators:
                if loop is not first:
                    loop.iter = self.visit(loop.iter) if loop.is_async else self.iterated(loop.iter)
                tests = loop.ifs
                loop.ifs = []
                loops += [loop, *self._stores_of_captured(loop.target, len(loops))]
                loops[-1].ifs = [self.test(each) for each in tests]
            if not isinstance(node, ast.DictComp):
                node.elt = self.visit(node.elt)
            elif node.value is None:  # `{**key for ...}`, since Python 3.15
                node.key = self.operand(node.key, Mode.ORDER)
            else:
                node.key, node.value = self.visit(node.key), self.visit(node.value)
        node.generators = loops
        return node

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def _stores_of_captured(self, target: ast.expr, number: int) -> Iterator[ast.comprehension]:
        """`for job in jobs` becomes `for new in jobs for job in [stored(new)]`, if a lambda captures `job`."""
        for node in ast.walk(target):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and self.is_shared(node):
                make = self.maker(node)
                name = node.id
                node.id = f"@{name}{number}"
                value = make.at(ast.List([self.stored(name, node, make.name(node.id))], ast.Load()))
                yield ast.comprehension(make.at(ast.Name(name, ast.Store())), value, [], 0)
