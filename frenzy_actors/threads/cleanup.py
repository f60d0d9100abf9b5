"""What a run leaves behind, recorded or controlled: unread mail, locks, pools, and threads that are not its own."""

import concurrent.futures.thread
import logging
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

import msgspec
import pykka

from ..core.current import unwatched
from ..core.errors import printable
from ..core.process.watchdog import WATCHDOG, raise_in
from ..core.stacks import frames_of, module_of
from . import real
from .model import RunState, ThreadState
from .program import Abort

#: How long a thread is given to unwind.
GRACE_SECONDS = 1.0


def has_foreign_threads(members: Sequence[ThreadState], caller: int) -> bool:
    ours = {caller, *(each.thread.ident for each in members)}
    ours |= {each.ident for each in real.all_threads() if not is_bystander(each)}
    return any(ident not in ours and not _serves_xdist(frame) for ident, frame in sys._current_frames().items())


def _serves_xdist(frame: FrameType) -> bool:
    """Each worker of pytest-xdist has a thread that only reads its orders."""
    return any(
        each.f_code.co_name == "_thread_receiver" and module_of(each) == "execnet.gateway_base"
        for each in frames_of(frame)
    )


def is_bystander(thread: threading.Thread) -> bool:
    """Whether a thread may be the program's, and is not one that only times it."""
    return thread.name != WATCHDOG and not thread.name.startswith("pytest_timeout ")


def foreign_names(members: Sequence[ThreadState]) -> list[str]:
    ours = {threading.main_thread(), threading.current_thread(), *(each.thread for each in members)}
    others = (each for each in real.all_threads() if each not in ours and not _serves_a_process_pool(each))
    return [printable(each.name) for each in others if is_bystander(each)]


def _serves_a_process_pool(thread: threading.Thread) -> bool:
    """Such a pool is the search's own, since a run that uses one is refused."""
    return type(thread).__module__ == "concurrent.futures.process" or thread.name == "QueueFeederThread"


def with_on_stop(run: RunState) -> Iterator[pykka.ActorRef[Any]]:
    """The living actors that have something to do as they stop, newest first."""
    for member in reversed(list(run.members.values())):
        if member.actor is not None and type(member.actor).on_stop is not pykka.Actor.on_stop and not member.ended:
            yield member.actor.actor_ref


def close_record(run: RunState) -> None:
    """Note the mail that is unread, and let go of the messages in hand, so that tidying up changes none of them."""
    for member in list(run.members.values()):
        for record in member.mail():
            run.note(msgspec.structs.replace(record, t=run.now(), dur=0.0, dropped=True))
        member.record = None


def release_locks(member: ThreadState) -> None:
    """A lock may outlive the run, in a module or a class."""
    for lock in member.held[::-1]:
        if lock.holder is member:
            lock.let_go()
            with suppress(RuntimeError):
                for _ in range(lock.depth):
                    lock.real.release()


def interrupt(thread: threading.Thread) -> None:
    unwatched(raise_in, thread, Abort)


@contextmanager
def no_logging() -> Iterator[None]:
    """pykka and thread pools would log our `Abort` as if it were the program's."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)


def forget(member: ThreadState) -> None:
    """Leave nothing that counts on a thread which was unwound, or which could not be."""
    if not member.ended:  # before Python 3.13, the exit waits for these
        getattr(threading, "_shutdown_locks", set()).discard(getattr(member.thread, "_tstate_lock", None))
    if member.actor is not None:
        member.actor.actor_stopped.set()
        member.actor.actor_inbox.discard()
    elif member.pool is None:
        for handler in member.run.at_exit:
            if handler.owner in member.owners:
                handler.cancel()
    if member.pool is not None:
        concurrent.futures.thread._threads_queues.pop(member.thread, None)  # type: ignore[attr-defined]
        if (pool := member.pool[0]()) is not None:  # it may outlive the run, and must then start new workers
            pool._threads.clear()
            pool._idle_semaphore._value = 0
            while not pool._work_queue.empty():
                pool._work_queue.get()
