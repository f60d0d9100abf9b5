"""Ends a controlled run's threads, whatever they were doing, so that the next run starts clean.

The main thread wakes the others one at a time, newest first, and each raises `Abort` from the step at which it was
parked.
"""

import logging
import sys
import threading
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from types import FrameType
from typing import Any

from ...core.origin import is_program
from .. import cleanup, real
from ..program import frames_in_the_run
from ..steps import ControlledThread

_pykka_log = logging.getLogger("pykka")


def end_threads(threads: Sequence[ControlledThread]) -> None:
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


def reraise_on_next_line(abort: type[BaseException]) -> None:
    """The user's next line is in the `except` clause, and so outside its `try`."""

    def raise_again(frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise abort
        return raise_again

    for frame in frames_in_the_run(sys._getframe()):
        if is_program(frame.f_code.co_filename):
            frame.f_trace = raise_again
    sys.settrace(lambda frame, event, argument: None)
