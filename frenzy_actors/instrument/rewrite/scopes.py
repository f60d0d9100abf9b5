"""Which variables of a module another thread could reach: globals, and closure cells that change once captured."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Storage(Enum):
    #: A local variable, or a cell that has its last value before any closure captures it.
    PRIVATE = auto()
    CELL = auto()
    GLOBAL = auto()


class _Moment(NamedTuple):
    """A point in a scope's code: how far into the text, and the outermost loop around it."""

    order: int
    loop: ast.AST | None


class Scope:
    def __init__(self, node: ast.AST, parent: "Scope | None", made: _Moment) -> None:
        self.node = node
        self.parent = parent
        self.made = made
        self.is_class = isinstance(node, ast.ClassDef)
        self.qualname: str = getattr(node, "name", "")
        if parent is not None:
            self.qualname = ".".join(filter(None, (parent.qualname, self.qualname)))
        self._class_name: str = node.name if isinstance(node, ast.ClassDef) else parent._class_name if parent else ""
        self.bindings: defaultdict[str, list[_Moment]] = defaultdict(list)
        self.used: set[str] = set()
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()
        #: Its own variables that may change after a closure has captured them.
        self.cells: set[str] = set()
        self.loop: ast.AST | None = None

    def mangled(self, name: str) -> str:
        prefix = self._class_name.lstrip("_")
        return f"_{prefix}{name}" if prefix and name.startswith("__") and not name.endswith("__") else name

    def owner(self, name: str) -> "Scope | None":
        """The function whose variable this is, or None for a global."""
        scope = self
        while scope.parent is not None:
            if scope is self or not scope.is_class:
                if name in scope.globals:
                    return None
                if name in scope.bindings and name not in scope.nonlocals:
                    return scope
            scope = scope.parent
        return None

    def storage(self, name: str) -> Storage:
        if name == "__class__" or not name.isidentifier():  # the compiler's own, or pytest's
            return Storage.PRIVATE
        owner = self.owner(name)
        return Storage.GLOBAL if owner is None else Storage.CELL if name in owner.cells else Storage.PRIVATE

    def share(self, name: str) -> None:
        """Decide whether this scope's use of an outer variable makes that a cell worth watching."""
        owner = self.owner(name)
        if owner is None or owner is self:
            return
        child = self
        escapes = False
        while True:
            escapes |= isinstance(child.node, Function | ast.GeneratorExp)
            if child.parent is owner or child.parent is None:
                break
            child = child.parent
        made = child.made
        changes = any(at.order > made.order or (at.loop and at.loop is made.loop) for at in owner.bindings[name])
        if escapes and (changes or name in self.bindings):
            owner.cells.add(name)


class Scopes(ast.NodeVisitor):
    """Visits a module in the order in which it is evaluated."""

    def __init__(self, module: ast.Module) -> None:
        self._order = 0
        self._scope = top = Scope(module, None, _Moment(0, None))
        self.of: dict[ast.AST, Scope] = {module: top}
        self.generic_visit(module)
        #: The globals that the module binds, which may hide built-ins.
        self.bound = set(top.bindings)
        for scope in self.of.values():
            self.bound |= scope.globals
            for name in scope.used:
                scope.share(name)

    def _now(self, scope: Scope) -> _Moment:
        self._order += 1
        return _Moment(self._order, scope.loop)

    def _bind(self, name: str | None) -> None:
        if name is not None:
            self._scope.used.add(name)
            self._scope.bindings[name].append(self._now(self._scope))

    def _visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node is not None:
                self.visit(node)

    def _visit_scope(self, node: ast.AST, names: Iterable[str], body: Iterable[ast.AST]) -> None:
        outer = self._scope
        self._scope = self.of[node] = Scope(node, outer, self._now(outer))
        for name in [*names, *(each.name for each in getattr(node, "type_params", ()))]:
            self._bind(name)
        self._visit_all(body)
        self._scope = outer

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load):
            self._scope.used.add(node.id)
        else:
            self._bind(node.id)

    def visit_Constant(self, node: ast.Constant) -> None:
        pass

    def visit_Global(self, node: ast.Global) -> None:
        self._scope.globals.update(node.names)

    def visit_Nonlocal(self, node: ast.Nonlocal) -> None:
        self._scope.nonlocals.update(node.names)

    def visit_Assign(self, node: ast.Assign) -> None:
        self._visit_all([node.value, *node.targets])

    def visit_AugAssign(self, node: ast.AugAssign | ast.AnnAssign) -> None:
        self._visit_all([node.value, node.target])

    visit_AnnAssign = visit_AugAssign

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self.visit(node.value)
        scope = self._scope
        name = node.target.id
        while isinstance(scope.node, Comprehension) and scope.parent is not None:  # it binds in the function around
            scope.nonlocals.add(name)
            scope.bindings[name].append(self._now(scope))
            scope.used.add(name)
            scope = scope.parent
        scope.used.add(name)
        scope.bindings[name].append(self._now(scope))

    def visit_alias(self, node: ast.alias) -> None:
        self._bind(bound_by(node))

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> None:
        self._bind(node.name)
        self.generic_visit(node)

    def visit_MatchAs(self, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> None:
        self.generic_visit(node)
        self._bind(bound_by(node))

    visit_MatchStar = visit_MatchMapping = visit_MatchAs

    def visit_While(self, node: ast.While | ast.For | ast.AsyncFor) -> None:
        before = self._scope.loop
        self._scope.loop = before or node
        self.generic_visit(node)
        self._scope.loop = before

    visit_For = visit_AsyncFor = visit_While

    def visit_FunctionDef(self, node: Function) -> None:
        decorators = getattr(node, "decorator_list", [])
        given = node.args
        self._visit_all([*decorators, *given.defaults, *given.kw_defaults])
        if not decorators:  # nothing can call it before it has its name
            self._bind(bound_by(node))
        parameters = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
        body = node.body if isinstance(node.body, list) else [node.body]
        self._visit_scope(node, [each.arg for each in parameters if each], body)
        if decorators:
            self._bind(bound_by(node))

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._visit_all([*node.decorator_list, *node.bases, *node.keywords])
        self._visit_scope(node, (), node.body)
        self._bind(node.name)

    def visit_ListComp(self, node: Comprehension) -> None:
        first, *others = node.generators
        self.visit(first.iter)
        outer = self._scope
        self._scope = self.of[node] = Scope(node, outer, self._now(outer))
        self._scope.loop = node
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self._visit_all([first.target, *first.ifs, *others, *results])
        self._scope = outer

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp


def bound_by(node: ast.AST) -> str | None:
    """The variable that a node binds, where it has no `Name` for that."""
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    name: str | None = node.rest if isinstance(node, ast.MatchMapping) else getattr(node, "name", None)
    return name
