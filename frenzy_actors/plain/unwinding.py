"""Ending a run's threads, whatever they were doing, so that the next run starts clean."""

import concurrent.futures.thread
import ctypes
import logging
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from types import FrameType
from typing import Any

import msgspec
import pykka

from ..core.errors import printable
from ..core.stacks import is_users
from . import real
from .control.steps import ControlledThread
from .state import Abort, RunState, ThreadState

#: A thread that has been told to unwind this often is taken to be catching that in a loop.
SWALLOWED = 50
#: How long a thread is given to unwind.
GRACE_SECONDS = 1.0
WATCHDOG = "frenzy-watchdog"

_pykka_log = logging.getLogger("pykka")


def work_queue(worker: ThreadState) -> object:
    return worker.pool[1]


def has_foreign_threads(members: Sequence[ThreadState], caller: int) -> bool:
    ours = {caller, *(each.thread.ident for each in members)}
    ours |= {each.ident for each in real.all_threads() if each.name == WATCHDOG}
    return bool(sys._current_frames().keys() - ours)


def foreign_names(members: Sequence[ThreadState]) -> list[str]:
    ours = {threading.main_thread(), threading.current_thread(), *(each.thread for each in members)}
    return [printable(each.name) for each in real.all_threads() if each not in ours and each.name != WATCHDOG]


def with_on_stop(run: RunState) -> Iterator[pykka.ActorRef[Any]]:
    """The living actors that have something to do as they stop, newest first."""
    for member in reversed(list(run.members.values())):
        if member.actor is not None and type(member.actor).on_stop is not pykka.Actor.on_stop and not member.ended:
            yield member.actor.actor_ref


def close_record(run: RunState) -> None:
    """Note the mail that is unread, and let go of the letters in hand, so that tidying up changes none of them."""
    for member in list(run.members.values()):
        if member.actor is not None:
            for record in member.actor.actor_inbox.waiting():
                run.note(msgspec.structs.replace(record, t=run.now(), dur=0.0, dropped=True))
        member.record = None


def release_locks(member: ThreadState) -> None:
    """A lock may outlive the run, in a module or a class."""
    for lock in member.held[::-1]:
        lock.give_up(member)


def reraise_on_next_line(abort: type[BaseException]) -> None:
    """Raise again at the user's next line, which is in the `except` clause and so outside its `try`."""

    def raise_again(frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise abort
        return raise_again

    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_name != "call_program":
        if is_users(frame.f_code.co_filename):
            frame.f_trace = raise_again
        frame = frame.f_back
    sys.settrace(lambda frame, event, argument: None)


def interrupt(thread: threading.Thread) -> None:
    """Raise `Abort` in a thread as soon as it next runs any Python."""
    if thread.ident is not None and real.is_alive(thread):
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(Abort))


@contextmanager
def no_logging() -> Iterator[None]:
    """pykka and thread pools would log our `Abort` as if it were the program's."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)


def unwind_all(threads: Sequence[ControlledThread]) -> None:
    living = [each for each in threads if not each.ended]
    if living:
        noisy = _pykka_log.isEnabledFor(logging.DEBUG) or any(each.pool for each in living)
        with no_logging() if noisy else nullcontext():
            for controlled in reversed(living):
                stalled = not controlled.parked
                if stalled:
                    interrupt(controlled.thread)
                with suppress(RuntimeError):
                    controlled.turn.release()
                while controlled.thread.ident is None or controlled.thread in threading._limbo:  # type: ignore[attr-defined]
                    real.sleep(0)  # it cannot be joined before it has begun
                real.join(controlled.thread, GRACE_SECONDS / 10 if stalled else GRACE_SECONDS)
                if not stalled:
                    interrupt(controlled.thread)
    for controlled in threads:
        if controlled.ended:
            real.join(controlled.thread, GRACE_SECONDS)
    for controlled in living:
        forget(controlled)


def forget(member: ThreadState) -> None:
    """Leave nothing that counts on a thread which was unwound, or which could not be."""
    if not member.ended:  # before Python 3.13, the exit waits for these
        getattr(threading, "_shutdown_locks", set()).discard(getattr(member.thread, "_tstate_lock", None))
    if member.actor is not None:
        member.actor.actor_stopped.set()
        member.actor.actor_inbox.discard()
    if member.pool is not None:
        concurrent.futures.thread._threads_queues.pop(member.thread, None)  # type: ignore[attr-defined]
        if (pool := member.pool[0]()) is not None:  # it may outlive the run, and must then start new workers
            pool._threads.clear()
            pool._idle_semaphore._value = 0
            while not pool._work_queue.empty():
                pool._work_queue.get()
