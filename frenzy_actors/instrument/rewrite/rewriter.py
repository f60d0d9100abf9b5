"""Rewrites a module's syntax tree so that each access to shared state tells its `AccessSite` first.

The access itself stays where it was, with its line and columns. Only the expression that gives its object changes:

    account.balance += 10     (account if account is site.weak() else site.see(account)).balance += 10
    seats[row]                (seats if seats is site.held else site.see(seats))[row]
    hits                      (hits if site.seen or site.read() else None)

The inline test passes if the site has logged this object in this step already. `see` gives back the object, or a
stand-in that logs at the moment of the access. Sites are constants of the code, so no variable is added,
but for the length of an `assert` (assertions.py). Class bodies and annotations are left alone.
"""

import ast
from collections.abc import Callable
from typing import Any

from ...core.origin import Origin, origin_of
from ..assertions import VARIABLE, Assertion
from ..races.containers import Mode
from ..races.site import Use, Where
from ..sites.access_sites import DropSite, EvalSite, LoopSite, VariableSite, WithSite
from ..sites.operands import PatternSite
from .expressions import Expressions
from .scopes import Storage, bound_by
from .site_emitter import label_of

#: A module that names one of these can tell when an object is freed.
_LIFETIME_WORDS = frozenset({"__del__", "weakref", "gc"})
#: These do nothing themselves that could show what has been freed.
_INERT = ast.Pass | ast.Break | ast.Continue | ast.Global | ast.Nonlocal | ast.Try | ast.Import | ast.ImportFrom
_NOWHERE = Where("", "", "", 0, "", range(0), True, "")


class Rewriter(Expressions):
    """The statements. Its `constants` must take the place of their names in the compiled code."""

    def rewrite(self, module: ast.Module) -> ast.Module:
        self._sees_lifetimes = not _LIFETIME_WORDS.isdisjoint(self.words)
        module.body = self._block(module.body)
        return module

    def _block(self, statements: list[ast.stmt], *, begins_function: bool = False) -> list[ast.stmt]:
        block = []
        # Whoever calls a function has just looked for dropped containers.
        has_looked = begins_function and not self._sees_lifetimes
        for statement in statements:
            if not _is_docstring(statement):
                if not has_looked and not isinstance(statement, _INERT):
                    block += self._release(statement)
                has_looked = False
            result = self.visit(statement)
            block += result if isinstance(result, list) else [result]
        return block

    def _release(self, at: ast.stmt) -> list[ast.stmt]:
        if self.scope.is_class or getattr(at, "decorator_list", None):  # whose lines come before the statement's own
            return []
        make = self.maker(at)
        site = self.constant(DropSite(_NOWHERE._replace(file=self.file), "", self._sees_lifetimes))
        return [make.statement(make.either(make.field(site, "seen"), make.method(site, "look")))]

    def generic_visit(self, node: Any) -> Any:
        for field in node._fields:
            value = getattr(node, field, None)
            if type(value) is list and value:
                if isinstance(value[0], ast.stmt):
                    value[:] = self._block(value)
                else:
                    value[:] = [self.visit(each) if isinstance(each, ast.AST) else each for each in value]
            elif isinstance(value, ast.expr):
                setattr(node, field, self.visit(value))
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.stmt]:
        node.decorator_list = [self.visit(each) for each in node.decorator_list]
        self.visit_defaults(node.args)
        with self.inside(node):
            node.body = self._block(node.body, begins_function=True)
            # An annotation keeps a variable local though every store to it now goes through a stand-in.
            make = self.maker(node.body[-1])
            node.body += [make.declaration(name) for name in sorted(self.scope.cells)]
        return self._binding(node, [node.name])

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> list[ast.stmt]:
        warning = []
        if not self.scope.is_class and origin_of(self.file) is Origin.USER and any(map(_may_touch_state, node.body)):
            make = self.maker(node.decorator_list[0] if node.decorator_list else node)
            site = self.site(EvalSite, node, f"class {node.name}")
            warning = [make.statement(make.method(site, "see", make.constant(None)))]
        with self.inside(node):
            node.body = self._block(node.body)
        return [*warning, *self._binding(node, [node.name])]

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        if getattr(node, "module", None) == "__future__":
            return [node]
        return self._binding(node, [bound_by(each) for each in node.names])

    visit_ImportFrom = visit_Import

    def _binding(self, node: ast.stmt, names: list[str | None]) -> list[ast.stmt]:
        """A statement that binds variables in a way that no stand-in can."""
        return [*self._stores(node, names, "announce"), node, *self._stores(node, names, "missed")]

    def _stores(self, at: ast.AST, names: list[str | None], method: str) -> list[ast.stmt]:
        make = self.maker(at)
        stores = []
        for name in names:
            if name is not None and not self.scope.is_class and self.scope.storage(name) is not Storage.PRIVATE:
                site = self.site(VariableSite, at, name, Use.STORE)
                stores.append(make.statement(make.method(site, method, *self.cell_of(name, at))))
        return stores

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        node.body[:0] = self._stores(node.body[0], [node.name], "missed")
        return node

    def visit_Match(self, node: ast.Match) -> ast.AST:
        subject = node.subject
        if any(
            isinstance(each, ast.MatchSequence | ast.MatchMapping)
            for case in node.cases
            for each in ast.walk(case.pattern)
        ):
            node.subject = self.operand(node.subject, Mode.CONTENTS)
        else:
            node.subject = self.visit(node.subject)
        classes = [each for case in node.cases for each in _choices(case.pattern) if isinstance(each, ast.MatchClass)]
        if not self.scope.is_class and any(each.patterns or each.kwd_attrs for each in classes):
            keywords = tuple(dict.fromkeys(name for each in classes for name in each.kwd_attrs))
            site = self.site(PatternSite, subject, "match", (max(len(each.patterns) for each in classes), keywords))
            node.subject = self.maker(subject).method(site, "see", node.subject)
        for case in node.cases:
            case.guard = case.guard and self.test(case.guard)
            names = [bound_by(each) for each in ast.walk(case.pattern)]
            case.body = [*self._stores(case.body[0], names, "missed"), *self._block(case.body)]
        return node

    def visit_TypeAlias(self, node: ast.AST) -> ast.AST:
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        node.test = self.test(node.test)
        if not _is_pytests_report(node):
            node.body = self._block(node.body)
        node.orelse = self._block(node.orelse)
        return node

    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        assertion = Assertion(node.lineno, node.end_lineno or node.lineno)
        self.kept = {} if self.scope.is_class else assertion.take_apart(node.test)
        names = [VARIABLE, *self.kept.values()]
        node.test, node.msg = self.test(node.test), node.msg and self.visit(node.msg)
        self.kept = {}
        if len(names) == 1:
            return [node]
        make = self.maker(node)
        targets: list[ast.expr] = [make.at(ast.Name(name, ast.Store())) for name in names]
        begin = make.at(ast.Assign(targets, make.constant(self.constant(assertion))))
        return [begin, node, make.at(ast.Delete([make.at(ast.Name(name, ast.Del())) for name in names]))]

    def visit_For(self, node: ast.For) -> ast.AST:
        node.iter, node.target = self.iterated(node.iter), self.visit(node.target)
        with self.in_loop():
            node.body, node.orelse = self._block(node.body), self._block(node.orelse)
        return node

    def visit_With(self, node: ast.With) -> ast.AST:
        for item in node.items:
            manager = item.context_expr
            if self.scope.is_class:
                item.context_expr = self.visit(manager)
            else:
                item.context_expr = self.told(manager, self.site(WithSite, manager, label_of(manager)), "kind")
            item.optional_vars = item.optional_vars and self.visit(item.optional_vars)
        node.body = self._block(node.body)
        return node

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        only_waits = self._only_waits(node)
        is_endless = isinstance(node.test, ast.Constant)
        first = len(self.names)
        with self.in_loop():
            node.test = self.test(node.test)
            tested = self.names[first:]
            node.body = self._block(node.body)
        in_body = self.names[first:]
        node.orelse = self._block(node.orelse)
        if not in_body:
            return [node]
        site = self.site(LoopSite, node.test, "while", frozenset(in_body if is_endless else tested))
        make = self.maker(node.body[0])
        if not only_waits:
            node.body[:0] = make.countdown(site)
            return [node]
        head = self.maker(node)
        node.body.append(head.statement(head.method(site, "end_lap")))
        return [head.statement(head.method(site, "begin_lap")), node]

    def _only_waits(self, loop: ast.While) -> bool:
        """Whether a lap that does not leave the loop changes nothing, as in `while not self.ready: pass`."""

        def is_idle(node: ast.AST) -> bool:
            match node:
                case ast.Call(func=ast.Name(id="len")):
                    return True
                case ast.Call(func=ast.Name(id="sleep") | ast.Attribute(attr="sleep"), args=[ast.Constant(value=0)]):
                    return True
                case ast.stmt():
                    return isinstance(node, ast.Pass | ast.Break | ast.Return | ast.If | ast.Expr)
            return not isinstance(node, ast.Call | ast.NamedExpr | ast.Await | ast.Yield | ast.YieldFrom)

        return all(is_idle(each) for part in (loop.test, *loop.body) for each in ast.walk(part))

    def visit_Delete(self, node: ast.Delete) -> list[ast.stmt]:
        drops = any(isinstance(each, ast.Name) for each in node.targets)
        return [self.generic_visit(node), *(self._release(node) if drops else ())]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | list[ast.stmt]:
        if node.value is None:
            return node
        node.value = self.visit(node.value)
        if isinstance(node.target, ast.Name):
            name = node.target.id
            if not self.scope.is_class and self.scope.storage(name) is not Storage.PRIVATE:
                node.value = self.stored(name, node.target, node.value)
        else:
            node.target = self.visit(node.target)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        late, pauses = self.timing(node.value)
        unpacks = any(isinstance(each, ast.Tuple | ast.List) for each in node.targets)
        value = node.value = self.operand(node.value, Mode.ORDER) if unpacks else self.visit(node.value)
        match node.targets:
            case [ast.Name() as target] if self.is_shared(target):
                site = self.site(VariableSite, target, target.id, Use.STORE, late=late, pauses=pauses, within=node)
                return self._either_way(site, target, node, lambda slow: ast.Assign([slow], value))
        node.targets = [self.visit(each) for each in node.targets]
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if self.scope.is_class:
            return self.generic_visit(node)  # type: ignore[no-any-return]
        target = node.target
        operator = node.op
        late, pauses = self.timing(node.value)
        value = node.value = self.operand(node.value, Mode.ORDER)
        if isinstance(target, ast.Attribute):
            node.target = self.attribute(target, Use.UPDATE, late, pauses, node)
        elif isinstance(target, ast.Subscript):
            node.target = self.item(target, Use.UPDATE, late, pauses, node)
        elif self.is_shared(target):
            site = self.site(VariableSite, target, target.id, Use.UPDATE, late=late, pauses=pauses, within=node)
            return self._either_way(site, target, node, lambda slow: ast.AugAssign(slow, operator, value))
        else:
            node.value = self.changing(target, value)
        return node

    def _either_way(self, site: str, target: ast.Name, direct: ast.stmt, through: Callable[[Any], ast.stmt]) -> ast.If:
        """Store to a variable directly if its site has logged that already, and otherwise through a stand-in."""
        make = self.maker(direct)
        slow = ast.copy_location(through(self.variable_target(site, target, ast.Store())), direct)
        return make.at(ast.If(self.has_seen(site, target), [direct], [slow]))


def _choices(pattern: ast.pattern) -> list[ast.pattern]:
    """The patterns that are tried on the subject itself."""
    if isinstance(pattern, ast.MatchOr):
        return [choice for each in pattern.patterns for choice in _choices(each)]
    return _choices(pattern.pattern) if isinstance(pattern, ast.MatchAs) and pattern.pattern else [pattern]


def _may_touch_state(statement: ast.stmt) -> bool:
    """In the body of a class."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    code = statement.value if isinstance(statement, ast.AnnAssign) else statement
    return code is not None and any(
        isinstance(each, ast.Call | ast.Attribute | ast.Subscript) for each in ast.walk(code)
    )


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_pytests_report(node: ast.If) -> bool:
    """The long branch in which pytest words a failed `assert`."""
    match node.body[-1]:
        case ast.Raise(exc=ast.Call(args=[ast.Call(func=ast.Attribute(value=ast.Name(id="@pytest_ar")))])):
            return True
    return False
