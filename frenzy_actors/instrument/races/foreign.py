"""Code that is not watched, and what a call of it is taken to touch.

What is unknown is a write: to its receiver, to whatever its arguments hold, and to the outside world. The tables here
only take things off that list. So a gap in them costs runs, and never makes a proof false.
"""

import sys
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from ...core.origin import Origin, origin_of
from .containers import Mode


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: A module that has this global is never watched, as a lesson of the lab is not.
UNWATCHED = "__frenzy_unwatched__"
#: A function of ours that has this attribute stands in for C code, and is taken whole as that is.
OPAQUE = "__frenzy_opaque__"
#: The addresses of the instrumented code objects, which live for as long as the process.
instrumented: set[int] = set()
#: By the address of a stub, what gives a function that has it the code that it will really run.
stubs: dict[int, Callable[[FunctionType], None]] = {}

#: The search stands in for these, and knows what each of their operations touches.
_MODELLED = """threading _thread _threading_local queue _queue concurrent multiprocessing time select selectors socket
    _socket signal _signal atexit importlib _frozen_importlib _frozen_importlib_external _imp time_machine freezegun"""
#: These change nothing of the program's. Many look at their caller's frame, so that no frame of ours may come between.
_INERT = """sys gc abc _abc enum types typing _typing typing_extensions functools reprlib inspect traceback linecache
    _warnings string textwrap fnmatch uuid contextvars _contextvars hypothesis coverage"""
_UNSEEN = words(_MODELLED) | words(_INERT)
#: By the start of their names, the functions of other modules of which the same is true.
_UNSEEN_FUNCTIONS = {
    "contextlib": ("nullcontext.", "suppress.", "contextmanager", "_GeneratorContextManager", "ContextDecorator."),
    "dataclasses": ("_recursive_repr",),
    "asyncio": ("BaseEventLoop.call_soon_threadsafe", "run_coroutine_threadsafe"),
}
_LOG_METHODS = frozenset({"debug", "info", "warning", "warn", "error", "exception", "critical", "fatal", "log"})

#: C modules that do not reach the outside world. The first only read their arguments, too.
_READING = words(
    """builtins re math cmath itertools collections _functools _weakref _json datetime decimal _decimal binascii"""
)
_IN_MEMORY = _READING | words(
    """_operator operator _struct _hashlib _md5 _sha1 _sha2 _sha256 _sha512 _sha3 _blake2 zlib _pickle _random
    array _csv _codecs functools _sre unicodedata _asyncio"""
)
#: The functions of `os` that only look at the outside world, and those that have nothing to do with it.
_LOOKING = words("""stat lstat fstat listdir scandir getcwd access readlink""")
_APART = words("""fspath getpid getppid getuid cpu_count urandom strerror pipe _path_normpath _path_splitroot_ex""")


class Code(Enum):
    """What kind of code a Python function has."""

    #: Watched, modelled or inert, so that a call of it needs no access of its own.
    KNOWN = auto()
    #: A library's, which can be watched on demand.
    LIBRARY = auto()
    #: A special method that a decorator such as `dataclass` has written. It has no source, and reads fields.
    GENERATED = auto()
    #: Any other that has no source, or whose source is not what was loaded.
    SOURCELESS = auto()
    #: Taken whole, as C code is.
    OPAQUE = auto()
    #: `logging`, whose own locks keep it in order.
    LOGS = auto()
    ASKS_LOGGING = auto()
    CONFIGURES_LOGGING = auto()


def code_of(function: FunctionType) -> Code:
    if (settle := stubs.get(id(function.__code__))) is not None:
        settle(function)
    return Code.KNOWN if id(function.__code__) in instrumented else unwatched_code_of(function)


def unwatched_code_of(function: FunctionType) -> Code:
    """What it is for as long as it is not watched."""
    names = function.__globals__
    code = _code_of(function.__code__.co_filename, function.__code__.co_qualname, str(names.get("__name__")))
    if code is Code.SOURCELESS and UNWATCHED in names:
        return Code.KNOWN
    if code is Code.KNOWN and function.__dict__.get(OPAQUE):
        return Code.OPAQUE
    if code is Code.KNOWN and origin_of(function.__code__.co_filename) is Origin.STANDARD:
        inner = wrapped_by(function)
        return Code.KNOWN if inner is function else code_of(inner)
    return code


def wrapped_by(function: FunctionType) -> FunctionType:
    """The function that the standard library's decorator has wrapped in this one, or else this one."""
    inner = function.__dict__.get("__wrapped__")
    is_wrapper = type(inner) is FunctionType and origin_of(function.__code__.co_filename) is Origin.STANDARD
    return inner if is_wrapper else function  # type: ignore[return-value]


@cache
def _code_of(file: str, name: str, module: str) -> Code:
    origin = origin_of(file)
    package = module.partition(".")[0]
    own_name = name.rpartition(".")[2]
    if origin in (Origin.TOOLKIT, Origin.ARCADE, Origin.PYKKA, Origin.PYTEST):
        return Code.KNOWN
    if origin is Origin.USER:
        is_special = own_name.startswith("__") or module.startswith("namedtuple_")
        return Code.GENERATED if file.startswith("<") and is_special else Code.SOURCELESS
    if package in _UNSEEN or name.startswith(_UNSEEN_FUNCTIONS.get(package, ())):
        return Code.KNOWN
    if package == "re":  # which only reads its arguments
        return Code.OPAQUE
    if package == "logging":
        if own_name in _LOG_METHODS:
            return Code.LOGS
        if own_name.startswith(("getLogger", "getLevelName", "getChild", "getMessage", "format", "__")):
            return Code.KNOWN
        return Code.ASKS_LOGGING if own_name.startswith(("get", "is", "has")) else Code.CONFIGURES_LOGGING
    if package == "asyncio":  # a loop's own methods are for one thread, and its functions find that thread's loop
        is_method = "." in name and not own_name.startswith("__")
        return Code.OPAQUE if is_method else Code.KNOWN
    return Code.LIBRARY


def package_of(code: CodeType, names: dict[str, Any]) -> str:
    """What is watched to see inside a library's function: an installed package, or one module of Python's own."""
    module = str(names.get("__name__"))
    return module if origin_of(code.co_filename) is Origin.STANDARD else module.partition(".")[0]


def is_among(packages: tuple[str, ...], module: str) -> bool:
    return any(module == name or module.startswith(f"{name}.") for name in packages)


def is_library(code: CodeType, names: dict[str, Any]) -> bool:
    """For a frame: whether it runs a library's code unwatched."""
    kind = _code_of(code.co_filename, code.co_qualname, str(names.get("__name__")))
    return kind is Code.LIBRARY and id(code) not in instrumented


def has_gil() -> bool:
    """With none, another thread can change a container while a built-in function walks it."""
    return bool(getattr(sys, "_is_gil_enabled", lambda: True)())


def is_unseen(module: str) -> bool:
    """Whether a C module's functions and objects need no access of their own."""
    return module.partition(".")[0] in _UNSEEN


def effect_on_arguments(module: str) -> Mode:
    return Mode.ORDER if module in _READING else Mode.CHANGE


def effect_outside(module: str, name: str) -> Mode | None:
    """What a C function does to files, databases, the environment and whatever else its module keeps."""
    if module in _IN_MEMORY:
        return None
    if module in ("posix", "nt") and (name in _APART or name.startswith("sched_")):
        return None
    return Mode.ORDER if module in ("posix", "nt") and name in _LOOKING else Mode.CHANGE
