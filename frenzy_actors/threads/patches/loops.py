"""asyncio's loop in a controlled run. tasks/ does the work, and install.py loads this once asyncio is there.

A loop that is not the stock one, or that has a clock of its own, is left as it is, and rules out a proof.
"""

import _asyncio
import asyncio
import sys
import time
from collections.abc import Callable, Iterable
from types import BuiltinFunctionType
from typing import Any

from ...core.current import unwatched
from ...core.errors import printable
from ...core.failure import RunFailure
from ...core.libraries.renaming import Function, Rename
from ...core.origin import Origin, origin_of
from ...core.stacks import module_of
from ..current import current, note_outsider
from ..steps import ControlledThread
from ..tasks.loop import WOKEN, ControlledLoop
from ..tasks.loops import RunLoops
from ..tasks.task import RECORD
from ..tasks.timeline import Moment
from .patching import Patch, Redirect, methods

#: With `sleeps_as_io`, a mock and `sleep(0)` take this long, unless the search ends them sooner or later.
IO_SECONDS = 0.001
#: The sleeps of a module of ours that has this global stand for I/O in any case.
_ALWAYS_IO = "__frenzy_io__"

_LOOP: dict[str, Any] = dict(vars(asyncio.BaseEventLoop))
_SelectorLoop = asyncio.selector_events.BaseSelectorEventLoop
_close_pipe = vars(_SelectorLoop)["_close_self_pipe"]
_run_handle = asyncio.Handle._run
_yield_once = vars(asyncio.tasks)["__sleep0"]
_Gathering = vars(asyncio.tasks)["_GatheringFuture"]
_init_gathering = _Gathering.__init__
_SLEEP = asyncio.sleep.__code__
_TURN = _LOOP["_run_once"].__code__
_RESCHEDULE = asyncio.Timeout.reschedule.__code__
_SETS_A_TIMER = (_LOOP["call_later"].__code__, asyncio.timeout.__code__)
#: These use a task as a key, and show the program no order. A task group does only as it cancels its tasks.
_ONLY_LOOK_UP = ("_weakrefset", "weakref", "asyncio.taskgroups")
_abort_group = vars(asyncio.TaskGroup)["_abort"]


def _loops(me: ControlledThread | None) -> RunLoops | None:
    if me is None or me.importing or not me.controller.models_loops:
        return None
    controller = me.controller
    if controller.loops is None:
        controller.loops = RunLoops(controller)
    assert isinstance(controller.loops, RunLoops)
    return controller.loops


def _controlled(loop: Any, me: ControlledThread | None) -> ControlledLoop | None:
    if me is None or (loops := _loops(me)) is None or not _is_stock(loop):
        return None
    state: ControlledLoop | None = me.controller.states.get(id(loop))
    if state is None:
        state = me.controller.states[id(loop)] = ControlledLoop(loops, loop, me)
    return state


def _is_stock(loop: Any) -> bool:
    kind = type(loop)
    return (
        getattr(kind, "_run_once", None) is LoopPatch._run_once
        and kind.time is LoopPatch.time
        and "time" not in vars(loop)
        and type(time.monotonic) is BuiltinFunctionType
        and type(vars(loop).get("_selector")).__module__ in ("selectors", "asyncio.windows_events", "builtins")  # None
    )


def _note_foreign(loop: object) -> None:
    if (loops := _loops(current.controlled)) is not None:
        kind = printable(f"{type(loop).__module__.partition('.')[0]}.{type(loop).__name__}")
        loops.facts.foreign = (
            f"its event loop ({kind}) is not asyncio's own with asyncio's clock, so it is never held up"
        )


class LoopPatch:
    def _run_once(self: Any) -> None:
        me = current.controlled
        state = _controlled(self, me)
        if me is None or state is None or "select" in vars(self._selector):
            _note_foreign(self)
            _LOOP["_run_once"](self)
        else:
            state.turn(me, _LOOP["_run_once"])

    def time(self: Any) -> float:
        me = current.controlled
        if me is not None and (state := _controlled(self, me)) is not None:
            caller = sys._getframe(1)
            if caller.f_code is _TURN and me.loop is state:
                return state.read_in_a_turn(me)
            if caller.f_code is _RESCHEDULE:
                return state.read_for_a_timer(me, caller.f_locals["when"])
            if caller.f_code is _SETS_A_TIMER[0] or caller.f_code is _SETS_A_TIMER[1]:
                return state.read_for_a_timer(me)
        return float(_LOOP["time"](self))

    def call_at(self: Any, when: float, callback: Any, *args: Any, **kwargs: Any) -> Any:
        timer = _LOOP["call_at"](self, when, callback, *args, **kwargs)
        me = current.controlled
        if me is not None and (state := _controlled(self, me)) is not None:
            sleep = sys._getframe(1).f_back
            state.timer_set(me, timer, is_io=sleep is not None and sleep.f_code is _SLEEP and _is_io(sleep.f_back, me))
        return timer

    def _call_soon(self: Any, callback: Any, args: Any, context: Any) -> Any:
        me = current.controlled
        if me is not None and (state := _controlled(self, me)) is not None:
            state.before_call_soon(me, callback)
        return _LOOP["_call_soon"](self, callback, args, context)

    def call_soon_threadsafe(self: Any, callback: Any, *args: Any, **kwargs: Any) -> Any:
        def call() -> Any:
            return _LOOP["call_soon_threadsafe"](self, callback, *args, **kwargs)

        me = current.controlled
        if me is not None and (state := _controlled(self, me)) is not None:
            return state.call_from_a_thread(me, call)
        handle = call()
        setattr(self, WOKEN, True)
        if me is None:
            note_outsider(self)
        return handle

    def close(self: Any) -> None:
        me = current.controlled
        try:
            if me is not None and (state := _controlled(self, me)) is not None:
                state.before_close(me)
        finally:  # its selector is closed by now, so it must be too, even if the run is over
            _LOOP["close"](self)

    def create_future(self: Any) -> Any:
        state = _controlled(self, current.controlled)
        if state is None:
            return _LOOP["create_future"](self)
        future = Future(loop=self)
        _adopt(future, state.loops)
        return future

    def create_task(self: Any, coro: Any, **kwargs: Any) -> Any:
        me = current.controlled
        state = _controlled(self, me)
        if me is None or state is None:
            return _LOOP["create_task"](self, coro, **kwargs)
        if self._task_factory is None:
            self._check_closed()
            task = Task(coro, state.loops, loop=self, **kwargs)
        else:
            task = _LOOP["create_task"](self, coro, **kwargs)
            state.loops.facts.has_own_factory = True
        if isinstance(task, asyncio.Task):  # an eager one has yet to be scheduled
            state.loops.task_for(task, me)
        return task

    def default_exception_handler(self: Any, context: dict[str, Any]) -> None:
        me = current.controlled
        state = None if me is None else me.controller.states.get(id(self))
        error = context.get("exception")
        if me is not None and isinstance(state, ControlledLoop):
            if me.controller.closing:  # what goes wrong after the verdict is no news
                return
            if isinstance(error, BaseException) and not isinstance(error, asyncio.CancelledError):
                source = context.get("task") or context.get("future")
                if not me.controller.allows(crash := _crash(state, me, error, source)):
                    me.controller.close(crash)
                    return
        _LOOP["default_exception_handler"](self, context)


def _crash(state: ControlledLoop, me: ControlledThread, error: BaseException, source: object) -> RunFailure:
    advice = (
        "Nobody retrieved this exception."
        if source
        else "This reached the loop's exception handler, which would only log it."
    )
    return state.loops.crash_of(me, error, source, advice)


def _is_io(caller: Any, me: ControlledThread) -> bool:
    """A library's own sleep stays a sleep."""
    if not me.controller.bounds.sleeps_as_io:
        return caller is not None and _ALWAYS_IO in caller.f_globals
    return caller is None or origin_of(caller.f_code.co_filename) is not Origin.INSTALLED


def _close_self_pipe(self: Any) -> None:
    """No step, which could leave the loop half closed. Only the loop's own steps are about this pipe."""
    if _loops(current.controlled) is None:
        _close_pipe(self)
    else:
        unwatched(_close_pipe, self)


def _run(self: Any) -> None:
    me = current.controlled
    if me is not None and isinstance(state := me.loop, ControlledLoop) and state.is_for(self._loop):
        state.run_callback(me, self, _run_handle)
    else:
        _run_handle(self)


def _hash(self: Any) -> int:
    number: int = getattr(self, "_frenzy_hash", None) or object.__hash__(self)
    me = current.controlled
    if me is not None and (loops := me.controller.loops) is not None and not me.controller.closing:
        caller = sys._getframe(1)
        if caller.f_code.co_name != "gather" and module_of(caller) not in _ONLY_LOOK_UP:
            loops.facts.in_sets.add(number)
    return number


def _abort(self: Any) -> None:
    for task in self._tasks:
        if not task.done():
            hash(task)  # which notes that it is in a set
    _abort_group(self)


def _adopt(future: Any, loops: RunLoops) -> None:
    future._frenzy_hash = loops.next_hash(is_task=False)
    loops.add_future(future)


class Future(asyncio.Future[Any]):
    """A set of the real ones is in the order of their addresses, which no run could repeat."""

    __module__ = asyncio.Future.__module__
    __hash__ = _hash


class Task(asyncio.Task[Any]):
    __module__ = asyncio.Task.__module__
    __hash__ = _hash

    def __init__(self, coro: Any, loops: RunLoops | None = None, **kwargs: Any) -> None:
        if loops is not None:
            self._frenzy_hash = loops.next_hash(is_task=True)
        super().__init__(coro, **kwargs)


def _gathering(self: Any, *args: Any, **kwargs: Any) -> None:
    _init_gathering(self, *args, **kwargs)
    if (loops := _loops(current.controlled)) is not None:
        _adopt(self, loops)


def _set(items: Iterable[Any] = ()) -> Any:
    """`as_completed` starts its coroutines in the order of a set."""
    items = list(items)
    if (loops := _loops(current.controlled)) is None or not any(map(asyncio.iscoroutine, items)):
        return set(items)
    by_hash = {loops.next_hash(is_task=False): each for each in dict.fromkeys(items)}
    loops.facts.in_sets.update(by_hash)
    return [by_hash[each] for each in set(by_hash)]


def _when(self: Any) -> float | None:
    if not isinstance(self._when, Moment):
        return self._when  # type: ignore[no-any-return]
    if (loops := _loops(current.controlled)) is not None:
        loops.note_clock_read()
    return float(self._when)


def _may_suspend() -> bool:
    me = current.controlled
    return me is not None and me.loop is not None and me.controller.bounds.sleeps_as_io


def _sleep_for_no_time() -> Any:
    me = current.controlled
    is_io = me is not None and _may_suspend() and _is_io(sys._getframe(1).f_back, me)
    return asyncio.sleep(IO_SECONDS) if is_io else _yield_once()


def mocks_as_io() -> list[Patch]:
    from unittest import mock

    mixin: Any = vars(mock)["AsyncMockMixin"]
    original = mixin._execute_mock_call

    async def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if _may_suspend():
            await asyncio.sleep(IO_SECONDS)
        return await original(self, *args, **kwargs)

    return [Rename(mixin, "_execute_mock_call", call)]


def _set_locked(lock: Any, is_locked: bool) -> None:
    vars(lock)["_locked"] = is_locked
    if is_locked and (me := current.controlled) is not None and me.loop is not None:
        vars(lock)[RECORD] = me.loop.task


def _starting(original: Function) -> Callable[[Any], Any]:
    def set_running_loop(loop: Any) -> Any:
        if loop is not None and (module_of(sys._getframe(1)) != "asyncio.base_events" or not _is_stock(loop)):
            _note_foreign(loop)
        return original(loop)

    return set_running_loop


PATCHES: list[Patch] = [
    *methods(asyncio.BaseEventLoop, LoopPatch),
    Rename(_SelectorLoop, "_close_self_pipe", _close_self_pipe),
    Rename(asyncio.Handle, "_run", _run),
    Rename(asyncio.TimerHandle, "when", _when),
    Rename(asyncio.TaskGroup, "_abort", _abort),
    Rename(asyncio.Timeout, "when", _when),
    Rename(asyncio.Lock, "_locked", property(lambda lock: vars(lock)["_locked"], _set_locked)),
    Rename(_Gathering, "__init__", _gathering),
    Rename(_Gathering, "__hash__", _hash),
    Rename(asyncio.tasks, "set", _set),
    Rename(asyncio.tasks, "__sleep0", _sleep_for_no_time),
    Redirect(_asyncio, "_set_running_loop", _starting),
]
