"""The threads that a run leaves behind, if its caller may yet want them.

A program that starts its worker on first use, and keeps it in a module, breaks if that thread is unwound with the run.
So such threads can be left parked, and later either unwound or set free. A freed thread polls for the one operation
that it had offered, and from then on is in no run, with real locks and real time.
"""

import math
from collections.abc import Container

from .. import real
from ..current import current
from ..steps import ControlledThread, Gate, Op
from .unwinding import end_threads

FIRST_POLL_SECONDS = 0.0005
LONGEST_POLL_SECONDS = 0.02


def may_survive(member: ControlledThread) -> bool:
    """An actor's mailbox belongs to its run, and a thread pool starts new workers by itself."""
    return member.actor is None and member.pool is None and member.parked and not member.ended


class Survivors:
    def __init__(self) -> None:
        self.threads: list[ControlledThread] = []

    def end_if_among(self, names: Container[str]) -> None:
        """A later run that has threads of these names has started its own."""
        if all(each.name in names for each in self.threads):
            end_threads(self._take())

    def set_free(self) -> None:
        threads = self._take()
        for member in threads:
            member.is_free = True
            for lock in member.held[::-1]:
                lock.let_go()  # it keeps the real one
        for member in threads:
            member.turn.release()

    def _take(self) -> list[ControlledThread]:
        threads = self.threads
        self.threads = []
        return threads


def wait_for_real(op: Op, timeout: float | None) -> Op:
    """On a freed thread. It acts on an open gate at once, before Python would switch to another."""
    current.controlled = current.thread = None
    if op.gate is not None and not poll(op.gate, math.inf if timeout is None else timeout):
        op.timed_out = True
    return op


def poll(gate: Gate, seconds: float) -> bool:
    """Wait in real time until a gate's test passes. False if the time ran out first."""
    give_up = real.clock() + seconds
    pause = FIRST_POLL_SECONDS
    while not gate.test():
        if (left := give_up - real.clock()) <= 0:
            return False
        real.sleep(min(pause, left))
        pause = min(2 * pause, LONGEST_POLL_SECONDS)
    return True
