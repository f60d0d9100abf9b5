"""The main thread's life in a controlled run: the program, what it leaves running, and the tidying up."""

import threading
from collections.abc import Callable, Iterable

from .. import cleanup
from ..current import current
from ..deadlock import any_cycle
from ..model import ThreadState, crash_of, is_clean_exit
from ..program import NotAProgram, call_program
from .controller import ThreadController
from .ending import is_working


def run_main(controller: ThreadController, program: Callable[[], object]) -> None:
    me = controller.main
    me.thread = threading.current_thread()
    outer = current.controlled, current.thread
    try:
        try:
            controller.switch_thread(me)
            call_program(program)
        except (KeyboardInterrupt, NotAProgram):
            raise
        except BaseException as error:
            if not is_clean_exit(error) and not controller.excuses(error):
                controller.close(crash_of(me, error))
        if not (controller.over or me.stalled):
            _see_out(controller)
    except BaseException as error:
        if not isinstance(error, controller.abort):
            controller.error = controller.error or error
    finally:
        current.controlled = current.thread = None
        controller.end(None)
        controller.clear_up()
        cleanup.release_locks(me)
        current.controlled, current.thread = outer


def _see_out(controller: ThreadController) -> None:
    controller.run_exit_handlers(controller.main, before_threads=True)
    controller.returned = True
    controller.touch(controller.main, writes=(controller.main.done.key,))
    controller.changed(controller.main, controller.main.done)
    controller.settle()
    blocked = _holding_up(controller.members.values())
    if any(each.actor is not None for each in blocked) or any_cycle(blocked):
        controller.end(controller.ending.deadlock_among(blocked))
        return
    if not blocked:
        _run_exit_handlers(controller)
    for crash in () if controller.loops is None or controller.closing else controller.loops.unretrieved():
        if not controller.allows(crash):
            controller.close(crash)
    failed = controller.closing
    controller.close(None)
    for ref in cleanup.with_on_stop(controller):
        ref.stop(block=False)
        controller.settle()
    # Only now is it known that no actor's `on_stop` would have let these threads go.
    blocked = _holding_up(blocked)
    if not blocked:
        _run_exit_handlers(controller)
    if blocked and not failed and not controller.has_timers():
        controller.failure = controller.ending.deadlock_among(blocked)


def _holding_up(members: Iterable[ThreadState]) -> list[ThreadState]:
    """The blocked threads for which Python would wait at its exit."""
    blocked = [each for each in members if each.wait() is not None and is_working(each) and not each.thread.daemon]
    return [each for each in blocked if not _awaits_the_real_exit(each)]


def _awaits_the_real_exit(member: ThreadState) -> bool:
    """Whether one of its owners has a handler to let it go, which this run leaves to the process."""
    if member.actor is not None or member.pool is not None:
        return False
    pending = [each for each in member.run.at_exit if each.before_threads and each.call is not None]
    return any(each.owner in member.owners for each in pending)


def _run_exit_handlers(controller: ThreadController) -> None:
    if controller.next_exit_handler() is not None:
        controller.run_exit_handlers(controller.main)
        controller.settle()
