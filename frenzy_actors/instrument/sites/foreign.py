"""Logs what goes into unwatched code: a call, an operator, an attribute or a `with`. See races/foreign.py.

A library's Python function is called as it is, since it may look at its caller's frame. Its call is logged as a write
to the outside world, so that it races with any other, and its package is then watched. C code is taken whole, as one
access to all that it can reach.
"""

import io
import logging
import sys
import types
from collections.abc import Callable, Hashable, Iterable, Sequence
from inspect import CO_GENERATOR
from typing import Any, NamedTuple

from ...core.origin import Origin, origin_of, origin_of_module
from ..races.access import Access
from ..races.containers import KEYED, Mode
from ..races.foreign import Code, code_of, is_library, package_of, stubs, wrapped_by
from ..races.kinds import Kind, class_attribute, kind_of, peek
from ..races.log import Log, active_log
from ..races.places import Place
from ..races.reach import Depth, reach
from ..races.site import AccessSite

OUTSIDE = "the outside world"
#: The one part of it that has a key.
DATABASES = "sqlite"
OUTPUT = "what is printed or logged"
LOGGING = "the setup of logging"


class Touch(NamedTuple):
    """What one call of unwatched code is taken to do."""

    #: Objects that it changes, with what they hold, and objects that it treats as `mode` says.
    changed: Sequence[Any] = ()
    given: Sequence[Any] = ()
    mode: Mode = Mode.CHANGE
    outside: Mode | None = None
    depth: Depth = Depth.FIELDS
    #: Containers that it changes, though not what is inside their items.
    boxes: Sequence[Any] = ()


def has_threads(log: Log) -> bool:
    return len(log.host.threads) > 1


def enter(log: Log, site: AccessSite, function: types.FunctionType, receiver: object = None) -> bool:
    """A Python function is about to run. False if it must be taken whole, as C code is."""
    code = code_of(function)
    if code is Code.LIBRARY:
        inner = function if is_library(function.__code__, function.__globals__) else wrapped_by(function)
        return enter_package(log, site, package_of(inner.__code__, inner.__globals__), receiver)
    if code is Code.SOURCELESS:
        _enter_blindly(log, site)
    elif code is Code.LOGS and has_threads(log):
        _log_record(log, site, receiver)
    elif code is Code.ASKS_LOGGING and has_threads(log):
        access = log.step_before(site, Mode.ORDER)
        log.note(site, log.named(site, LOGGING), Mode.ORDER, None, access)
    elif code is Code.CONFIGURES_LOGGING and has_threads(log):
        _configure_logging(log, site, logging.root if receiver is None else receiver)
    return code not in (Code.SOURCELESS, Code.GENERATED, Code.OPAQUE)


def enter_package(log: Log, site: AccessSite, package: str, receiver: object = None) -> bool:
    if log.unwatched.is_watched(package):
        _enter_blindly(log, site)
        return False
    if not log.segment.thread.is_unrivalled:
        log.lasting.remember_package(package)
        log.unwatched.entered.add(package)
        log.unwatched.packages[site].add(package)
        log.unwatched.stand_for_packages.add(site)
        log.note(site, log.named(site, OUTSIDE), Mode.CHANGE, None)
        kind = kind_of(receiver)
        if (kind.has_attributes or kind.is_container) and not kind.is_class and not kind.is_module:
            log.note(site, log.place_of(site, receiver), Mode.CHANGE, None)
    return True


def _enter_blindly(log: Log, site: AccessSite) -> None:
    if not log.segment.thread.is_unrivalled:
        log.unwatched.cannot_see(site, "runs code whose source is missing, or is not what was loaded")


def touch(log: Log, site: AccessSite, effect: Touch, call: str = "", args: Sequence[Any] = ()) -> Access | None:
    """Take a step if the site is a switch point, and log all that the code can reach."""
    if not has_threads(log):
        return None
    touched = _reached(log, site, effect)
    if not touched:
        return None
    access = log.step_before(site, max(mode for _, mode in touched), call, args)
    for place, mode in touched if access is None else _reached(log, site, effect):
        log.note(site, place, mode, DATABASES if mode in KEYED else None, access)
        if site.late and not call:  # an operand, which is used only once the others have been evaluated
            log.carry(site, place, mode, None)
    return access


def _reached(log: Log, site: AccessSite, effect: Touch) -> list[tuple[Place, Mode]]:
    log.use(site)
    touched = [] if effect.outside is None else [(log.named(site, OUTSIDE), effect.outside)]
    touched += [(log.items_of(site, each), Mode.CHANGE) for each in effect.boxes]
    for values, mode in ((effect.changed, Mode.CHANGE), (effect.given, effect.mode)):
        found = reach(values, effect.depth)
        will_be_watched = site in log.unwatched.stand_for_packages
        if not (found.is_whole or will_be_watched or log.segment.thread.is_unrivalled):
            log.unwatched.cannot_see(site, "gives unwatched code more objects than can be followed")
        for function in found.functions:
            if code_of(function) in (Code.LIBRARY, Code.SOURCELESS):
                enter(log, site, function)
        for each in found.objects:
            kind = kind_of(each)
            own = Mode.CHANGE if kind.is_native or kind.is_iterator else mode
            touched.append((log.place_of(site, each), own))
            if type(each) is types.GeneratorType:
                _enter_generator(log, site, each)
        touched += [(log.place_of(site, each), Mode.CHANGE) for each in found.receivers]
    return touched


def _enter_generator(log: Log, site: AccessSite, generator: Any) -> None:
    frame = generator.gi_frame
    if frame is not None and is_library(frame.f_code, frame.f_globals):
        enter_package(log, site, package_of(frame.f_code, frame.f_globals))


def step_at_callbacks(log: Log, site: AccessSite, effect: Touch, caller: types.FrameType) -> Callable[[], None]:
    """C code is not one step if it calls Python: a second thread can come in. So at a switch point there is another
    step where each callback returns to the C code, and where a generator has just been resumed. Returns what ends that.
    """

    def on_event(frame: types.FrameType, event: str, argument: object) -> None:
        if id(frame.f_code) in stubs:
            return
        if frame.f_back is caller and event == ("call" if frame.f_code.co_flags & CO_GENERATOR else "return"):
            log = None if origin_of(frame.f_code.co_filename) is Origin.TOOLKIT else active_log(site)
            if log is not None and is_library(frame.f_code, frame.f_globals):
                log.unwatched.packages[site].add(package_of(frame.f_code, frame.f_globals))
            if log is not None and (access := touch(log, site, effect)) is not None:
                access.is_inside = True

    before = sys.getprofile()
    if before is not None and not callable(before):  # a profiler in C, which could not be put back
        log.unwatched.not_atomic.add(site)
        return lambda: None
    sys.setprofile(on_event)
    return lambda: sys.setprofile(before)


def use_operator(log: Log, site: AccessSite, value: object, kind: Kind, mode: Mode) -> Access | None:
    """A special method of a foreign object is about to run, and which one is not known."""
    is_whole = kind.is_native or not kind.operators
    for function in kind.operators:
        is_whole |= not enter(log, site, function, value) and mode is not Mode.SIZE
    if not is_whole:
        return None
    if not kind.is_native or kind.is_iterator:  # it reads field by field, or takes item after item
        log.unwatched.not_atomic.add(site)
    depth = Depth.TOP if kind.is_iterator else Depth.ITEMS
    return touch(log, site, Touch(given=[value], mode=max(mode, Mode.CONTENTS), depth=depth))


def use_attribute(log: Log, site: AccessSite, owner: object, name: str, kind: Kind) -> bool:
    """Returns whether that runs any code that is not the user's own."""
    if kind.is_capture and has_threads(log):
        access = log.step_before(site, Mode.ORDER)
        log.note(site, log.named(site, OUTPUT), Mode.ORDER, None, access)
        return True
    functions = kind.foreign_behind(type(owner), name)
    for function in functions:
        enter(log, site, function, owner)
    return bool(functions)


def is_native_attribute(owner: object, name: str, kind: Kind) -> bool:
    if not kind.is_native:
        return False
    attribute = class_attribute(type(owner), name)
    if attribute is None:  # one of its own, or else C code makes it up
        return not type(owner).__dictoffset__
    return type(attribute) is types.GetSetDescriptorType and name not in ("__class__", "__dict__")


def write_to(
    log: Log, site: AccessSite, streams: Iterable[object], call: str = "", args: Sequence[Any] = ()
) -> Access | None:
    """Writes to a stream are logged as adding a key for their thread. Those race only if something sees their order."""
    if not has_threads(log):
        return None
    places: list[Place] = []
    for stream in streams:
        write = class_attribute(type(stream), "write")
        if stream is None or _is_standard_stream(stream):
            places.append(log.named(site, OUTPUT))
        elif type(write) is types.FunctionType:
            enter(log, site, write, stream)
        else:
            places += [log.place_of(site, each) for each in reach([stream], depth=Depth.ITEMS).objects]
            if not issubclass(type(stream), io.StringIO | io.BytesIO):
                places.append(log.named(site, OUTSIDE))
    access = log.step_before(site, Mode.RESIZE, call, args) if places else None
    key: Hashable = ("written by", log.segment.thread.name)
    for place in places:
        log.note(site, place, Mode.RESIZE, key, access)
    return access


def _is_standard_stream(stream: object) -> bool:
    if origin_of_module(vars(type(stream)).get("__module__")) in (Origin.PYTEST, Origin.TOOLKIT):
        return True
    standard = (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)
    return type(stream) is io.TextIOWrapper and any(stream is each for each in standard)


def _configure_logging(log: Log, site: AccessSite, receiver: object) -> None:
    access = log.step_before(site, Mode.CHANGE)
    log.note(site, log.named(site, LOGGING), Mode.CHANGE, None, access)
    lists = [each for each in (peek(receiver, "handlers"), peek(receiver, "filters")) if each is not None]
    for each in (receiver, *lists):
        log.note(site, log.place_of(site, each), Mode.CHANGE, None, access)


def _log_record(log: Log, site: AccessSite, logger: Any) -> None:
    while issubclass(type(logger), logging.LoggerAdapter):
        logger = logger.logger
    if not issubclass(type(logger), logging.Logger):
        logger = logging.root
    streams: list[object] = [None]
    keepers = []
    while logger is not None:
        for handler in logger.handlers:
            cls = type(handler)
            emit = class_attribute(cls, "emit")
            if issubclass(cls, logging.NullHandler) or origin_of_module(cls.__module__) is Origin.PYTEST:
                continue
            if type(emit) is types.FunctionType and not str(emit.__module__).startswith("logging"):
                enter(log, site, emit, handler)
            elif issubclass(cls, logging.StreamHandler):
                streams.append(handler.stream)
            else:
                keepers.append(handler)
        logger = logger.parent if logger.propagate else None
    access = write_to(log, site, streams)
    log.note(site, log.named(site, LOGGING), Mode.ORDER, None, access)
    if keepers:
        touch(log, site, Touch(changed=keepers, outside=Mode.CHANGE))
