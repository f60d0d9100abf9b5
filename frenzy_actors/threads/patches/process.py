"""The process around a run: its exit, its children, and the cores that it may use."""

import _thread
import atexit
import importlib
import os
import signal
import sys
import threading
from functools import partial
from typing import Any

from ...core.failure import Kind, RunFailure
from ...core.libraries.renaming import Function, Rename
from ...core.origin import is_program
from ...core.stacks import frames_of, mark, module_of, site_at
from ..current import current
from ..exits import PROGRAM, ExitHandler, owner_of
from ..program import frames_in_the_run
from ..steps import ControlledThread
from .patching import Patch, Redirect, redirects

#: The C module behind `os`, and the one in which `subprocess` starts a child.
system = importlib.import_module(os.name)
_spawning = importlib.import_module("_winapi" if sys.platform == "win32" else "_posixsubprocess")

#: The audit event for that, since Python has none for some ways to do it.
STARTS_A_CHILD = "frenzy_actors.child"
_POOLS = {"concurrent.futures.process": "ProcessPoolExecutor", "multiprocessing.pool": "Pool"}


def refuse(me: ControlledThread, reason: str, advice: str) -> None:
    """End the run with no verdict on the program."""
    me.controller.fail(RunFailure(Kind.UNCONTROLLED, reason, actor=me.name, sites=[site_at(mark())], advice=[advice]))


def is_in_process_pool() -> bool:
    """Pools are found on the stack, since their modules are slow to import only to patch them."""
    for frame in frames_of(sys._getframe()):
        if (kind := _POOLS.get(module_of(frame))) and frame.f_code.co_qualname.startswith(f"{kind}."):
            return all(each.__name__ != "ThreadPool" for each in type(frame.f_locals.get("self")).__mro__)
    return False


def refuse_process_pool(me: ControlledThread) -> None:
    if is_in_process_pool():
        advice = "Give it a thread pool in the search, or record it on real threads with frenzy run."
        refuse(me, "uses a process pool, whose workers the search cannot schedule", advice)


def _register(original: Function, *, before_threads: bool = False) -> Function:
    def register(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """What the standard library or a module's import registers serves every later run too. See exits.py."""
        member = current.thread
        caller = sys._getframe(1)
        importing = any(frame.f_code.co_name == "_find_and_load" for frame in frames_in_the_run(caller))
        if member is None or not callable(function) or importing or not is_program(caller.f_code.co_filename):
            return original(function, *args, **kwargs)
        handler = ExitHandler(partial(function, *args, **kwargs), owner_of(caller), before_threads=before_threads)
        member.run.at_exit.append(handler)
        if handler.owner != PROGRAM or member.run.outlasts_its_end():
            original(handler)
        return None if before_threads else function

    return register


def _unregister(original: Function) -> Function:
    def unregister(function: Any, /) -> None:
        original(function)
        if (member := current.thread) is not None:
            for handler in member.run.at_exit:
                if handler == function:
                    handler.cancel()

    return unregister


def _ends_the_process(original: Function) -> Function:
    def end(*args: Any, **kwargs: Any) -> Any:
        if (member := current.thread) is None:
            return original(*args, **kwargs)
        name = original.__name__
        if name.startswith("exec") and current.controlled is None:
            return original(*args, **kwargs)  # the new program takes over, and the trace is cut off
        status = [*args, *kwargs.values()][0] if name == "_exit" else None
        member.run.exited(member, f"os.{name}({'' if status is None else status})", status)

    return end


def _starts_a_child(original: Function) -> Function:
    def start(*args: Any, **kwargs: Any) -> Any:
        if (me := current.controlled) is not None:
            sys.audit(STARTS_A_CHILD)
            refuse_process_pool(me)
            me.controller.system.has_children = True
            me.controller.unpin()
        return original(*args, **kwargs)

    return start


def _sends_a_signal(original: Function) -> Function:
    def send(*args: Any) -> Any:
        """The main thread would get its `KeyboardInterrupt` while parked, where that is taken for the user's Ctrl-C."""
        me = current.controlled
        if me is not None and me is not me.controller.main and _interrupts_us(original.__name__, args):
            refuse(me, "interrupts the main thread with SIGINT", "Record the program on real threads with frenzy run.")
        return original(*args)

    return send


def _interrupts_us(function: str, args: tuple[Any, ...]) -> bool:
    if function == "kill" and args[:1] != (os.getpid(),):
        return False
    number = args[-1] if args else signal.SIGINT
    return bool(number == signal.SIGINT) and signal.getsignal(signal.SIGINT) is signal.default_int_handler


def _sees_the_cores(original: Function) -> Function:
    def look(*args: Any, **kwargs: Any) -> Any:
        if (me := current.controlled) is not None:
            me.controller.unpin()
        return original(*args, **kwargs)

    return look


FOR_RECORDING: list[Patch] = [
    Redirect(atexit, "register", _register),
    Redirect(atexit, "unregister", _unregister),
    Rename(threading, "_register_atexit", _register(vars(threading)["_register_atexit"], before_threads=True)),
    *redirects(system, "_exit abort execv execve", _ends_the_process),
]
FOR_CONTROL: list[Patch] = [
    *redirects(system, "kill", _sends_a_signal),
    *redirects(importlib.import_module("_signal"), "raise_signal pthread_kill", _sends_a_signal),
    *redirects(_thread, "interrupt_main", _sends_a_signal),
    *redirects(system, "fork forkpty system posix_spawn posix_spawnp", _starts_a_child),
    *redirects(_spawning, "fork_exec CreateProcess", _starts_a_child),
    *redirects(system, "sched_getaffinity sched_setaffinity sched_getscheduler sched_setscheduler", _sees_the_cores),
]
