"""What the rewriter does wherever it finds an access: it makes a site, and the inline test that leads to it."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..races.site import AccessSite, Use, Where
from ..sites.access_sites import CallSite, VariableSite
from ..sites.operands import OperandSite
from .ast_builder import CELL_TEST, AstBuilder
from .scopes import Scopes, Storage

_MAY_STEP = frozenset({ast.Call, ast.Attribute, ast.Subscript, ast.Starred, ast.NamedExpr, ast.comprehension})
_SUSPENDING = frozenset({ast.Await, ast.Yield, ast.YieldFrom})
LONGEST_TEXT = 60


class File(NamedTuple):
    """The whole of the file, of which a part may be rewritten."""

    path: str
    name: str
    lines: Sequence[str]
    harmless: frozenset[int]
    #: The built-ins that no global hides.
    builtins: frozenset[str]
    #: Every global and attribute that it names.
    words: frozenset[str]


def label_of(node: ast.AST) -> str:
    """The last name in an expression."""
    while isinstance(node, ast.Subscript | ast.Call | ast.Starred | ast.Await):
        node = node.func if isinstance(node, ast.Call) else node.value
    return str(getattr(node, "attr", None) or getattr(node, "id", "value"))


def _constant_name(number: int) -> str:
    return f"\0constant {number}"


class SiteEmitter(ast.NodeVisitor):
    def __init__(self, module: ast.Module, file: File) -> None:
        self.constants: dict[str, object] = {}
        #: The name of each site so far.
        self.names: list[str] = []
        self.maker = AstBuilder
        #: How many loops are around the code that is being rewritten. Inside one, speed is worth longer code.
        self.loops = 0
        self._scopes = Scopes(module)
        self.scope = self._scopes.of[module]
        self.file = file.path
        self.words = file.words
        self._file_name = file.name
        self._harmless = file.harmless
        self._lines = file.lines
        self._builtins = file.builtins - self._scopes.bound
        self._type = self.constant(type)
        #: The operands of the `assert` that is being rewritten, each with the variable that is to keep its value.
        self.kept: dict[ast.AST, str] = {}

    def visit(self, node: ast.AST) -> Any:
        if (variable := self.kept.get(node)) is None:
            return super().visit(node)
        make = self.maker(node)
        return make.at(ast.NamedExpr(make.at(ast.Name(variable, ast.Store())), super().visit(node)))

    def constant(self, value: object) -> str:
        name = _constant_name(len(self.constants))
        self.constants[name] = value
        return name

    def site(
        self, kind: type[AccessSite], at: Any, label: str, use: Any = None, *, within: Any = None, **timing: bool
    ) -> str:
        """`within` is the expression or statement at whose end the access happens."""
        lines = range((within or at).lineno, (within or at).end_lineno + 1)
        container = label
        if use is Use.CALL or kind is CallSite:
            container = label_of(at.value) if use is Use.CALL else label_of(at.args[0]) if at.args else label
        text = label
        if at.lineno == at.end_lineno and at.lineno <= len(self._lines) and kind is not VariableSite:
            line = self._lines[at.lineno - 1].encode(errors="replace").rstrip(b"\n")
            written = line[at.col_offset : at.end_col_offset].decode(errors="replace")
            text = written if 0 < len(written) <= LONGEST_TEXT and not written.startswith("assert") else label
        suffix = "[:]" if issubclass(kind, OperandSite) else " =" if use is Use.STORE else ""
        name = f"{self._file_name}:{self.scope.qualname}:{text}{suffix}"
        self.names.append(name)
        where = Where(
            name, self.file, self.scope.qualname, at.lineno, text, lines, at.lineno in self._harmless, container
        )
        return self.constant(kind(where, self.scope.mangled(label), use, **timing))

    @contextmanager
    def inside(self, node: ast.AST) -> Iterator[None]:
        outer = self.scope
        self.scope = self._scopes.of[node]
        yield
        self.scope = outer

    @contextmanager
    def in_loop(self) -> Iterator[None]:
        self.loops += 1
        yield
        self.loops -= 1

    def is_builtin(self, node: ast.AST) -> bool:
        return (
            isinstance(node, ast.Name) and node.id in self._builtins and self.scope.storage(node.id) is Storage.GLOBAL
        )

    def is_shared(self, node: ast.Name) -> bool:
        return not (self.scope.is_class or self.scope.storage(node.id) is Storage.PRIVATE or self.is_builtin(node))

    def timing(self, *operands: ast.AST) -> tuple[bool, bool]:
        """Whether a step may come while these are evaluated, and whether the frame may be suspended."""
        late = False
        todo: list[Any] = list(operands)
        while todo:
            node = todo.pop()
            kind = type(node)
            if kind is ast.Name:
                late = late or self.is_shared(node)
            elif kind is list:
                todo += node
            elif kind is not ast.Constant and isinstance(node, ast.AST):
                if kind in _SUSPENDING or (isinstance(node, ast.comprehension) and node.is_async):
                    return True, True
                late = late or kind in _MAY_STEP
                todo += vars(node).values()
        return late, False

    def told(self, node: ast.expr, site: str, *caches: str) -> ast.expr:
        """An expression whose value the site sees. The test is inline if the value can be had twice."""
        make = self.maker(node)
        first = len(self.constants)
        again: ast.expr
        if node in self.kept:
            return make.method(site, "see", self.visit(node))
        if isinstance(node, ast.Name):
            again = node
            seen = make.method(site, "see", node)
            guards = [self.has_read(node)] if self.is_shared(node) else []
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

    def has_read(self, node: ast.Name) -> ast.expr:
        make = self.maker(node)
        site = self.site(VariableSite, node, node.id, Use.LOAD)
        return make.either(self.has_seen(site, node), make.method(site, "read", *self.cell_of(node.id, node)))

    def variable_target(self, site: str, node: ast.Name, context: ast.expr_context) -> ast.expr:
        make = self.maker(node)
        return make.at(ast.Attribute(make.method(site, "variable", *self.cell_of(node.id, node)), "value", context))

    def stored(self, name: str, at: ast.AST, value: ast.expr) -> ast.expr:
        """A value that is about to be stored in a shared variable."""
        site = self.site(VariableSite, at, name, Use.STORE)
        return self.maker(at).method(site, "storing", value, *self.cell_of(name, at))
