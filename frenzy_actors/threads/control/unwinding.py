"""Ends a controlled run's threads, whatever they were doing, so that the next run starts clean.

The main thread wakes the others one at a time, newest first, and each raises `Abort` from the step at which it was
parked. The main thread unwinds last, and may still take steps that need no other thread, so that fixtures can tidy up.
"""

import logging
import sys
import threading
from contextlib import nullcontext, suppress
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from ...core.origin import is_program
from ...core.stacks import frames_of
from .. import cleanup, real
from ..model import Abort, current
from ..steps import Op
from .survivors import may_survive, wait_for_real
from .thread import ControlledThread

if TYPE_CHECKING:
    from .controller import ThreadController

#: A thread that has been told to unwind this often is taken to be catching that in a loop.
SWALLOWED = 50
#: How many steps the main thread may take as it unwinds, besides ten for each thread.
TIDYING_STEPS = 500

_pykka_log = logging.getLogger("pykka")


class Unwinding:
    def __init__(self, controller: "ThreadController") -> None:
        self._controller = controller
        #: What unwinds the main thread.
        self.abort: type[BaseException] = Abort
        #: Whether a run that passes leaves its plain threads parked, and those threads. See survivors.py.
        self.spares = False
        self.survivors: list[ControlledThread] = []
        self._cleared = False

    def step(self, op: Op, timeout: float | None) -> Op:
        """An operation that comes when the run is over."""
        me, self._controller.over = op.owner, True
        if me.is_free:
            return wait_for_real(op, timeout)
        op.timed_out = op.gate is not None and not op.gate.test()
        me.count_after_the_end += 1
        tired = me.count_after_the_end > TIDYING_STEPS + 10 * len(self._controller.threads)
        if me is not self._controller.main or not me.aborts or (op.timed_out and timeout is None) or tired:
            self.unwind(me)
        return op

    def unwind(self, me: ControlledThread) -> NoReturn:
        controller = self._controller
        abort = self.abort if me is controller.main else Abort
        me.aborts += 1
        if me.aborts > SWALLOWED:
            _reraise_on_next_line(abort)
        if me is controller.main:
            current.controlled = current.thread = None
            self.clear_up()
            current.controlled = current.thread = controller.holder = me
            controller.progress += 1
        raise abort

    def clear_up(self) -> None:
        """Unwind every thread but the main one."""
        if self._cleared:
            return
        self._cleared, self._controller.holder = True, None
        controller, threads = self._controller, self._controller.threads[1:]
        if self.spares and controller.returned and controller.failure is None and controller.error is None:
            self.survivors = [each for each in threads if may_survive(each)]
        if self.survivors:
            controller.world.unpin()
        self._end([each for each in threads if each not in self.survivors])

    def end_survivors(self) -> None:
        survivors, self.survivors = self.survivors, []
        self._end(survivors)

    def _end(self, threads: list[ControlledThread]) -> None:
        if living := [each for each in threads if not each.ended]:
            noisy = _pykka_log.isEnabledFor(logging.DEBUG) or any(each.pool for each in living)
            with cleanup.no_logging() if noisy else nullcontext():
                for each in reversed(living):
                    _wake_and_join(each)
        for each in threads:
            if each.ended:
                real.join(each.thread, cleanup.GRACE_SECONDS)
        for each in living:
            cleanup.forget(each)


def _wake_and_join(member: ControlledThread) -> None:
    stalled = not member.parked
    if stalled:
        cleanup.interrupt(member.thread)
    with suppress(RuntimeError):
        member.turn.release()
    while member.thread.ident is None or member.thread in threading._limbo:  # type: ignore[attr-defined]
        real.sleep(0)  # it cannot be joined before it has begun
    real.join(member.thread, cleanup.GRACE_SECONDS / 10 if stalled else cleanup.GRACE_SECONDS)
    if not stalled:
        cleanup.interrupt(member.thread)


def _reraise_on_next_line(abort: type[BaseException]) -> None:
    """The user's next line is in the `except` clause, and so outside its `try`."""

    def raise_again(frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise abort
        return raise_again

    for frame in frames_of(sys._getframe()):
        if frame.f_code.co_name == "call_program":
            break
        if is_program(frame.f_code.co_filename):
            frame.f_trace = raise_again
    sys.settrace(lambda frame, event, argument: None)
