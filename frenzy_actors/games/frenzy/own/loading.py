"""Loads the pieces that a command names, and again when their file is saved. No data file ever names one."""

import ast
import inspect
import os
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from types import ModuleType

from ....actors.foreign import GuestCode
from ....actors.schedulers.deputy import Deputy, NoAnswer
from ....core.errors import BadInput, printable, quoted
from ....core.stacks import frames_of
from ....core.text.describe import describe_error
from ...kit.textfile import LARGEST_FILE, read_text
from ..rules import LONGEST_KIND, OWN_MOTIONS
from .actors import Bot, Breed, Enemy, OwnPiece

LOAD_SECONDS = 10.0

_REFERENCE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE | re.DOTALL)
#: What the runtime relies on, of all that a piece inherits.
_RESERVED = {name for name in dir(Enemy) if not name.startswith("__")} - {"step", "hear", "_abc_impl"}
_RESERVED |= {"__getattribute__", "__setattr__"}
_modules = count(1)


@dataclass(frozen=True)
class Reference:
    """`FILE.py:Class`. The class may be left out if the file has only one that fits."""

    file: Path
    name: str | None = None

    @staticmethod
    def of(text: str) -> "Reference":
        if (found := _REFERENCE.fullmatch(text)) is None:
            raise BadInput(f"a piece is named as FILE.py:Class, such as mine.py:Coward, not {quoted(text, 200)}")
        return Reference(Path(found[1]), found[2])

    def __str__(self) -> str:
        return str(self.file) if self.name is None else f"{self.file}:{self.name}"


@dataclass
class Kennel(GuestCode):
    """The code of a run's own pieces."""

    enemies: list[Breed] = field(default_factory=list)
    player: Breed | None = None
    #: By file, the breeds that come from it.
    files: dict[Path, list[Breed]] = field(default_factory=dict)
    #: What each file held when it was last loaded, or tried.
    contents: dict[Path, bytes | None] = field(default_factory=dict)
    #: Whether it is for a search, which watches what the pieces share and has no use for what they print.
    is_searched: bool = False

    def reload(self, file: Path) -> None:
        """All of a file's breeds get their new code, or none does and it raises."""
        module = load_module(file, read_text(file))
        breeds = self.files[file]
        codes = [piece_in(module, Reference(file, each.code.__name__), _role(each.code)) for each in breeds]
        for breed, code in zip(breeds, codes, strict=True):
            breed.code = code


def load_pieces(enemies: Sequence[str], player: str | None = None, *, is_searched: bool = False) -> Kennel:
    """Each file is run once, so that its classes share its messages."""
    if len(enemies) > len(OWN_MOTIONS):
        raise BadInput(f"a board has room for {len(OWN_MOTIONS)} kinds of enemy, not {len(enemies)}")
    kennel = Kennel(is_searched=is_searched)
    modules: dict[Path, tuple[Path, ModuleType]] = {}

    def load(text: str, role: type[OwnPiece]) -> Breed:
        reference = Reference.of(text)
        if (key := reference.file.resolve()) not in modules:
            kennel.contents[reference.file] = contents_of(reference.file)
            modules[key] = reference.file, load_module(reference.file, read_text(reference.file), quiet=is_searched)
        file, module = modules[key]
        kennel.files.setdefault(file, []).append(breed := Breed(piece_in(module, reference, role)))
        return breed

    kennel.enemies = [load(each, Enemy) for each in enemies]
    kennel.player = None if player is None else load(player, Bot)
    return kennel


def contents_of(file: Path) -> bytes | None:
    """To tell whether it has changed. Its time would not do, since two quick saves may share one."""
    try:
        return file.read_bytes() if file.stat().st_size <= LARGEST_FILE and file.is_file() else None
    except OSError:
        return None


def load_module(file: Path, source: str, *, quiet: bool = False) -> ModuleType:
    path = os.path.abspath(file)
    try:
        code = compile(ast.parse(source, path), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise _unfit(file, getattr(error, "lineno", None), f"{type(error).__name__}: {error.args[0]}") from None
    module = ModuleType(f"_piece_{next(_modules)}")
    module.__file__ = path
    if quiet:
        vars(module)["print"] = lambda *values, **options: None
    sys.modules[module.__name__] = module
    if os.path.dirname(path) not in sys.path:  # last, so that a random.py beside it does not stand in for Python's
        sys.path.append(os.path.dirname(path))

    def run() -> BaseException | None:
        try:
            exec(code, vars(module))
        except BaseException as error:
            return error
        return None

    deputy = Deputy()
    try:
        failure = deputy.call(run, LOAD_SECONDS)
    except NoAnswer as silence:
        line = next((each.f_lineno for each in frames_of(silence.top) if each.f_code.co_filename == path), None)
        deputy.abandon()
        raise _unfit(file, line, f"it was still loading after {LOAD_SECONDS:g} s") from None
    deputy.dismiss()
    if failure is not None:
        lines = [line for frame, line in traceback.walk_tb(failure.__traceback__) if frame.f_code.co_filename == path]
        raise _unfit(file, lines[-1] if lines else None, describe_error(failure))
    vars(module)["__frenzy_lines__"] = {
        node.name: node.lineno for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ClassDef)
    }
    return module


def pieces_in(module: ModuleType, role: type[OwnPiece]) -> Iterator[str]:
    """The names of the file's own classes that have a step, but for those that begin with an underscore."""
    for name, value in vars(module).items():
        is_own = isinstance(value, type) and (value.__module__, value.__name__) == (module.__name__, name)
        if is_own and issubclass(value, role) and value.step is not role.step and not name.startswith("_"):
            yield name


def piece_in(module: ModuleType, reference: Reference, role: type[OwnPiece]) -> type[OwnPiece]:
    file = reference.file
    names = list(pieces_in(module, role))
    name = reference.name or (names[0] if len(names) == 1 else None)
    choice = f"it has {', '.join(names)}" if names else f"it has no class that derives from {role.__name__} with a step"
    if name is None or name not in vars(module):
        wanted = f"there is no class {name}" if name else f"name the class, as {file.name}:Class"
        raise _unfit(file, None, f"{wanted}; {choice}" if names or name else choice)
    code = vars(module)[name]
    refuse = partial(_unfit, file, vars(module)["__frenzy_lines__"].get(name))
    if not (isinstance(code, type) and issubclass(code, role)):
        other = {Enemy: "It is a Bot, for --player", Bot: "It is an Enemy, for --enemy"}[role]
        advice = (
            other if isinstance(code, type) and issubclass(code, OwnPiece) else f"Write class {name}({role.__name__})"
        )
        raise refuse(f"{name} does not derive from frenzy_actors.pieces.{role.__name__}. {advice}")
    if code.step is role.step:
        raise refuse(f"{name} has no method step(self, view)")
    if not re.fullmatch(rf"\w{{1,{LONGEST_KIND}}}", code.__name__):
        raise refuse(f"the name of a piece has at most {LONGEST_KIND} letters")
    for owner in code.__mro__:
        if owner not in role.__mro__ and (taken := sorted(_RESERVED & vars(owner).keys() - {"_home"})):
            raise refuse(f"{name}.{taken[0]} would replace a part of the actor: choose another name")
    for method, arguments in (("__init__", ("self",)), ("step", ("self", "view")), ("hear", ("self", "message"))):
        if (fault := _fault_of(getattr(code, method), arguments)) is not None:
            function = getattr(getattr(code, method), "__code__", None)
            is_here = function is not None and function.co_filename == module.__file__
            text = f"{name}.{method} {fault}"
            raise _unfit(file, function.co_firstlineno, text) if function and is_here else refuse(text)
    if inspect.isabstract(code):
        raise refuse(f"{name} is abstract")
    if step := getattr(inspect.unwrap(code.step), "__code__", None):
        code._home = step.co_filename, step.co_firstlineno
    return code


def _fault_of(method: object, arguments: Sequence[str]) -> str | None:
    if any(test(method) for test in (inspect.iscoroutinefunction, inspect.isgeneratorfunction)):
        return "is async or has a yield, so its body would never run"
    try:
        inspect.signature(method, follow_wrapped=False).bind(*arguments)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return f"must take ({', '.join(arguments)})"
    return None


def _role(code: type[OwnPiece]) -> type[OwnPiece]:
    return Bot if issubclass(code, Bot) else Enemy


def _unfit(file: Path, line: int | None, text: str) -> BadInput:
    return BadInput(printable(f"{file}{f', line {line}' if line else ''}: {text}"))
