"""The verdict on a run under the baton that cannot go on, or will not end."""

import sys
from typing import Any

from ...core.stacks import site_of
from .. import real, unwinding
from ..deadlock import MOST_TOLD, any_cycle, deadlock_of, wait_text
from ..state import MAIN, RunFailure, ThreadState, quote

#: How long a thread outside the run is given to end a wait, before that is called a deadlock.
FOREIGN_SECONDS = 0.05


def is_working(member: ThreadState) -> bool:
    """Whether the process would have to wait for this thread, once the idle actors were stopped."""
    if member.actor is not None:
        return not member.idle
    if member.pool is not None:
        return (wait := member.wait()) is None or wait.what is not unwinding.work_queue(member)
    return member.name != MAIN and not member.thread.daemon


def deadlock_among(controller: Any, members: list[ThreadState]) -> RunFailure:
    blocked = [each for each in members if each.wait() is not None and (each is controller.main or is_working(each))]
    if not any_cycle(blocked):
        real.sleep(FOREIGN_SECONDS / 50)  # one that has only just been started does not show until it has run
        if unwinding.has_foreign_threads(controller.threads, controller.caller):
            real.sleep(FOREIGN_SECONDS)
    for each in controller.threads:
        if each.op is not None and each.op.gate is not None and each.op.gate.test() and not each.op.gate.open:
            site = site_of(sys._current_frames().get(each.thread.ident or 0))
            text = f"Uncontrolled: {each.name} waits for a thread that was started outside the run"
            return RunFailure("uncontrolled", text, quote(site), "uncontrolled")
    return deadlock_of(blocked)


def out_of_steps(controller: Any) -> RunFailure | None:
    lately = {op.controlled for op in controller.steps[-1000:]}
    if controller.returned_at is not None and not any(each.actor is not None or is_working(each) for each in lately):
        return None  # only daemon threads are busy, and the process would have ended
    if cycle := any_cycle(list(controller.members.values())):
        return deadlock_of(cycle)
    frames, details, busy = sys._current_frames(), [], {op.controlled for op in controller.steps[-100:]}
    told = [
        each for each in controller.threads if each.op and (each in busy or each is controller.main or is_working(each))
    ]
    for each in told[:MOST_TOLD]:
        wait = None if each in busy else each.wait()
        details.append(f"  {each.name} {'is still going' if wait is None else f'waits for {wait_text(each, wait)}'}")
        details += quote(site_of(frames.get(each.thread.ident or 0)))
    details.append("  If it is only long, raise max_steps.")
    return RunFailure("stuck", f"Stuck: the run had not ended after {len(controller.steps):,} steps", details, "stuck")
