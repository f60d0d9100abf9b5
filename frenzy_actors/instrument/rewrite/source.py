"""A file's text, from which a code object's instrumented copy is compiled.

Only the lines of the outermost function around that code are parsed. They are first compiled as they are, and only code
that comes out equal to what is loaded gets a copy. So a file that has been edited since, or that an import hook
changed, is never run in place of what the user has. If those lines alone do not give the code, the whole file is tried.
Nothing is written.
"""

import ast
import builtins
import io
import linecache
import os
import re
import tokenize
from types import CodeType
from typing import Any

from ...core.libraries.pytest_internals import rewrite_asserts
from .compiling import copies_in, rewritten
from .outline import Outline, Part
from .precompiled import Precompiled, precompiled
from .site_emitter import File

Copies = dict[CodeType, CodeType]

_HARMLESS = re.compile(r"#.*\bfrenzy:\s*harmless\b")
_UNCOMPILABLE = (SyntaxError, ValueError, IndexError, RecursionError)


class Source:
    def __init__(
        self,
        file: str,
        lines: list[str],
        has_pytests_asserts: bool,
        config: object,
        compiled: Precompiled | None = None,
    ) -> None:
        self.read_as = lines, config
        self.text = "".join(lines)
        self._path = file
        self._name = os.path.basename(file)
        self._lines = lines
        self._has_pytests_asserts = has_pytests_asserts
        self._config = config
        self._compiled = compiled
        self._builtins = frozenset(vars(builtins))
        self._outlined: tuple[Outline, File] | None = None
        self._copies: dict[Part | None, Copies] = {}

    def copies_with(self, code: CodeType) -> Copies:
        """The copy of a code object, with those that were compiled beside it. It is empty if there can be none."""
        try:
            outline, file = self._outlined = self._outlined or self._outline()
        except _UNCOMPILABLE:
            return {}
        line = 0 if code.co_name == "<module>" else code.co_firstlineno
        for part in [*(each for each in outline.parts if each.first_line <= line <= each.last_line), None]:
            if part not in self._copies:
                try:
                    self._copies[part] = self._compile(part, outline, file)
                except _UNCOMPILABLE:
                    self._copies[part] = {}
            if code in self._copies[part]:
                return self._copies[part]
        return {}

    def _outline(self) -> tuple[Outline, File]:
        module = None if self._compiled is None else self._compiled.code()
        outline = Outline(module or compile(self.text, self._path, "exec", dont_inherit=True))
        unhidden = self._builtins - outline.bound
        return outline, File(self._path, self._name, self._lines, _harmless_lines(self.text), unhidden, outline.words)

    def _compile(self, part: Part | None, outline: Outline, file: File) -> Copies:
        tree = ast.parse(self.text, self._path) if part is None else self._tree_of(part)
        if self._has_pytests_asserts:
            rewrite_asserts(tree, self.text.encode(), self._path, self._config)
        context = [] if part is None else self._imports_of(part, outline)
        plain = compile(ast.Module(context + tree.body, []), self._path, "exec", outline.flags, dont_inherit=True)
        return copies_in(plain, rewritten(tree, file, outline.flags))

    def _tree_of(self, part: Part) -> ast.Module:
        """Each node has the line and the columns that it has in the file."""
        lines = self._lines[part.first_line - 1 : part.last_line]
        above = "\n" * (part.first_line - 2)
        if part.columns is not None:
            start, end = part.columns
            lines[-1] = lines[-1].encode()[:end].decode()
            lines[0] = " " * start + lines[0].encode()[start:].decode()
            body = ast.parse("".join([above, "(\n", *lines, ")"]), self._path).body
        elif lines[0][0].isspace():
            block: Any = ast.parse("".join([above, "if 1:\n", *lines]), self._path).body[0]
            body = block.body
        else:
            body = ast.parse("".join(["\n" * (part.first_line - 1), *lines]), self._path).body
        for name in reversed(part.classes):
            outer: Any = ast.parse(f"class {name}: pass").body[0]
            outer.body = body
            body = [outer]
        return ast.Module(body, [])

    def _imports_of(self, part: Part, outline: Outline) -> list[ast.stmt]:
        text = "".join(self._lines[part.first_line - 1 : part.last_line])
        names = [name for name in outline.imported if name in text]
        return ast.parse(f"import {', '.join(names)}").body if names else []


_sources: dict[tuple[str, bool], Source] = {}


def source_of(file: str, names: dict[str, Any]) -> Source | None:
    """As it is now, for a module whose globals are `names`. It is the same object until the file changes."""
    path = str(names.get("__file__")) if file.startswith("<frozen") else file
    linecache.checkcache(path)
    if not (lines := linecache.getlines(path, names)):
        return None
    has_pytests_asserts = "@pytest_ar" in names
    config = getattr(names.get("__loader__"), "config", None) if has_pytests_asserts else None
    source = _sources.get((file, has_pytests_asserts))
    if source is None or source.read_as != (lines, config):
        compiled = precompiled(file, names.get("__spec__"))
        source = _sources[file, has_pytests_asserts] = Source(file, lines, has_pytests_asserts, config, compiled)
    return source


def _harmless_lines(text: str) -> frozenset[int]:
    if "frenzy:" not in text:
        return frozenset()
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return frozenset(each.start[0] for each in tokens if each.type == tokenize.COMMENT and _HARMLESS.match(each.string))
