"""The main thread's life under the baton: the program, what it leaves running, and the tidying up."""

import threading
from collections.abc import Callable

from . import unwinding
from .baton import Baton
from .deadlock import any_cycle
from .program import NotAProgram, call_program
from .running import crash_of, here, is_clean_exit
from .standstill import deadlock_among, is_working


def conduct(baton: Baton, program: Callable[[], object]) -> None:
    me = baton.main
    me.thread = threading.current_thread()
    outer = here.strand, here.member
    try:
        try:
            baton.give_way(me)
            call_program(program)
        except (KeyboardInterrupt, NotAProgram):
            raise
        except BaseException as error:
            if not is_clean_exit(error):
                baton.close(crash_of(me, error))
        if not baton.over:
            _see_out(baton)
    except BaseException as error:
        if not isinstance(error, baton.abort):
            baton.error = baton.error or error
    finally:
        here.strand = here.member = None
        baton.end(None)
        baton.clear_up()
        unwinding.release_locks(me)
        here.strand, here.member = outer


def _see_out(baton: Baton) -> None:
    baton.returned = True
    baton.touch(baton.main, writes=(baton.main.done.key,))
    baton.changed(baton.main, baton.main.done)
    _settle(baton)
    blocked = [each for each in baton.members.values() if each.wait() is not None and is_working(each)]
    if any(each.actor is not None for each in blocked) or any_cycle(blocked):
        baton.end(deadlock_among(baton, blocked))
        return
    failed = baton.closing
    baton.close(None)
    for ref in unwinding.with_on_stop(baton):
        ref.stop(block=False)
        _settle(baton)
    # Only now is it known that no actor's `on_stop` would have let these threads go.
    blocked = [each for each in blocked if each.wait() is not None and is_working(each)]
    if blocked and not failed and not baton.offers.timers:
        baton.trouble = deadlock_among(baton, blocked)


def _settle(baton: Baton) -> None:
    """Let the other threads run until they have nothing left to do."""
    baton.returned_at = baton.offers.ticks
    baton.give_way(baton.main)
    baton.returned_at = None
