"""Code that a run enters with no call in watched code: a thread's target, a pool's job, an actor's methods."""

import sys
import types
from collections.abc import Callable, Iterable
from functools import cache
from itertools import takewhile
from typing import Any

from ...core.origin import Origin, origin_of
from ...core.stacks import SourceLocation, frames_of, mark, site_at
from ..races.callees import needs_a_look
from ..races.foreign import UNWATCHED, Code, code_of, instrumented, is_library, package_of
from ..races.log import active_log
from ..races.site import AccessSite, Where
from .calls import drop_our_frame, prepared
from .foreign import enter, enter_package

__frenzy_calls__ = True


def site_for(function: object) -> AccessSite:
    """At the line that hands a function over to another thread."""
    function = getattr(function, "func", function) if type(function).__name__ == "partial" else function
    is_named = type(function) in (types.FunctionType, types.MethodType, types.BuiltinFunctionType, type)
    name = getattr(function, "__qualname__", "") if is_named else type(function).__name__
    return _site(site_at(mark()) or SourceLocation("", 0, ""), name)


@cache
def _site(at: SourceLocation, name: str) -> AccessSite:
    file = at.file.replace("\\", "/").rpartition("/")[2]
    where = Where(f"{file}:{at.function}:target {name}", at.file, at.function, at.line, name, range(0), False, name)
    site = AccessSite(where, name)
    site.is_standard = False  # whoever calls, it is for the program
    return site


def as_target(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, for another thread to call as if watched code did."""
    if not needs_a_look(function) and not _is_standard(function):
        return function
    site = site_for(function)

    def call_target(*args: Any, **kwargs: Any) -> Any:
        try:
            log = active_log(site)
            return (function if log is None else prepared(log, site, function))(*args, **kwargs)
        except BaseException as error:
            drop_our_frame(error)
            raise

    return call_target


def _is_standard(function: object) -> bool:
    """Watched code of the standard library logs only what the program has called it for."""
    function = function.__func__ if type(function) is types.MethodType else function
    if type(function) is not types.FunctionType:
        return False
    return id(function.__code__) in instrumented and origin_of(function.__code__.co_filename) is Origin.STANDARD


def foreign_methods(owner: object) -> list[types.FunctionType]:
    """Those of a thread or an actor that are not watched."""
    bases = [each for each in type(owner).__mro__ if not _is_modelled(each.__dict__.get("__module__"))]
    methods = [each for base in bases for each in vars(base).values() if type(each) is types.FunctionType]
    return [each for each in methods if code_of(each) in (Code.LIBRARY, Code.SOURCELESS)]


def _is_modelled(module: object) -> bool:
    return type(module) is str and module.partition(".")[0] in ("pykka", "threading", "abc", "builtins", "typing")


def enter_methods(site: AccessSite, methods: list[types.FunctionType]) -> None:
    if (log := active_log(site)) is not None:
        for each in methods:
            enter(log, site, each)


def enter_callers() -> None:
    """A thread has just been started. Whatever unwatched code did that goes on beside it."""

    def is_inside(frame: types.FrameType) -> bool:
        code = frame.f_code
        is_watched = origin_of(code.co_filename) is Origin.USER and id(code) in instrumented
        return code.co_name != "call_program" and not is_watched

    enter_frames(takewhile(is_inside, frames_of(sys._getframe(1))))


def enter_frames(frames: Iterable[types.FrameType]) -> None:
    """These go on beside other threads, though they may have been called before there were any."""
    for frame in frames:
        code = frame.f_code
        is_users = origin_of(code.co_filename) is Origin.USER
        is_blind = is_users and id(code) not in instrumented and UNWATCHED not in frame.f_globals
        if is_blind or is_library(code, frame.f_globals):
            site = _site(SourceLocation(code.co_filename, frame.f_lineno, code.co_name), code.co_qualname)
            if (log := active_log(site)) is None:
                return
            if is_blind:
                log.unwatched.cannot_see(site, "has no source, or its source is not what was loaded")
            else:
                enter_package(log, site, package_of(code, frame.f_globals))
