"""Loads what a command names: `module:name`, `file.py:name` or `file.py`. The name never comes from a data file."""

import importlib
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Literal, NamedTuple, TextIO

import pykka

from ..core.engine import ForAnotherEngine
from ..core.errors import BadInput, printable, quoted
from ..core.stacks import sites_in
from ..core.text.describe import describe_error
from ..instrument.rewrite.swapping import as_watched
from . import real
from .patches import install
from .program import ThreadProgram, call_to_its_end

#: Where a program's standard output goes: where it would, to standard error, or with that to nowhere.
Output = Literal["kept", "aside", "discarded"]

_FILE = re.compile(r"(?P<file>.+\.py)(?::(?P<name>\w+))?", re.IGNORECASE | re.DOTALL)
_MODULE = re.compile(r"(?P<module>\w+(\.\w+)*):(?P<name>\w+)")
#: A script has no function to call, so its `name` never matches.
_SCRIPT = re.compile(r"(?P<file>.+)(?P<name>(?!))?", re.DOTALL)
STOP_SECONDS = 2.0


def load_target(
    reference: str, arguments: Sequence[str] = (), output: Output = "kept"
) -> ForAnotherEngine | ThreadProgram:
    """The patches are in place while it is imported, so that the names and locks which it binds are ours."""
    found = _FILE.fullmatch(reference) or _MODULE.fullmatch(reference)
    if found is None and (script := _command(reference)) is not None:
        reference = script
        found = _SCRIPT.fullmatch(script)
    if found is None and ".py::" in reference:
        raise BadInput(
            f"{quoted(reference, 200)} names a pytest test: give it to pytest with --frenzy-runs 100, "
            "or name a function that takes no arguments with one colon"
        )
    if found is None:
        raise BadInput(
            f"a target is named as module:name, file.py:name or file.py, such as bank:system, not {quoted(reference)}"
        )
    file = found.groupdict().get("file")
    name = found["name"]
    _add_to_path(file)
    if file is not None and name is None:
        return _Target(reference, arguments, output, _compile(file), "__main__", None)
    source = file or found["module"]
    before = set(threading.enumerate()), set(pykka.ActorRegistry.get_all())
    with install.for_control(), _command_line(source, arguments, output):
        module = _import(source, is_file=file is not None)
    value = getattr(module, name, None)
    if isinstance(value, ForAnotherEngine):
        return value
    if not callable(value):
        raise BadInput(f"{source} has no frenzy_actors.System named {name}, and no such function")
    if _stop_actors_since(*before) and module.__file__:  # it starts actors as it is imported, so each run imports it
        ThreadProgram(value, name)  # which refuses a function that cannot be one
        return _Target(reference, arguments, output, _compile(module.__file__), module.__name__, name)
    return _Target(reference, arguments, output, value, module.__name__, name)


def _add_to_path(file: str | None) -> None:
    """As with python file.py and python -m. The installed command does neither."""
    for folder in [os.getcwd(), *([os.path.dirname(os.path.abspath(file))] if file else [])]:
        if folder not in sys.path:
            sys.path.insert(0, folder)


class Maker(NamedTuple):
    """A class, or a function that makes an object. Its reference is pickled, and its value unpickled."""

    reference: str
    value: Callable[..., object]

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_maker, (self.reference,)


def load_maker(reference: str) -> Maker:
    return Maker(reference, _load_maker(reference))


def _load_maker(reference: str) -> Callable[..., object]:
    found = _FILE.fullmatch(reference) or _MODULE.fullmatch(reference)
    if found is None or found["name"] is None:
        raise BadInput(f"a class is named as module:Class or file.py:Class, not {quoted(reference, 200)}")
    file = found.groupdict().get("file")
    source = file or found["module"]
    _add_to_path(file)
    with install.for_control(), _command_line(source, (), "aside"):
        value = getattr(_import(source, is_file=file is not None), found["name"], None)
    if not callable(value):
        raise BadInput(f"{printable(source)} has no class named {found['name']}, and no such function")
    maker: Callable[..., object] = value
    return maker


def _command(name: str) -> str | None:
    """The script of an installed command, by its path or by its name."""
    import shutil

    path = name if os.path.isfile(name) else shutil.which(name)
    if path is not None:
        with suppress(OSError), open(path, "rb") as file:
            first = file.readline(1000)
            if b"\0" in first or (
                first.startswith(b"#!") and b"python" not in first and b"'''exec'" not in file.readline(1000)
            ):
                raise BadInput(f"{printable(path)} is not a Python script")
    return path


@cache
def _load_once(reference: str, arguments: Sequence[str], output: Output) -> ForAnotherEngine | ThreadProgram:
    """For a worker, which is sent the same target with each batch of runs."""
    return load_target(reference, arguments, output)


class _Target(ThreadProgram):
    """A function, or the code of a module to run anew each time. It is pickled as its reference."""

    def __init__(
        self,
        reference: str,
        arguments: Sequence[str],
        output: Output,
        body: CodeType | Callable[[], object],
        module: str,
        function: str | None,
    ) -> None:
        super().__init__(self._run_module if isinstance(body, CodeType) else body, function or Path(reference).name)
        self._reference = reference
        self._arguments = tuple(arguments)
        self._output = output
        self._body = body
        self._module_name = module
        self._function_name = function

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_once, (self._reference, self._arguments, self._output)

    def _run_module(self) -> None:
        assert isinstance(self._body, CodeType)
        names = vars(sys.modules[self._module_name])
        exec(as_watched(self._body), names)
        if self._function_name is not None:
            call_to_its_end(names[self._function_name])

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        script = self._reference if self._function_name is None else self._reference.rpartition(":")[0]
        with ExitStack() as leaving:
            leaving.enter_context(_command_line(script, self._arguments, self._output))
            if self._function_name is None:
                leaving.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
                sys.modules["__main__"] = ModuleType("__main__")
                sys.modules["__main__"].__file__ = os.path.abspath(script)
            yield


@contextmanager
def _command_line(script: str, arguments: Sequence[str], output: Output) -> Iterator[None]:
    with ExitStack() as leaving:
        leaving.callback(setattr, sys, "argv", sys.argv)
        sys.argv = [script, *arguments]
        if output == "aside":
            leaving.enter_context(redirect_stdout(sys.stderr))
        elif output == "discarded":
            leaving.enter_context(redirect_stdout(_nowhere()))
            leaving.enter_context(redirect_stderr(_nowhere()))
        yield


@cache
def _nowhere() -> TextIO:
    """Never closed, since a logging handler that one run makes may serve the next."""
    return open(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8", errors="replace", closefd=False)


def _compile(file: str) -> CodeType:
    try:
        return compile(Path(file).read_bytes(), os.path.abspath(file), "exec", dont_inherit=True)
    except OSError as error:
        raise BadInput(f"{printable(file)}: cannot read the program: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        raise BadInput(printable(f"{file}{line}: {type(error).__name__}: {error.args[0]}")) from None


def _import(source: str, *, is_file: bool) -> ModuleType:
    try:
        return _import_file(source) if is_file else importlib.import_module(source)
    except BadInput:
        raise
    except (Exception, SystemExit) as error:
        site = "".join(f" ({site})" for site in sites_in(error.__traceback__)[-1:])
        raise BadInput(printable(f"cannot import {source}: {describe_error(error)}{site}")) from None


def _import_file(file: str) -> ModuleType:
    code = _compile(file)
    path = Path(os.path.abspath(file))
    name = re.sub(r"\W", "_", path.stem)
    while (taken := sys.modules.get(name)) is not None or name in sys.stdlib_module_names:
        if getattr(taken, "__file__", None) == str(path):
            break
        name += "_"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _stop_actors_since(threads: set[threading.Thread], actors: set[pykka.ActorRef[Any]]) -> bool:
    started = [ref for ref in pykka.ActorRegistry.get_all() if ref not in actors]
    for ref in reversed(started):
        with suppress(Exception):
            ref.stop(timeout=STOP_SECONDS)
    for thread in set(threading.enumerate()) - threads if started else ():
        real.join(thread, STOP_SECONDS / 10)
    return bool(started)
